/*
 * Requests, one to a line of stdin or one to an argument, in batches. A batch is what has arrived
 * so far: a client that sends one line and waits is answered at once, and a file is taken in bulk.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* `lines` are without their newlines, and may be changed. Returns false to stop. */
typedef bool request_handler(void *context, char **lines, size_t count);

/* Takes the arguments if there are any, else stdin. False if reading or the handler failed. */
bool serve_requests(char **arguments, size_t argument_count, request_handler *handle,
                    void *context);
