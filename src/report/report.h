/* The two forms of a report. */
#pragma once

#include <clew/stacks.h>

#include "base/writer.h"

void write_json_report(struct writer *writer, const clew_stacks *stacks);
void write_text_report(struct writer *writer, const clew_stacks *stacks, bool has_color);

void write_json_frame(struct writer *writer, const clew_stack_frame *frame);
void write_text_frame(struct writer *writer, const clew_stack_frame *frame, size_t number,
                      bool has_color);
