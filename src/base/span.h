/* Borrowed bytes. */
#pragma once

#include <string.h>

#include "base/compiler.h"

struct span {
    const uint8_t *data;
    size_t size;
};

static inline struct span span_of_string(const char *string)
{
    return (struct span){(const uint8_t *)string, strlen(string)};
}

static inline bool span_holds(struct span span, uint64_t offset, uint64_t size)
{
    return offset <= span.size && size <= span.size - offset;
}

/* Empty, with no data, unless the whole slice lies inside. */
static inline struct span span_slice(struct span span, uint64_t offset, uint64_t size)
{
    if (!span.data || !span_holds(span, offset, size))
        return (struct span){0};
    return (struct span){span.data + offset, size};
}

static inline struct span span_from(struct span span, uint64_t offset)
{
    return span_slice(span, offset, span.size - offset);
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
    struct span wanted = span_of_string(prefix);
    return span_equal(span_slice(span, 0, wanted.size), wanted);
}

/* The string at `offset` of a string table, or NULL if it does not end inside. */
static inline const char *span_string(struct span table, uint64_t offset)
{
    if (offset >= table.size)
        return NULL;
    /* In a table that ends with a NUL every string ends, and its bytes need not be touched. */
    if (table.data[table.size - 1] != 0 && !memchr(table.data + offset, 0, table.size - offset))
        return NULL;
    return (const char *)table.data + offset;
}

static inline bool string_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* Either may be NULL. */
static inline bool is_same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static inline bool is_utf8_continuation(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}
