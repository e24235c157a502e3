/* Writing JSON. A member whose value is NULL or 0 is not known, and is left out. */
#pragma once

#include "base/writer.h"

struct json {
    struct writer *writer;
    bool needs_comma;
};

/* `key` is NULL for an element of an array. `bracket` is '{' or '['. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* Starts the next element of an array on a line of its own. */
void json_break_line(struct json *json, size_t indent);

/* The caller writes the value. */
void json_key(struct json *json, const char *key);

void json_string(struct json *json, const char *key, const char *value);
void json_number(struct json *json, const char *key, int64_t value);
void json_flag(struct json *json, const char *key, bool value);

/* A hex string; 0 too. */
void json_address(struct json *json, const char *key, uint64_t value);
