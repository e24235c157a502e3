/* The lines of source around a place, numbered as llvm-symbolizer numbers them. */
#pragma once

#include <stdint.h>

/* Text for the caller to free, or NULL if there is none. It is not yet safe for a terminal. */
char *source_context(const char *path, uint32_t line, uint64_t line_count);
