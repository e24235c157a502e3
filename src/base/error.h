/* Making, keeping and wording errors. */
#pragma once

#include <clew/error.h>

#include "base/sync.h"
#include "base/writer.h"

/* Each stores the error, if the caller wants it, and returns false. */
bool fail_with(clew_error *error, clew_error cause);
bool fail(clew_error *error, clew_status status, const char *what);
bool fail_errno(clew_error *error, const char *what);
bool fail_no_memory(clew_error *error);

void write_error(struct writer *writer, const clew_error *error);

/* The first of the problems that lazy decoding met and went past. Thread-safe. */
struct problem_log {
    struct once first_once;
    clew_error first;
};

void problem_note(struct problem_log *log, clew_error problem);

/* NULL if there has been none. */
const clew_error *problem_first(const struct problem_log *log);
