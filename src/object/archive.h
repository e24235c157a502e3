/* Static libraries, in BSD's and GNU's variants of ar. */
#pragma once

#include "base/cursor.h"

struct archive {
    struct cursor members;
    struct span long_names;
};

struct archive_member {
    struct span name;
    uint64_t modified_at; /* in seconds, or 0 */
    struct span bytes;
    bool is_table; /* of symbols or of long names, and not a file */
};

bool is_archive(struct span bytes);
struct archive archive_over(struct span bytes);
bool archive_next(struct archive *archive, struct archive_member *member);
