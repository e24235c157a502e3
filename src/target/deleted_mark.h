/* The kernel adds a mark to the path of a mapped file that has been deleted or replaced. */
#pragma once

#include "base/span.h"

/* The length of the path without it. */
static inline size_t size_before_deleted_mark(const char *path)
{
    struct span text = span_of_string(path);
    struct span mark = span_of_string(" (deleted)");
    bool has_mark =
        text.size > mark.size && span_equal(span_from(text, text.size - mark.size), mark);
    return has_mark ? text.size - mark.size : text.size;
}
