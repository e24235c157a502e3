/*
 * From address to line. The rows of a unit are never stored: one run of its program leaves a
 * checkpoint every few rows, and a look-up replays from the nearest. Fresh memory costs more than
 * the replay does.
 */
#pragma once

#include "dwarf/line_program.h"

struct line_checkpoint {
    struct line_row row;
    uint64_t program_left; /* bytes of the program after that row */
};

struct line_sequence {
    size_t first_checkpoint;
    size_t checkpoint_count;
};

struct line_index {
    const struct line_header *header;
    struct line_advances advances;
    struct range_map ranges; /* values index `sequences` */
    const struct line_sequence *sequences;
    const struct line_checkpoint *checkpoints;
};

/* NULL if the unit has no lines. */
const struct line_index *unit_lines(struct unit *unit, struct workspace *work);

/* The row for an address in one of the index's `ranges`. */
struct line_row line_at(const struct line_index *index, const struct range_entry *range,
                        uint64_t address);

static inline struct line_row line_sequence_start(const struct line_index *index,
                                                  const struct range_entry *range)
{
    return index->checkpoints[index->sequences[range->value].first_checkpoint].row;
}
