#include "inspect/values.h"

#include "go/goroutines.h"
#include "value/frame.h"

/* A stack that overflowed has a hundred thousand frames, and each may hold many large values. */
#define INNERMOST_FILLED 1000
#define OUTERMOST_FILLED 100

static const clew_named_value *format_all(clew_value_list list, size_t *count, struct arena *arena)
{
    clew_named_value *named = ARENA_ARRAY(arena, clew_named_value, list.count);
    for (size_t i = 0; named && i < list.count; i++) {
        named[*count] =
            (clew_named_value){arena_strdup(arena, clew_value_name(list.items[i])),
                               arena_strdup(arena, clew_value_format(list.items[i], NULL))};
        *count += named[*count].name && named[*count].value;
    }
    return named;
}

static void fill_frame(clew_stack_frame *filled, clew_frame *frame, unsigned flags,
                       struct arena *arena)
{
    size_t count = filled->location->frame_count;
    clew_frame_values *values =
        count && frame_call(frame) ? ARENA_ARRAY(arena, clew_frame_values, count) : NULL;
    for (size_t i = 0; values && frame && i < count; i++, frame = frame_inlined_caller(frame)) {
        if (flags & CLEW_ARGS)
            values[i].args = format_all(clew_frame_args(frame), &values[i].arg_count, arena);
        if (flags & CLEW_LOCALS)
            values[i].locals = format_all(clew_frame_locals(frame), &values[i].local_count, arena);
    }
    filled->values = values;
}

static void fill_thread(struct snapshot *snapshot, const clew_thread *filled, clew_target *target,
                        const clew_thread *thread, unsigned flags)
{
    clew_mark mark = clew_target_mark(target);
    clew_frame *frame = clew_thread_frame(target, thread);
    /* A thread that was not stopped may have moved on since it was unwound. */
    for (size_t i = 0;
         i < filled->frame_count && frame && clew_frame_pc(frame) == filled->frames[i].pc; i++) {
        frame_outer(frame);
        clew_mark frame_mark = clew_target_mark(target);
        if (i < INNERMOST_FILLED || filled->frame_count - i <= OUTERMOST_FILLED)
            fill_frame((clew_stack_frame *)&filled->frames[i], frame, flags, &snapshot->arena);
        else if (i == INNERMOST_FILLED)
            target_note(target, "values are left out in the middle of a very deep stack");
        clew_target_release(target, frame_mark);
        frame = frame_outer(frame);
    }
    clew_target_release(target, mark);
}

void snapshot_add_values(struct snapshot *snapshot, struct clew_target *target, unsigned flags)
{
    const clew_thread *threads = snapshot->threads.items;
    for (size_t i = 0; i < snapshot->threads.count; i++)
        fill_thread(snapshot, &threads[i], target, clew_target_thread(target, i), flags);
    for (size_t i = 0; i < snapshot->public.goroutine_count; i++)
        fill_thread(snapshot, &snapshot->public.goroutines[i], target,
                    clew_target_goroutine(target, i), flags);
    snapshot->arena.exhausted |= value_arena(target)->exhausted;
}
