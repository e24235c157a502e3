/* perf.data in any of its forms: what it says of itself, and the kernel's records as they lie. */
#pragma once

#include <time.h>

#include "profile/events.h"
#include "profile/stream.h"

struct recording {
    struct arena *arena;
    const char *name;
    uint64_t size;           /* 0 for a pipe */
    struct timespec written; /* zero for a pipe */
    uint64_t born;           /* when its file was made, as in file_status.h */
    bool big_endian;
    bool is_unfinished; /* perf did not get to complete its header */

    /* A pipe tells these as it goes. The strings are NULL until they are known. */
    struct events events;
    struct table build_ids_by_path;
    const char *arch;
    const char *kernel_release;
    uint64_t first_time; /* of a sample, or 0 */
    uint64_t last_time;  /* the latest that is known of */

    struct vector parts; /* of struct recording_part */
};

/* `perf record --threads` writes several files side by side. */
struct recording_part {
    struct stream stream;
    bool owns_fd;
    bool is_over;
    uint64_t time; /* of its latest record, for the reader to keep */
};

/* Each reads the header. Close the recording even if that fails. */
bool recording_open(struct recording *recording, const char *path, struct arena *arena,
                    clew_error *error);
bool recording_open_fd(struct recording *recording, int fd, const char *name, struct arena *arena,
                       clew_error *error);
void recording_close(struct recording *recording);

/* As stream_next, but it keeps to itself the records that describe the recording. */
bool recording_next(struct recording *recording, struct recording_part *part,
                    struct record *record);

uint64_t recording_bytes_read(const struct recording *recording);

/* perf makes a note for each file that has samples, and several files may have had one path. */
struct noted_build_id {
    const char *path;
    const char *text; /* in hex */
    const struct noted_build_id *earlier;
    bool is_disputed; /* by the earlier ones */
};

/* The last note for the path, or NULL. */
const struct noted_build_id *recording_build_ids(const struct recording *recording,
                                                 const char *path);

/* NULL if perf noted none for the path, or some that differ. */
const char *recording_build_id(const struct recording *recording, const char *path);

/* EM_NONE for a machine whose stacks cannot be unwound. */
uint16_t recording_machine(const struct recording *recording);
