/* What perf notes about a recording: after the data of a file, and before that of a pipe. */
#pragma once

#include "profile/recording.h"

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_KERNEL_RELEASE = 4,
    FEATURE_ARCH = 6,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_SAMPLE_TIMES = 21,
};

#define WANTED_FEATURES                                                         \
    (1 << FEATURE_BUILD_IDS | 1 << FEATURE_KERNEL_RELEASE | 1 << FEATURE_ARCH | \
     1 << FEATURE_EVENT_NAMES | 1 << FEATURE_SAMPLE_TIMES)

void features_take(struct recording *recording, uint64_t feature, struct cursor contents);

/* False if it is not a record of those that describe the recording. */
bool features_take_record(struct recording *recording, const struct record *record);
