/* Messages on a byte stream, and the JSON in them. Functions take the json_t that they are given.
 */
#pragma once

#include <jansson.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LARGEST_MESSAGE ((size_t)16 << 20)

/* The protocol's own word for a failure that may be tried again at the next stop. */
#define NOT_STOPPED "notStopped"

struct wire {
    int input;
    int output;
    const volatile sig_atomic_t *must_end; /* ends a write that a client does not take */
    bool is_broken;
    bool may_close;  /* the client has said goodbye, and need not wait for the answer */
    int write_error; /* the errno that broke it, or 0 */
    json_int_t sent_count;
    json_t *held; /* events that wait for a response, or NULL */

    char *buffer;
    size_t capacity;
    size_t start; /* of what has not been looked at */
    size_t end;
    size_t body_size;
    bool has_header;
    bool is_lost; /* so what comes before the next header is already complained of */
};

/* Reads once. False at the end of the input. */
bool wire_fill(struct wire *wire);

/* The next whole request, or NULL. What is not one is answered with an error. */
json_t *wire_next_request(struct wire *wire);

/* Events are held from wire_next_request until this. `request` is borrowed. */
void wire_respond(struct wire *wire, const json_t *request, json_t *body, json_t *failure);
void wire_send_event(struct wire *wire, const char *name, json_t *body);
void wire_free(struct wire *wire);

/* text.c */

/* Bytes that are not UTF-8 become U+FFFD. NULL stays NULL. */
json_t *text_of_bytes(const char *bytes, size_t size);
json_t *text_of(const char *string);
json_t *text_of_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
json_t *text_of_address(uint64_t address);

/* For what is only shown, on one line: those bytes and control characters become \xNN. */
json_t *label_of(const char *string);
json_t *label_of_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
json_t *label_of_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* How many bytes at the end start a character and do not finish it. */
size_t unfinished_size(const char *bytes, size_t size);

/* The protocol counts columns in UTF-16's units. These go from bytes to those, and back. */
size_t units_in(const char *bytes, size_t size);
size_t size_of_units(const char *string, uint64_t units);

/* A memory reference, moved by the object's "offset". */
bool address_in(const json_t *object, const char *key, uint64_t *address);

/* NULL if it is absent or empty. */
static inline const char *string_in(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string && string[0] ? string : NULL;
}

/* 0 if it is absent or negative. */
static inline uint64_t count_in(const json_t *object, const char *key)
{
    json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (uint64_t)count : 0;
}

static inline bool flag_in(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static inline bool is_word(const char *string, const char *word)
{
    return string && strcmp(string, word) == 0;
}

/* A NULL value adds nothing. */
static inline void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}
