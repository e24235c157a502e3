/*
 * Reading at any offset of a stream, such as a pipe or a compressed file. The stream is unpacked no
 * further than it is read, into a temporary file that has holes for pages of zeros.
 */
#pragma once

#include <clew/error.h>

#include "base/range_map.h"

struct spool;

/* `origin` is where the stream starts in a file that can be read again; else -1. NULL on failure.
 */
struct spool *spool_open(int fd, int64_t origin, clew_error *error);

/* Leaves the stream's descriptor open. Accepts NULL. */
void spool_close(struct spool *spool);

/*
 * Says that a range of offsets, past those said before, will hardly be read. If the stream can be
 * read again it is not kept, and should it be wanted after all, the unpacking starts over, once.
 */
void spool_pass_over(struct spool *spool, struct range offsets);

/* Returns how many bytes it read. */
size_t spool_read(struct spool *spool, uint64_t offset, void *buffer, size_t size);

/* Why the stream has ended early, unless it merely stops; or NULL. */
const clew_error *spool_problem(const struct spool *spool);
