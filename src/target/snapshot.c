#include "target/snapshot.h"

#include <signal.h>
#include <unistd.h>

#include "symbolize/batch.h"
#include "unwind/guess.h"

/* A fault this near the stack pointer, and under it or just over, is the end of the stack. */
#define OVERFLOW_REACH (64 * KIB)

/* An address that any number of frames share. */
struct site {
    clew_location location;
    const char *module_path;
    uint64_t bias;
    const clew_stack_frame *as_creator; /* made on first need */
};

struct snapshot *snapshot_new(struct clew_space *space, clew_error *error)
{
    struct snapshot *snapshot = ARENA_NEW_OWNER(struct snapshot, arena);
    if (!snapshot) {
        fail_no_memory(error);
        return NULL;
    }
    snapshot->public.owner = geteuid();
    snapshot->space = space;
    snapshot->threads = vector_in(&snapshot->arena);
    snapshot->goroutines = vector_in(&snapshot->arena);
    snapshot->walked = vector_in(&space->visit);
    snapshot->sites = vector_in(&snapshot->arena);
    snapshot->answers = vector_in(&snapshot->arena);
    return snapshot;
}

struct snapshot *snapshot_begin(struct clew_space *space, clew_error *error)
{
    if (!space_begin_visit(space, error))
        return NULL;
    struct snapshot *snapshot = snapshot_new(space, error);
    if (snapshot)
        snapshot->is_visitor = true;
    else
        space_end_visit(space, NULL);
    return snapshot;
}

static struct site *site_at(struct snapshot *snapshot, uint64_t address)
{
    struct site *site = table_get(&snapshot->sites_by_address, address);
    if (site || !(site = ARENA_NEW(&snapshot->arena, struct site)))
        return site;
    struct region region =
        space_locate(snapshot->space, address, &site->location, &snapshot->arena);
    site->module_path =
        region.module ? region.module->path : arena_strdup(&snapshot->arena, region.path);
    site->bias = region.bias;
    VECTOR_PUSH(&snapshot->sites, site);
    table_put(&snapshot->sites_by_address, address, site, &snapshot->arena);
    return site;
}

clew_end step_past(struct address_space *space, struct frame *frame, clew_stack_frame *found)
{
    *found = (clew_stack_frame){
        .pc = frame->pc,
        .sp = frame_sp(space->arch, frame),
        .found_by = frame->found_by,
        .pc_is_exact = frame->pc_is_exact,
    };
    clew_end end = frame->registers.known & slot_bit(space->arch->stack_pointer)
                       ? frame_step(space, frame, MAY_SCAN)
                       : CLEW_END_UNKNOWN_REGISTER;
    found->is_signal_trampoline = !end && frame->found_by == CLEW_FOUND_BY_SIGNAL;
    /* It made no call, and the byte before it is another function's. */
    found->pc_is_exact |= end == CLEW_END_OUTERMOST && is_fiber_start_at(space, found->pc);
    return end;
}

static void locate(clew_stack_frame *frame, const struct site *site)
{
    const clew_module *module = site->location.module;
    frame->location = &site->location;
    frame->module_path = site->module_path;
    frame->module_address = frame->pc - site->bias;
    frame->build_id = module ? module->build_id : NULL;
    frame->module_is_unchecked = module && module->is_unchecked;
}

static clew_end unwind(struct snapshot *snapshot, struct frame frame, struct vector *frames)
{
    struct address_space *space = &snapshot->space->unwinding;
    clew_end end = CLEW_END_NONE;
    while (!end) {
        clew_stack_frame found;
        end = step_past(space, &frame, &found);
        const struct site *site = site_at(snapshot, address_to_locate(&found));
        if (!site)
            return CLEW_END_TOO_DEEP;
        locate(&found, site);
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
    } else if (signal.number == SIGSEGV && signal.code == SI_KERNEL && thread->frame_count) {
        /*
         * The kernel found no room for a handler's frame, and sent this in place of the fault.
         * After an execve that failed halfway there is no code either.
         */
        struct address_space *space = &snapshot->space->unwinding;
        uint64_t word;
        signal.is_stack_overflow =
            !space_read_word(space, thread->frames[0].sp - sizeof word, &word) &&
            space_region_at(snapshot->space, thread->frames[0].pc).is_code;
    }
    return arena_copy(&snapshot->arena, &signal, sizeof signal);
}

static clew_thread keep_thread(struct snapshot *snapshot, clew_thread thread,
                               const struct frame *frame)
{
    if (frame) {
        snapshot->walked.count = 0;
        thread.end = unwind(snapshot, *frame, &snapshot->walked);
        thread.frames = VECTOR_FREEZE(&snapshot->walked, clew_stack_frame, &snapshot->arena);
        thread.frame_count = thread.frames ? snapshot->walked.count : 0;
    }
    thread.name = arena_strdup(&snapshot->arena, thread.name);
    thread.signal = thread.signal ? keep_signal(snapshot, &thread) : NULL;
    return thread;
}

