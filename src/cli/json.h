/* Writing JSON, compact or indented by two spaces. Each outermost value ends its line. */
#pragma once

#include "cli/output.h"

struct json {
    struct output *output;
    bool is_pretty;
    bool has_items; /* the innermost open object or array does */
    unsigned depth;
};

/* `key` is one of our own constants, or NULL outside an object. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* NULL is written as "". */
void json_quoted(struct json *json, const char *key, const char *text);

/* As a string: with 0x, or empty unless `is_known`. */
void json_hex(struct json *json, const char *key, uint64_t value, bool is_known);

void json_number(struct json *json, const char *key, int64_t value);
void json_flag(struct json *json, const char *key);

void output_signed(struct output *output, int64_t value);
