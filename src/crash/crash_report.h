/* One thread's report, within limits. */
#pragma once

#include <clew/crash.h>
#include <signal.h>

#include "unwind/frame.h"

/* `info` may be NULL. Returns whether all of the report went out. */
bool crash_report(const struct frame *frame, const siginfo_t *info,
                  const clew_crash_options *options);
