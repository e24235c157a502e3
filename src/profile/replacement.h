/*
 * perf notes the build id of whatever file has a path when it finishes, which need not be the one
 * that was mapped. The times and inodes of the files here often show that.
 */
#pragma once

#include "profile/recording.h"
#include "target/sample_file.h"

/* What has become of a file that a mapping knows by its path and inode. */
struct replacement {
    bool was_sought;
    bool is_replaced;     /* another took its path during the recording */
    uint64_t overwritten; /* when it was written to during the recording, by the calendar; or 0 */
    bool is_elsewhere;    /* the noted build is at its path, but as another file, all along */
    const char *build_id; /* its own, if perf noted several for the path and that can be told */
};

struct replacement replacement_of(const struct recording *recording,
                                  const struct sampled_files *files,
                                  const struct sampled_file *file, uint64_t device);

/* Whether a mapping made at `time` was surely of something that is gone. */
bool replacement_came_after(const struct replacement *replacement,
                            const struct recording *recording, uint64_t time);
