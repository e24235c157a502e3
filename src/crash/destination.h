/* Where a crash report goes. */
#pragma once

#include <clew/crash.h>

struct destination {
    const clew_crash_options *options;
    int fd;
    bool owns_fd;
    unsigned style;
    bool was_written_to;
};

/* Cannot fail or block. The report can go here even if destination_open does not return. */
struct destination destination_of(const clew_crash_options *options);

void destination_open(struct destination *destination);
bool destination_write(struct destination *destination, const clew_stacks *stacks);
void destination_close(struct destination *destination);

/* For a process that is dying: sees to it that this thread can open a few files. */
void free_some_descriptors(const clew_crash_options *options);
