/* Static libraries, in BSD's and GNU's variants of ar. */
#pragma once

#include "base/cursor.h"

struct archive {
    struct span bytes;
    struct cursor members;
    struct span long_names;
    bool is_thin; /* its members are paths, from its own folder */
};

struct archive_member {
    uint64_t offset; /* of its header */
    struct span name;
    uint64_t modified_at;   /* in seconds, or 0 */
    struct span bytes;      /* none in a thin archive */
    uint64_t nested_offset; /* if not 0, that path is an archive, and the member is there in it */
    bool is_table;          /* of symbols or of long names, and not a file */
};

bool is_archive(struct span bytes);
struct archive archive_over(struct span bytes);
bool archive_next(struct archive *archive, struct archive_member *member);
