/* Words for the numbers in a report. Each is a constant, or NULL for a number that has none. */
#pragma once

#include <clew/stacks.h>

#include "base/writer.h"

void write_signal_name(struct writer *writer, int number);
const char *signal_cause(const clew_signal *signal);
const char *thread_state_name(char state);
const char *system_call_name(long number);
const char *end_description(clew_end end);
