#include "dap/wire.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define LENGTH_FIELD "Content-Length:"
#define END_OF_HEADER "\r\n\r\n"
#define LARGEST_HEADER 4096
#define READ_SIZE ((size_t)64 << 10)

static void write_all(struct wire *wire, const char *bytes, size_t size)
{
    while (size && !wire->is_broken) {
        ssize_t written = write(wire->output, bytes, size);
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){wire->output, POLLOUT, 0}, 1, -1);
        } else if (errno != EINTR) {
            wire->write_error = errno == EPIPE && wire->may_close ? 0 : errno;
            wire->is_broken = true;
        }
        wire->is_broken |= *wire->must_end;
    }
}

static void send_message(struct wire *wire, json_t *message)
{
    put(message, "seq", json_integer(++wire->sent_count));
    char *body = json_dumps(message, JSON_COMPACT);
    char *framed;
    int size =
        body ? asprintf(&framed, LENGTH_FIELD " %zu" END_OF_HEADER "%s", strlen(body), body) : -1;
    if (size >= 0) {
        write_all(wire, framed, (size_t)size);
        free(framed);
    }
    wire->is_broken |= size < 0;
    free(body);
    json_decref(message);
}

void wire_send_event(struct wire *wire, const char *name, json_t *body)
{
    json_t *event = json_pack("{ss ss so*}", "type", "event", "event", name, "body", body);
    if (wire->held)
        json_array_append_new(wire->held, event);
    else
        send_message(wire, event);
}

/*
 * A response's `message` is for the client, and this is for its user. Braces in a format would be
 * taken for variables, so a text that has any goes in as one.
 */
static json_t *describe_failure(const json_t *failure)
{
    const char *text = json_string_value(failure);
    if (is_word(text, NOT_STOPPED))
        text = "The program is running.";
    return strchr(text, '{') ? json_pack("{s{si ss s{ss}}}", "error", "id", 1, "format", "{text}",
                                         "variables", "text", text)
                             : json_pack("{s{si ss}}", "error", "id", 1, "format", text);
}

void wire_respond(struct wire *wire, const json_t *request, json_t *body, json_t *failure)
{
    const char *command = string_in(request, "command");
    if (failure) {
        json_decref(body);
        body = describe_failure(failure);
    }
    send_message(wire, json_pack("{ss sI ss sb so* so*}", "type", "response", "request_seq",
                                 json_integer_value(json_object_get(request, "seq")), "command",
                                 command ? command : "", "success", !failure, "message", failure,
                                 "body", body));
    for (size_t i = 0; i < json_array_size(wire->held); i++)
        send_message(wire, json_incref(json_array_get(wire->held, i)));
    json_decref(wire->held);
    wire->held = NULL;
}

bool wire_fill(struct wire *wire)
{
    if (wire->start) {
        memmove(wire->buffer, wire->buffer + wire->start, wire->end - wire->start);
        wire->end -= wire->start;
        wire->start = 0;
    }
    if (wire->capacity - wire->end < READ_SIZE) {
        char *larger = realloc(wire->buffer, 2 * wire->end + READ_SIZE);
        if (!larger)
            return false;
        wire->buffer = larger;
        wire->capacity = 2 * wire->end + READ_SIZE;
    }
    ssize_t size = read(wire->input, wire->buffer + wire->end, READ_SIZE);
    if (size > 0)
        wire->end += (size_t)size;
    return size > 0 || (size < 0 && (errno == EINTR || errno == EAGAIN));
}

static void lose_track(struct wire *wire, const char *problem)
{
    wire_respond(wire, NULL, NULL, json_string(problem));
    wire->is_lost = true;
}

/* The last, since the remains of a message that was passed over may stand before it. */
static bool find_length(const char *start, const char *end, size_t *length)
{
    size_t field_size = strlen(LENGTH_FIELD);
    for (const char *at = end; (size_t)(at - start) >= field_size; at--) {
        if (strncasecmp(at - field_size, LENGTH_FIELD, field_size) != 0)
            continue;
        at += strspn(at, " \t");
        if (!isdigit((unsigned char)*at))
            return false;
        char *rest;
        *length = strtoull(at, &rest, 10);
        return rest[strspn(rest, " \t")] == '\r';
    }
    return false;
}

/* A length that is too large may be a lie, so the next header is sought and not counted to. */
static bool take_header(struct wire *wire)
{
    const char *start = wire->buffer + wire->start;
    const char *end = memmem(start, wire->end - wire->start, END_OF_HEADER, strlen(END_OF_HEADER));
    if (!end) {
        if (wire->end - wire->start > LARGEST_HEADER) {
            wire->start = wire->end - LARGEST_HEADER;
            if (!wire->is_lost)
                lose_track(wire, "The header is too long.");
        }
        return false;
    }
    wire->start += (size_t)(end - start) + strlen(END_OF_HEADER);
    wire->is_lost = false;
    if (!find_length(start, end, &wire->body_size))
        lose_track(wire, "The header has no valid Content-Length.");
    else if (wire->body_size > LARGEST_MESSAGE)
        lose_track(wire, "The message is larger than 16 MB.");
    wire->has_header = !wire->is_lost;
    return true;
}

/*
 * JSON allows what Jansson does not: a NUL, half of a surrogate pair, an integer of any size. The
 * client waits for an answer with its seq, so that much is read without them.
 */
static json_t *salvage_heading(char *body, size_t size)
{
    for (size_t i = 0; i + 1 < size; i++) {
        if (body[i] == '\\' && body[++i] == 'u')
            body[i] = '/';
    }
    json_t *message = json_loadb(body, size, JSON_DECODE_INT_AS_REAL, NULL);
    double seq = json_number_value(json_object_get(message, "seq"));
    put(message, "seq", json_integer(seq > 0 && seq <= INT32_MAX ? (json_int_t)seq : 0));
    return message;
}

static json_t *take_body(struct wire *wire)
{
    json_error_t flaw;
    char *body = wire->buffer + wire->start;
    json_t *message = json_loadb(body, wire->body_size, 0, &flaw);
    wire->start += wire->body_size;
    wire->has_header = false;
    if (is_word(string_in(message, "type"), "request") && string_in(message, "command") &&
        json_is_integer(json_object_get(message, "seq")))
        return message;
    json_t *failure = message ? json_string("A request needs a type, a seq and a command.")
                              : label_of_format("The message is not JSON: %s", flaw.text);
    if (!message)
        message = salvage_heading(body, wire->body_size);
    wire_respond(wire, message, NULL, failure);
    json_decref(message);
    return NULL;
}

json_t *wire_next_request(struct wire *wire)
{
    json_t *request = NULL;
    while (!request && !wire->is_broken && wire->buffer) {
        if (wire->has_header && wire->end - wire->start >= wire->body_size)
            request = take_body(wire);
        else if (wire->has_header || !take_header(wire))
            break;
    }
    wire->held = request ? json_array() : NULL;
    return request;
}

void wire_free(struct wire *wire)
{
    free(wire->buffer);
}
