#include "target/target.h"

#include <limits.h>

#include "arch/register_sets.h"
#include "symbolize/batch.h"
#include "target/go_runtime.h"

#define PAGE (4 * KIB)

static void start_afresh(struct clew_target *target)
{
    target->threads = vector_in(&target->arena);
    target->notes = vector_in(&target->arena);
    target->modules = vector_in(&target->arena);
    target->values = NULL;
    target->go = NULL;
}

struct clew_target *target_new(struct clew_space *space, const struct target_kind *kind,
                               void *owner, clew_error *error)
{
    struct clew_target *target = ARENA_NEW_OWNER(struct clew_target, lasting);
    if (!target)
        fail_no_memory(error);
    if (!target || !space_begin_visit(space, error)) {
        if (target)
            arena_release(&target->lasting);
        clew_space_free(space);
        return NULL;
    }
    target->kind = kind;
    target->owner = owner;
    target->space = space;
    space->target = target;
    space->unwinding.find_go_machine = target_go_machine_at;
    target->dwarfs = vector_in(&target->lasting);
    start_afresh(target);
    return target;
}

void target_forget(struct clew_target *target)
{
    arena_rewind(&target->arena, (struct arena_mark){0});
    arena_rewind(&target->transient, (struct arena_mark){0});
    target->arena.exhausted = target->transient.exhausted = false;
    start_afresh(target);
}

void target_let_go(struct clew_target *target)
{
    if (target->kind->release && !target->is_released)
        target->kind->release(target);
    target->is_released = true;
}

void clew_target_close(clew_target *target)
{
    if (!target)
        return;
    target_let_go(target);
    clew_dwarf **dwarfs = target->dwarfs.items;
    for (size_t i = 0; i < target->dwarfs.count; i++)
        clew_dwarf_close(dwarfs[i]);
    space_end_visit(target->space, NULL);
    clew_space_free(target->space);
    arena_release(&target->transient);
    arena_release(&target->arena);
    arena_release(&target->lasting);
}

struct target_thread *target_add_thread(struct clew_target *target, clew_thread thread,
                                        const struct frame *frame)
{
    struct target_thread *added = ARENA_NEW(&target->arena, struct target_thread);
    if (!added || !VECTOR_PUSH(&target->threads, added))
        return NULL;
    thread.name = arena_strdup(&target->arena, thread.name);
    if (thread.signal)
        thread.signal = arena_copy(&target->arena, thread.signal, sizeof *thread.signal);
    added->public = thread;
    added->has_frame = frame != NULL;
    if (frame)
        added->frame = *frame;
    added->register_owner = thread.was_stopped ? thread.id : 0;
    return added;
}

const clew_thread *clew_target_thread(clew_target *target, size_t index)
{
    struct target_thread *const *threads = target->threads.items;
    return index < target->threads.count ? &threads[index]->public : NULL;
}

void target_note(struct clew_target *target, const char *note)
{
    const char *const *notes = target->notes.items;
    for (size_t i = 0; note && i < target->notes.count; i++) {
        if (strcmp(notes[i], note) == 0)
            return;
    }
    const char *kept = arena_strdup(&target->arena, note);
    if (kept)
        VECTOR_PUSH(&target->notes, kept);
}

size_t clew_target_read(clew_target *target, uint64_t address, void *buffer, size_t size)
{
    size = min_u64(size, UINT64_MAX - address);
    if (target_read(target, address, buffer, size))
        return size;
    size_t done = 0;
    /* A page at a time, and then less: a truncated core can end anywhere. */
    for (size_t step = PAGE; step && done < size;) {
        size_t part = min_u64(step - (address + done) % step, size - done);
        if (target_read(target, address + done, (uint8_t *)buffer + done, part))
            done += part;
        else
            step /= 2;
    }
    return done;
}

bool clew_target_write(clew_target *target, uint64_t address, const void *bytes, size_t size,
                       clew_error *error)
{
    if (!target->kind->write)
        return fail(error, CLEW_ERROR_ARGUMENT, "only a program under the debugger can be changed");
    return target->kind->write(target, address, (struct span){bytes, size}) ||
           fail(error, CLEW_ERROR_ARGUMENT, "that memory cannot be written");
}

