/* Gathering stacks. Unwinding needs the target to hold still; symbolizing, at the end, does not. */
#pragma once

#include "target/space.h"

/* What clew_stacks is the public face of. */
struct snapshot {
    clew_stacks public;
    struct arena arena;
    struct vector threads;    /* of clew_thread */
    struct vector goroutines; /* the same */
    struct table reasons;     /* copies of wait reasons, by the address of the original */
    struct clew_space *space; /* being visited, until the end */
    bool is_visitor;          /* the visit is its own to end */
    bool owns_space;
    bool is_symbolized;
    struct vector walked; /* of clew_stack_frame: the thread in hand */
    struct vector sites;  /* of struct site *: the distinct addresses to symbolize */
    struct table sites_by_address;
    struct vector answers; /* of clew_locations * */
    clew_module **pinned;
    size_t pinned_count;
};

/* Of a space that is being visited, and will be until the snapshot is finished. NULL on failure. */
struct snapshot *snapshot_new(struct clew_space *space, clew_error *error);

/* The same, in a visit of its own. */
struct snapshot *snapshot_begin(struct clew_space *space, clew_error *error);

/*
 * Adds a thread, with copies of its name and signal, and unwinds it from `frame`. With no frame its
 * stack is empty, and its `end` is the caller's.
 */
void snapshot_add_thread(struct snapshot *snapshot, clew_thread thread, const struct frame *frame);

/* The same for a goroutine, whose `state` is a constant. `creator_pc` is a return address, or 0. */
void snapshot_add_goroutine(struct snapshot *snapshot, clew_thread thread,
                            const struct frame *frame, uint64_t creator_pc);

/* Looks up what memory allows, once. No thread can be added afterwards. */
void snapshot_symbolize(struct snapshot *snapshot, unsigned flags);

/* Ends its visit, and symbolizes. On failure it frees the snapshot and returns NULL. */
clew_stacks *snapshot_finish(struct snapshot *snapshot, unsigned flags, clew_error *error);

/*
 * The same in steps, for a caller who may have to give up: the stacks can be reported as soon as
 * the visit has ended, and a look-up changes nothing in them until it is adopted. The space must
 * outlive them. `module` is one of the space's, or NULL for all.
 */
bool snapshot_end_visit(struct snapshot *snapshot, clew_error *error);
clew_locations *snapshot_look_up(const struct snapshot *snapshot, const clew_module *module,
                                 unsigned flags, clew_error *error);
bool snapshot_adopt(struct snapshot *snapshot, const clew_module *module, clew_locations *answer);

/* As frame_step. Sets what the walk tells of the frame that it leaves. */
clew_end step_past(struct address_space *space, struct frame *frame, clew_stack_frame *found);

static inline uint64_t address_to_locate(const clew_stack_frame *frame)
{
    return lookup_address(frame->pc, frame->pc_is_exact || frame->is_signal_trampoline);
}
