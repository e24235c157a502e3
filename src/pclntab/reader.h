/*
 * From address to name, line and inlined calls. Pc tables can only be read from their start, and an
 * inlined call refers back into them, so a reader keeps the runs that it has read of one function.
 */
#pragma once

#include "pclntab/inlines.h"
#include "pclntab/values.h"

struct go_kept_values {
    struct go_values unread;
    struct vector runs; /* of go_run */
};

/* Belongs to one thread. */
struct go_reader {
    const struct go_table *table;
    struct go_function function;
    bool is_damaged; /* the function in hand */
    struct go_inline_tree tree;
    struct go_kept_values files;
    struct go_kept_values lines;
    struct go_kept_values calls;
};

struct go_reader go_reader_of(const struct go_table *table, struct arena *arena);

struct go_frame {
    const char *name;
    const char *file;
    uint32_t line;
    bool is_inlined;
    int32_t call_index;
    struct go_call call;
};

/*
 * The innermost frame at an address; false if no function has code there. Either way, every address
 * up to `*end` has the same answer.
 */
bool go_frame_at(struct go_reader *reader, uint64_t address, struct go_frame *frame, uint64_t *end);

/* Moves from an inlined frame to the one that called it. */
void go_frame_step_out(struct go_reader *reader, struct go_frame *frame);