static struct span set_with(struct clew_target *target, int thread_id, struct register_place place)
{
    return thread_id && place.note_type && target->kind->register_set
               ? target->kind->register_set(target, thread_id, place.note_type)
               : (struct span){0};
}

struct span target_register(struct clew_target *target, int thread_id, uint64_t number)
{
    struct register_place place = register_place_of(target->space->unwinding.arch, number);
    return span_slice(set_with(target, thread_id, place), place.offset, place.size);
}

bool target_set_register(struct clew_target *target, int thread_id, uint64_t number,
                         struct span bytes)
{
    struct register_place place = register_place_of(target->space->unwinding.arch, number);
    struct span set = set_with(target, thread_id, place);
    if (!target->kind->write_register_set || !set.size || bytes.size > place.size ||
        !span_holds(set, place.offset, place.size))
        return false;
    uint8_t *changed = arena_copy(&target->arena, set.data, set.size);
    if (!changed)
        return false;
    memcpy(changed + place.offset, bytes.data, bytes.size);
    return target->kind->write_register_set(target, thread_id, place.note_type,
                                            (struct span){changed, set.size});
}

bool target_thread_pointer(struct clew_target *target, int thread_id, uint64_t *pointer)
{
    const struct address_space *space = &target->space->unwinding;
    struct register_place place = thread_pointer_place(space->arch);
    struct cursor word =
        cursor_at(set_with(target, thread_id, place), place.offset, space->big_endian);
    *pointer = cursor_uint(&word, space->arch->address_size);
    return !word.failed;
}

struct module_knowledge *target_knowledge_of(struct clew_target *target, clew_module *module)
{
    struct module_knowledge *known = table_get(&target->knowledge, (uintptr_t)module);
    if (known)
        return known;
    known = ARENA_NEW(&target->lasting, struct module_knowledge);
    if (!known || !vector_reserve(&target->dwarfs, target->dwarfs.count + 1, sizeof known->dwarf) ||
        !table_put(&target->knowledge, (uintptr_t)module, known, &target->lasting))
        return NULL;
    known->arena = &target->lasting;
    known->dwarf = clew_dwarf_open(module, CLEW_USE_THREADS, NULL);
    VECTOR_PUSH(&target->dwarfs, known->dwarf);
    return known;
}

static void add_module(struct clew_target *target, struct region region)
{
    clew_loaded_module *modules = target->modules.items;
    size_t count = target->modules.count;
    clew_loaded_module loaded = {region.module, region.bias, region.range.start, region.range.end};
    if (count && modules[count - 1].module == loaded.module &&
        modules[count - 1].bias == loaded.bias)
        modules[count - 1].end = loaded.end;
    else
        VECTOR_PUSH(&target->modules, loaded);
}

static void list_modules(struct clew_target *target)
{
    const struct vector *all = target->space->source->mappings;
    for (size_t i = 0; all && i < all->count; i++) {
        const clew_mapping *mapping = (const clew_mapping *)all->items + i;
        if (!mapping->is_executable || !mapping->path)
            continue;
        struct region region = space_mapping_at(target->space, mapping->start);
        if (region.module)
            add_module(target, region);
    }
    clew_loaded_module *modules = target->modules.items;
    for (size_t i = 1; i < target->modules.count; i++) {
        clew_loaded_module program = modules[i];
        if (range_holds((struct range){program.start, program.end}, target->entry)) {
            memmove(modules + 1, modules, i * sizeof program);
            modules[0] = program;
        }
    }
}

const clew_loaded_module *clew_target_modules(clew_target *target, size_t *count)
{
    if (!target->modules.count)
        list_modules(target);
    *count = target->modules.count;
    return target->modules.items;
}

const char *const *clew_target_notes(clew_target *target, size_t *count)
{
    /* A file is checked when it is opened. */
    const clew_loaded_module *modules = clew_target_modules(target, count);
    const clew_error *problem = *count ? clew_module_problem(modules->module) : NULL;
    char line[2 * PATH_MAX];
    if (problem)
        target_note(target, clew_error_format(problem, line, sizeof line));
    *count = target->notes.count;
    return target->notes.items;
}

clew_locations *clew_target_symbolize(clew_target *target, const uint64_t *addresses, size_t count,
                                      unsigned flags, clew_error *error)
{
    return batch_run(space_locate_all(target->space, addresses, count, flags), flags, error);
}
