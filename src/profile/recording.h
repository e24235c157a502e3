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
    bool big_endian;
    bool is_unfinished; /* perf did not get to complete its header */

    /* A pipe tells these as it goes. The strings are NULL until they are known. */
    struct events events;
    struct table build_ids_by_path;
    const char *arch;
    const char *kernel_release;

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

/* In hex, or NULL if perf noted none for the file. */
const char *recording_build_id(const struct recording *recording, const char *path);

/* EM_NONE for a machine whose stacks cannot be unwound. */
uint16_t recording_machine(const struct recording *recording);