void snapshot_add_thread(struct snapshot *snapshot, clew_thread thread, const struct frame *frame)
{
    thread = keep_thread(snapshot, thread, frame);
    VECTOR_PUSH(&snapshot->threads, thread);
    snapshot->public.threads = snapshot->threads.items;
    snapshot->public.thread_count = snapshot->threads.count;
}

static const clew_stack_frame *creator_at(struct snapshot *snapshot, uint64_t pc)
{
    clew_stack_frame creator = {.pc = pc};
    struct site *site = pc ? site_at(snapshot, address_to_locate(&creator)) : NULL;
    if (site && !site->as_creator) {
        locate(&creator, site);
        site->as_creator = arena_copy(&snapshot->arena, &creator, sizeof creator);
    }
    return site ? site->as_creator : NULL;
}

/* Many goroutines share each of a few strings. */
static const char *keep_reason(struct snapshot *snapshot, const char *reason)
{
    char *kept = reason ? table_get(&snapshot->reasons, (uintptr_t)reason) : NULL;
    if (!kept && (kept = arena_strdup(&snapshot->arena, reason)))
        table_put(&snapshot->reasons, (uintptr_t)reason, kept, &snapshot->arena);
    return kept;
}

void snapshot_add_goroutine(struct snapshot *snapshot, clew_thread thread,
                            const struct frame *frame, uint64_t creator_pc)
{
    clew_goroutine goroutine = *thread.goroutine;
    goroutine.wait_reason = keep_reason(snapshot, goroutine.wait_reason);
    goroutine.creator = creator_at(snapshot, creator_pc);
    thread = keep_thread(snapshot, thread, frame);
    thread.goroutine = arena_copy(&snapshot->arena, &goroutine, sizeof goroutine);
    if (thread.goroutine)
        VECTOR_PUSH(&snapshot->goroutines, thread);
    snapshot->public.goroutines = snapshot->goroutines.items;
    snapshot->public.goroutine_count = snapshot->goroutines.count;
}

bool snapshot_end_visit(struct snapshot *snapshot, clew_error *error)
{
    return (!snapshot->is_visitor || space_end_visit(snapshot->space, error)) &&
           (!snapshot->arena.exhausted || fail_no_memory(error));
}

static bool is_in(const struct site *site, const clew_module *module)
{
    return !module || site->location.module == module;
}

clew_locations *snapshot_look_up(const struct snapshot *snapshot, const clew_module *module,
                                 unsigned flags, clew_error *error)
{
    struct site *const *sites = snapshot->sites.items;
    size_t count = 0;
    for (size_t i = 0; i < snapshot->sites.count; i++)
        count += is_in(sites[i], module);
    struct batch *batch = batch_new(count);
    for (size_t i = 0, next = 0; batch && i < snapshot->sites.count; i++) {
        if (is_in(sites[i], module))
            batch->items[next++] = sites[i]->location;
    }
    return batch_run(batch, flags, error);
}

bool snapshot_adopt(struct snapshot *snapshot, const clew_module *module, clew_locations *answer)
{
    if (!answer || !VECTOR_PUSH(&snapshot->answers, answer)) {
        clew_locations_free(answer);
        return false;
    }
    struct site *const *sites = snapshot->sites.items;
    for (size_t i = 0, next = 0; i < snapshot->sites.count; i++) {
        if (is_in(sites[i], module))
            sites[i]->location = answer->items[next++];
    }
    return true;
}

/* So that the frames outlive the space even if they are never looked up. */
static void pin_modules(struct snapshot *snapshot)
{
    if (snapshot->pinned)
        return;
    const struct vector *modules = &snapshot->space->modules;
    snapshot->pinned = VECTOR_FREEZE(modules, clew_module *, &snapshot->arena);
    for (; snapshot->pinned && snapshot->pinned_count < modules->count; snapshot->pinned_count++)
        module_retain(snapshot->pinned[snapshot->pinned_count]);
}

void snapshot_symbolize(struct snapshot *snapshot, unsigned flags)
{
    if (snapshot->is_symbolized)
        return;
    snapshot->is_symbolized = true;
    pin_modules(snapshot);
    if (snapshot_adopt(snapshot, NULL, snapshot_look_up(snapshot, NULL, flags, NULL)))
        return;
    /* Without the memory for all modules together, some may do alone, and the rest stay raw. */
    for (size_t i = 0; i < snapshot->pinned_count; i++) {
        const clew_module *module = snapshot->pinned[i];
        snapshot_adopt(snapshot, module, snapshot_look_up(snapshot, module, flags, NULL));
    }
}

clew_stacks *snapshot_finish(struct snapshot *snapshot, unsigned flags, clew_error *error)
{
    pin_modules(snapshot);
    bool is_done = snapshot_end_visit(snapshot, error);
    if (is_done)
        snapshot_symbolize(snapshot, flags);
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
    clew_locations **answers = snapshot->answers.items;
    for (size_t i = 0; i < snapshot->answers.count; i++)
        clew_locations_free(answers[i]);
    for (size_t i = 0; i < snapshot->pinned_count; i++)
        clew_module_close(snapshot->pinned[i]);
    arena_release(&snapshot->arena);
}
