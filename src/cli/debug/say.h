/*
 * What the prompt prints. Unlike cli/output.h it survives a write that fails, since a program may
 * still have to be detached.
 */
#pragma once

#include <inttypes.h>

#include "cli/cli.h"

/* All of it is made safe for a terminal, except the newlines and tabs at either end of `format`. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For text from a target in which newlines and tabs have their place. */
void say_block(const char *text);

/* For the user's own text. */
void say_verbatim(const char *bytes, size_t size);

void say_flush(void);

/* Each prints one line on stderr, and returns false. */
bool fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool fail_with(const clew_error *error);
