#include "target/go_runtime.h"

#include "module/go_table.h"

/* A longer list of threads is a loop. */
#define MOST_THREADS 100000

/* False for an m that waits for a thread of C to borrow it, and still has the last one's stack. */
static bool read_stacks(struct clew_target *target, const struct go_record *m,
                        struct go_thread *thread)
{
    const struct module_go *layout = thread->runtime.layout;
    const struct go_field gs[] = {layout->m.user_g, layout->m.system_g, layout->m.signal_g,
                                  layout->m.locked_g};
    for (size_t i = 0; i < COUNT_OF(gs); i++) {
        struct go_record g;
        if (!go_record_read(target, go_record_number(m, gs[i]), layout->g.size, &g))
            continue;
        if (i == 0 && go_is_dead(go_status_of(&g, layout)))
            return false;
        thread->stacks[i] = go_record_stack(&g, layout);
    }
    return true;
}

static void add_threads(struct clew_target *target, struct go_runtime runtime)
{
    const struct go_m_layout *layout = &runtime.layout->m;
    struct table seen = {0};
    struct go_record m;
    uint64_t address = 0;
    space_read_word(&target->space->unwinding, runtime.layout->all_ms + runtime.bias, &address);
    while (seen.count < MOST_THREADS && go_record_read(target, address, layout->size, &m) &&
           !table_get(&seen, address) && table_put(&seen, address, target, &target->arena)) {
        struct go_thread thread = {
            .runtime = runtime,
            .address = address,
            .id = go_record_number(&m, layout->thread_id),
            .user_g = go_record_number(&m, layout->user_g),
        };
        if (read_stacks(target, &m, &thread))
            VECTOR_PUSH(&target->go->threads, thread);
        address = go_record_number(&m, layout->next);
    }
}

static void excuse(struct clew_target *target, const char *why)
{
    if (why)
        VECTOR_PUSH(&target->go->excuses, why);
}

static void add_runtime(struct clew_target *target, const clew_loaded_module *loaded)
{
    struct go_runtime runtime = {go_layout_of(target, loaded->module), loaded->bias};
    const char *start = "the goroutines of ";
    const char *path = loaded->module->path;
    if (!runtime.layout)
        excuse(target,
               ARENA_CONCAT(&target->arena, start, path,
                            " cannot be listed: it has no DWARF; link it without -s and -w"));
    else if (runtime.layout->unknown)
        excuse(target, ARENA_CONCAT(&target->arena, start, path,
                                    " cannot be listed: its DWARF does not describe runtime.",
                                    runtime.layout->unknown));
    else if (VECTOR_PUSH(&target->go->runtimes, runtime))
        add_threads(target, runtime);
}

struct target_go *target_go_of(struct clew_target *target)
{
    if (target->go || !(target->go = ARENA_NEW(&target->arena, struct target_go)))
        return target->go;
    struct target_go *go = target->go;
    go->runtimes = go->threads = go->excuses = vector_in(&target->arena);
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(target, &count);
    for (size_t i = 0; i < count; i++) {
        if (module_find_go_table(modules[i].module))
            add_runtime(target, &modules[i]);
    }
    if (!go->runtimes.count && !go->excuses.count)
        excuse(target, "there are no goroutines: no module that can be read has Go code");
    return go;
}

const struct go_thread *go_thread_at(const struct target_go *go, uint64_t sp)
{
    for (size_t i = 0; go && i < go->threads.count; i++) {
        const struct go_thread *thread = (const struct go_thread *)go->threads.items + i;
        for (size_t stack = 0; stack < COUNT_OF(thread->stacks); stack++) {
            if (range_holds(thread->stacks[stack], sp))
                return thread;
        }
    }
    return NULL;
}

uint64_t target_go_machine_at(struct address_space *space, uint64_t sp)
{
    struct clew_target *target = CONTAINER_OF(space, struct clew_space, unwinding)->target;
    const struct go_thread *thread = go_thread_at(target_go_of(target), sp);
    return thread ? thread->address : 0;
}
