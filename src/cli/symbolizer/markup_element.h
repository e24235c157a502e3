/* The syntax of symbolizer markup: {{{tag:field:field}}}, and the color codes between elements. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_FIELDS 8

struct element {
    const char *start; /* in the line, at its first brace */
    const char *end;   /* past its last */
    char *tag;         /* a copy that also holds the fields; the caller frees it */
    char *fields[MOST_FIELDS];
    size_t field_count;
};

/* The first element from `text` up to `limit`. False if there is none. */
bool element_find(const char *text, const char *limit, struct element *element);

bool element_is(const struct element *element, const char *tag);

/* Each of these complains before it returns false. */
bool element_reject(const struct element *element, const char *problem);
bool element_has_fields(const struct element *element, size_t least);
bool element_number(const struct element *element, size_t field, uint64_t *number);
bool element_address(const struct element *element, size_t field, uint64_t *address);

/* The size of the code for a color, bold or neither that starts `text`, or 0. */
size_t color_code_size(const char *text);
