/*
 * Finding a caller where the tables do not. Every guess is checked against the code: a return
 * address must follow a call. Guesses are labelled, and never cached.
 */
#pragma once

#include "unwind/rule.h"

/* For a frame with no FDE. */
clew_end guess_caller(struct address_space *space, struct frame *frame, enum code_kind kind,
                      enum guessing guessing);

/* For a frame whose rule needs the frame pointer, when only the stack pointer is known. */
clew_end guess_by_scanning(struct address_space *space, struct frame *frame,
                           const struct rule *rule);

bool is_sigreturn_at(struct address_space *space, uint64_t pc);
bool is_fiber_start_at(struct address_space *space, uint64_t pc);
