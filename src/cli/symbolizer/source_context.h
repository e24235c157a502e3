/* The lines of source around a place, numbered as llvm-symbolizer numbers them. */
#pragma once

#include "cli/symbolizer/style.h"

/* Text for the caller to free, or NULL if there is none. It is not yet safe for a terminal. */
char *source_context(const struct shown_frame *frame, uint64_t line_count);
