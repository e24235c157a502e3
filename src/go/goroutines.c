#include "go/goroutines.h"

#include "base/sort.h"
#include "go/goroutine.h"
#include "unwind/go_machine.h"

#define POINTERS_PER_READ 512

struct goroutines *goroutines_of(struct clew_target *target)
{
    struct target_go *go = target_go_of(target);
    if (go && !go->goroutines && (go->goroutines = ARENA_NEW(&target->arena, struct goroutines)))
        go->goroutines->listed = vector_in(&target->arena);
    return go ? go->goroutines : NULL;
}

/* False if some could not be read. */
static bool list_some(struct clew_target *target, const struct go_runtime *runtime,
                      struct cursor pointers, struct vector *listed)
{
    const struct module_go *layout = runtime->layout;
    bool is_whole = true;
    while (!cursor_at_end(&pointers)) {
        uint64_t address = cursor_uint(&pointers, target->space->unwinding.arch->address_size);
        struct go_record g;
        if (!go_record_read(target, address, layout->g.size, &g)) {
            is_whole = false;
            continue;
        }
        struct goroutine goroutine = {go_record_number(&g, layout->g.id), address, runtime};
        if (goroutine.id && !go_is_dead(go_status_of(&g, layout)))
            VECTOR_PUSH(listed, goroutine);
    }
    return is_whole;
}

static bool list_runtime(struct clew_target *target, const struct go_runtime *runtime,
                         struct vector *listed)
{
    struct address_space *space = &target->space->unwinding;
    size_t word = space->arch->address_size;
    uint64_t slice = runtime->layout->all_gs + runtime->bias;
    uint64_t array, count;
    if (!space_read_word(space, slice, &array) || !space_read_word(space, slice + word, &count))
        return false;
    bool is_whole = true;
    for (uint64_t first = 0; first < count; first += POINTERS_PER_READ) {
        uint8_t bytes[POINTERS_PER_READ * sizeof array];
        size_t size = min_u64(count - first, POINTERS_PER_READ) * word;
        if (!target_read(target, array + first * word, bytes, size))
            return false;
        size_t count_before = listed->count;
        struct cursor pointers = cursor_over((struct span){bytes, size}, space->big_endian);
        if (list_some(target, runtime, pointers, listed))
            continue;
        /* A count that was overwritten would lead through all of the heap. */
        if (listed->count == count_before)
            return false;
        is_whole = false;
    }
    return is_whole;
}

/* Of struct goroutine; NULL without memory. */
static const struct vector *list(struct clew_target *target)
{
    struct goroutines *all = goroutines_of(target);
    if (!all || all->is_listed)
        return all ? &all->listed : NULL;
    all->is_listed = true;
    const struct target_go *go = target->go;
    for (size_t i = 0; i < go->excuses.count; i++)
        target_note(target, ((const char *const *)go->excuses.items)[i]);
    for (size_t i = 0; i < go->runtimes.count; i++) {
        if (!list_runtime(target, (const struct go_runtime *)go->runtimes.items + i, &all->listed))
            target_note(target, "goroutines are missing: the runtime's list cannot all be read");
    }
    struct arena scratch = {0};
    if (!sort_by_key(all->listed.items, all->listed.count, sizeof(struct goroutine), &scratch))
        target->arena.exhausted = true;
    arena_release(&scratch);
    return &all->listed;
}

static const clew_thread *handle_of(struct clew_target *target, const struct goroutine *goroutine)
{
    struct goroutines *all = goroutines_of(target);
    if (!all)
        return NULL;
    struct goroutine_description *handle = table_get(&all->handles, goroutine->address);
    if (handle)
        return &handle->thread.public;
    handle = ARENA_NEW(&target->arena, struct goroutine_description);
    return handle && goroutine_describe(target, goroutine, handle) &&
                   table_put(&all->handles, goroutine->address, handle, &target->arena)
               ? &handle->thread.public
               : NULL;
}

const clew_thread *clew_target_goroutine(clew_target *target, size_t index)
{
    const struct vector *listed = list(target);
    return listed && index < listed->count
               ? handle_of(target, (const struct goroutine *)listed->items + index)
               : NULL;
}

const clew_thread *clew_target_goroutine_by_id(clew_target *target, uint64_t id)
{
    const struct vector *listed = list(target);
    if (!listed)
        return NULL;
    const struct goroutine *goroutines = listed->items;
    size_t at_most = count_at_most(goroutines, listed->count, sizeof *goroutines, id);
    return at_most && goroutines[at_most - 1].id == id ? handle_of(target, &goroutines[at_most - 1])
                                                       : NULL;
}

/* What a thread runs. */
struct running {
    struct go_runtime runtime;
    struct go_running public;
};

/* The g's of the scheduler and of signals have the id 0. */
static bool read_running(struct clew_target *target, struct running *running)
{
    const struct module_go *layout = running->runtime.layout;
    struct go_record g;
    if (!layout || layout->unknown ||
        !go_record_read(target, running->public.address, layout->g.size, &g))
        return false;
    running->public.id = go_record_number(&g, layout->g.id);
    running->public.stack = go_record_stack(&g, layout);
    return running->public.id && !go_is_dead(go_status_of(&g, layout));
}

static bool find_by_register(struct clew_target *target, const struct frame *frame,
                             struct running *running)
{
    struct address_space *space = &target->space->unwinding;
    struct region region = space_mapping_at(target->space, frame->pc);
    running->runtime = (struct go_runtime){go_layout_of(target, region.module), region.bias};
    return !register_get(space, &frame->registers, go_g_register(space->arch),
                         &running->public.address) &&
           read_running(target, running) &&
           range_holds(running->public.stack, frame_sp(space->arch, frame));
}

static bool find_running(struct clew_target *target, const struct target_thread *thread,
                         struct running *running)
{
    if (thread->has_frame && find_by_register(target, &thread->frame, running))
        return true;
    const struct go_thread *found = go_thread_of(target, thread);
    if (found)
        *running = (struct running){.runtime = found->runtime, .public.address = found->user_g};
    return found && read_running(target, running);
}

bool go_running_on(struct clew_target *target, const struct target_thread *thread,
                   struct go_running *running)
{
    struct running found;
    if (!find_running(target, thread, &found))
        return false;
    *running = found.public;
    return true;
}

const clew_thread *clew_target_goroutine_on(clew_target *target, const clew_thread *thread)
{
    struct running found;
    if (!thread || thread->goroutine)
        return thread;
    if (!find_running(target, CONTAINER_OF(thread, const struct target_thread, public), &found))
        return NULL;
    return handle_of(target,
                     &(struct goroutine){found.public.id, found.public.address, &found.runtime});
}

void snapshot_add_goroutines(struct snapshot *snapshot, struct clew_target *target)
{
    const struct vector *listed = list(target);
    if (!listed || !vector_reserve(&snapshot->goroutines, listed->count, sizeof(clew_thread)))
        return;
    /* Handles are large, and none is made. */
    for (size_t i = 0; i < listed->count; i++) {
        struct goroutine_description found;
        if (goroutine_describe(target, (const struct goroutine *)listed->items + i, &found))
            snapshot_add_goroutine(snapshot, found.thread.public,
                                   found.thread.has_frame ? &found.thread.frame : NULL,
                                   found.creator_pc);
    }
}
