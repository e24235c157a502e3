#include "target/snapshot.h"

#include <signal.h>
#include <unistd.h>

#include "symbolize/batch.h"

/* A fault this near the stack pointer, and under it or just over, is the end of the stack. */
#define OVERFLOW_REACH (64 * KIB)

/* An address that any number of frames share. */
struct site {
    clew_location location;
    const char *module_path;
    uint64_t bias;
};

struct snapshot *snapshot_begin(struct clew_space *space, clew_error *error)
{
    struct snapshot *snapshot = ARENA_NEW_OWNER(struct snapshot, arena);
    if (!snapshot) {
        fail_no_memory(error);
        return NULL;
    }
    if (!space_begin_visit(space, error)) {
        arena_release(&snapshot->arena);
        return NULL;
    }
    snapshot->public.owner = geteuid();
    snapshot->space = space;
    snapshot->threads = vector_in(&snapshot->arena);
    snapshot->walked = vector_in(&space->visit);
    snapshot->sites = vector_in(&snapshot->arena);
    return snapshot;
}

static const struct site *site_at(struct snapshot *snapshot, uint64_t address)
{
    struct site *site = table_get(&snapshot->sites_by_address, address);
    if (site || !(site = ARENA_NEW(&snapshot->arena, struct site)))
        return site;
    struct region region = space_region_at(snapshot->space, address);
    region_locate(region, address, &site->location);
    site->module_path =
        region.module ? region.module->path : arena_strdup(&snapshot->arena, region.path);
    site->bias = region.bias;
    VECTOR_PUSH(&snapshot->sites, site);
    table_put(&snapshot->sites_by_address, address, site, &snapshot->arena);
    return site;
}

static clew_end unwind(struct snapshot *snapshot, struct frame frame, struct vector *frames)
{
    struct address_space *space = &snapshot->space->unwinding;
    clew_end end = CLEW_END_NONE;
    while (!end) {
        clew_stack_frame found = {
            .pc = frame.pc,
            .sp = frame_sp(space->arch, &frame),
            .found_by = frame.found_by,
            .pc_is_exact = frame.pc_is_exact,
        };
        end = frame.registers.known & slot_bit(space->arch->stack_pointer)
                  ? frame_step(space, &frame, MAY_SCAN)
                  : CLEW_END_UNKNOWN_REGISTER;
        found.is_signal_trampoline = !end && frame.found_by == CLEW_FOUND_BY_SIGNAL;
        const struct site *site = site_at(
            snapshot, lookup_address(found.pc, found.pc_is_exact || found.is_signal_trampoline));
        if (!site)
            return CLEW_END_TOO_DEEP;
        found.location = &site->location;
        found.module_path = site->module_path;
        found.module_address = found.pc - site->bias;
        if (!VECTOR_PUSH(frames, found) || (!end && frames->count == CLEW_MOST_FRAMES))
            return CLEW_END_TOO_DEEP;
    }
    return end;
}

static const clew_signal *keep_signal(struct snapshot *snapshot, const clew_thread *thread)
{
    clew_signal signal = *thread->signal;
    if (signal.number == SIGSEGV && signal.has_address && thread->frame_count) {
        uint64_t sp = thread->frames[0].sp;
        signal.is_stack_overflow = signal.address + OVERFLOW_REACH - sp < 2 * OVERFLOW_REACH &&
                                   signal.address != thread->frames[0].pc;
    }
    return arena_copy(&snapshot->arena, &signal, sizeof signal);
}

void snapshot_add_thread(struct snapshot *snapshot, clew_thread thread, const struct frame *frame)
{
    if (frame) {
        snapshot->walked.count = 0;
        thread.end = unwind(snapshot, *frame, &snapshot->walked);
        thread.frames = VECTOR_FREEZE(&snapshot->walked, clew_stack_frame, &snapshot->arena);
        thread.frame_count = thread.frames ? snapshot->walked.count : 0;
    }
    thread.name = arena_strdup(&snapshot->arena, thread.name);
    thread.signal = thread.signal ? keep_signal(snapshot, &thread) : NULL;
    VECTOR_PUSH(&snapshot->threads, thread);
}

static bool symbolize_sites(struct snapshot *snapshot, unsigned flags, clew_error *error)
{
    struct site *const *sites = snapshot->sites.items;
    struct batch *batch = batch_new(snapshot->sites.count);
    for (size_t i = 0; batch && i < snapshot->sites.count; i++)
        batch->items[i] = sites[i]->location;
    snapshot->locations = batch_run(batch, flags, error);
    if (!snapshot->locations)
        return false;
    for (size_t i = 0; i < snapshot->sites.count; i++)
        sites[i]->location = snapshot->locations->items[i];
    return true;
}

clew_stacks *snapshot_finish(struct snapshot *snapshot, unsigned flags, clew_error *error)
{
    snapshot->public.threads = snapshot->threads.items;
    snapshot->public.thread_count = snapshot->threads.count;
    bool is_done = space_end_visit(snapshot->space, error) &&
                   (!snapshot->arena.exhausted || fail_no_memory(error)) &&
                   symbolize_sites(snapshot, flags, error);
    if (snapshot->owns_space)
        clew_space_free(snapshot->space);
    if (is_done)
        return &snapshot->public;
    clew_stacks_free(&snapshot->public);
    return NULL;
}

void clew_stacks_free(clew_stacks *stacks)
{
    if (!stacks)
        return;
    struct snapshot *snapshot = CONTAINER_OF(stacks, struct snapshot, public);
    clew_locations_free(snapshot->locations);
    arena_release(&snapshot->arena);
}
