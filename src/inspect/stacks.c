#include "inspect/stacks.h"

#include "go/goroutines.h"
#include "inspect/values.h"
#include "target/process/hold.h"

static void keep_notes(struct snapshot *snapshot, const struct clew_target *target)
{
    const char **notes = VECTOR_FREEZE(&target->notes, const char *, &snapshot->arena);
    snapshot->public.notes = notes;
    for (size_t i = 0; notes && i < target->notes.count; i++)
        notes[snapshot->public.note_count++] = arena_strdup(&snapshot->arena, notes[i]);
}

struct snapshot *take_snapshot(struct clew_target *target, unsigned flags, clew_error *error)
{
    struct snapshot *snapshot = snapshot_new(target->space, error);
    if (!snapshot)
        return NULL;
    snapshot->public.pid = target->pid;
    snapshot->public.owner = target->user;
    snapshot->public.program = arena_strdup(&snapshot->arena, target->program);
    struct target_thread *const *threads = target->threads.items;
    for (size_t i = 0; i < target->threads.count; i++)
        snapshot_add_thread(snapshot, threads[i]->public,
                            threads[i]->has_frame ? &threads[i]->frame : NULL);
    if (flags & CLEW_GOROUTINES)
        snapshot_add_goroutines(snapshot, target);
    if (flags & (CLEW_ARGS | CLEW_LOCALS)) {
        snapshot_symbolize(snapshot, flags);
        snapshot_add_values(snapshot, target, flags);
    }
    keep_notes(snapshot, target);
    snapshot->arena.exhausted |=
        target->arena.exhausted || target->transient.exhausted || target->space->visit.exhausted;
    return snapshot;
}

clew_stacks *clew_target_stacks(clew_target *target, unsigned flags, clew_error *error)
{
    struct snapshot *snapshot = take_snapshot(target, flags, error);
    return snapshot ? snapshot_finish(snapshot, flags, error) : NULL;
}

static clew_stacks *stacks_of_process(int pid, unsigned flags, const clew_options *options,
                                      clew_error *error)
{
    /* Values need all the registers, and memory that holds still. */
    enum hold_manner manner = flags & CLEW_NO_STOP            ? HOLD_NONE
                              : needs_debug_info_early(flags) ? HOLD_ALL
                                                              : HOLD_SPARINGLY;
    struct clew_target *target = process_hold(pid, manner, options, error);
    struct snapshot *snapshot = target ? take_snapshot(target, flags, error) : NULL;
    while (snapshot && !hold_vouches_for(target, &snapshot->public)) {
        clew_stacks_free(&snapshot->public);
        target = hold_tighter(target, options, error);
        snapshot = target ? take_snapshot(target, flags, error) : NULL;
    }
    if (target)
        target_let_go(target);
    clew_stacks *stacks = snapshot ? snapshot_finish(snapshot, flags, error) : NULL;
    clew_target_close(target);
    return stacks;
}

clew_stacks *clew_process_stacks(int pid, unsigned flags, const clew_options *options,
                                 clew_error *error)
{
    if (!needs_debug_info_early(flags) || !options || !options->debuginfod)
        return stacks_of_process(pid, flags, options, error);
    /* A first look fetches the debug files, so that the process does not wait for them. */
    clew_stacks_free(stacks_of_process(pid, flags & CLEW_NO_STOP, options, NULL));
    clew_options offline = options_without_downloads(options);
    return stacks_of_process(pid, flags, &offline, error);
}
