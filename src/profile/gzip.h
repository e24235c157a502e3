/* A writer that compresses on the way to another. */
#pragma once

#include "base/arena.h"
#include "base/writer.h"

/* NULL if this build can compress, and otherwise why not. */
extern const char *const gzip_absence;

/* NULL when there is no memory. */
struct writer *gzip_begin(struct writer *output, struct arena *arena);

/* A failure shows in the output. */
void gzip_end(struct writer *writer);
