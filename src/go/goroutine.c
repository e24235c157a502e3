#include "go/goroutine.h"

#include "module/go_table.h"
#include "target/snapshot.h"
#include "unwind/go_machine.h"

#define LONGEST_WAIT_REASON 200

/* The runtime starts the main goroutine from assembly. */
#define MAIN_GOROUTINE_ID 1

struct reading {
    struct clew_target *target;
    struct address_space *space;
    struct goroutines *all;
    const struct goroutine *goroutine;
    const struct module_go *layout;
    enum go_status status;
    struct go_record g;
};

static uint64_t number(const struct reading *reading, struct go_field field)
{
    return go_record_number(&reading->g, field);
}

static const char *status_name(enum go_status status)
{
    static const char *const names[] = {
        [GO_IDLE] = "idle",           [GO_RUNNABLE] = "runnable", [GO_RUNNING] = "running",
        [GO_SYSCALL] = "syscall",     [GO_WAITING] = "waiting",   [GO_COPYSTACK] = "copystack",
        [GO_PREEMPTED] = "preempted", [GO_LEAKED] = "leaked",
    };
    return (size_t)status < COUNT_OF(names) && names[status] ? names[status] : "unknown";
}

/* The text of the Go string at `header`, which is kept under `key`. */
static const char *reason_at(const struct reading *reading, uint64_t key, uint64_t header)
{
    struct clew_target *target = reading->target;
    char *reason = table_get(&reading->all->wait_reasons, key);
    uint8_t text[LONGEST_WAIT_REASON];
    uint64_t address, size;
    if (reason || !space_read_word(reading->space, header, &address) ||
        !space_read_word(reading->space, header + reading->space->arch->address_size, &size) ||
        size - 1 >= sizeof text || !target_read(target, address, text, size))
        return reason;
    if ((reason = arena_string(&target->arena, (struct span){text, size})))
        table_put(&reading->all->wait_reasons, key, reason, &target->arena);
    return reason;
}

static const char *wait_reason(const struct reading *reading)
{
    const struct module_go *layout = reading->layout;
    uint64_t reason = number(reading, layout->g.wait_reason);
    if (!reason || (reading->status != GO_WAITING && reading->status != GO_LEAKED))
        return NULL;
    if (!layout->wait_reasons)
        return reason_at(reading, reason,
                         reading->goroutine->address + layout->g.wait_reason.offset);
    uint64_t header = layout->wait_reasons + reading->goroutine->runtime->bias +
                      reason * 2 * reading->space->arch->address_size;
    return reason < layout->wait_reason_count ? reason_at(reading, header, header) : NULL;
}

static const char *function_at(const struct reading *reading, uint64_t address)
{
    const char *name = table_get(&reading->all->function_names, address);
    struct go_code code;
    if (name)
        return name;
    name = reading->space->find_go_code(reading->space, address, &code) ? code.name : "";
    table_put(&reading->all->function_names, address, (void *)name, &reading->target->arena);
    return name;
}

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

static bool is_system(const struct reading *reading, const char *reason)
{
    /* goexit stands for a thread of C that has called Go. */
    static const char *const run_users_code[] = {"runtime.main", "runtime.corostart",
                                                 "runtime.goexit", NULL};
    static const char *const run_it_at_times[] = {"runtime.runfinq", "runtime.runFinalizers",
                                                  "runtime.runCleanups", NULL};
    static const char *const idle_reasons[] = {"finalizer wait", "cleanup wait", NULL};
    const char *start = function_at(reading, number(reading, reading->layout->g.start_pc));
    if (!string_starts_with(start, "runtime.") || is_one_of(start, run_users_code))
        return false;
    return !is_one_of(start, run_it_at_times) || reading->status == GO_RUNNABLE ||
           (reason && is_one_of(reason, idle_reasons));
}

const struct go_thread *go_thread_of(struct clew_target *target, const struct target_thread *thread)
{
    const struct target_go *go = target_go_of(target);
    const struct go_thread *found =
        thread->has_frame
            ? go_thread_at(go, frame_sp(target->space->unwinding.arch, &thread->frame))
            : NULL;
    /* The id comes second, since a process in a container knows its threads by other ids. */
    for (size_t i = 0; go && !found && i < go->threads.count; i++) {
        const struct go_thread *other = (const struct go_thread *)go->threads.items + i;
        found = other->id == (uint64_t)thread->public.id ? other : NULL;
    }
    return found;
}

static const struct target_thread *runner_of(const struct reading *reading)
{
    struct clew_target *target = reading->target;
    struct goroutines *all = reading->all;
    if (!number(reading, reading->layout->g.m))
        return NULL;
    struct target_thread *const *threads = target->threads.items;
    for (size_t i = 0; !all->has_runners && i < target->threads.count; i++) {
        const struct go_thread *found = go_thread_of(target, threads[i]);
        if (found && found->user_g)
            table_put(&all->runners, found->user_g, threads[i], &target->arena);
    }
    all->has_runners = true;
    return table_get(&all->runners, reading->goroutine->address);
}

static bool leads_to_goroutine(const struct reading *reading, struct frame frame)
{
    struct range stack = go_record_stack(&reading->g, reading->layout);
    clew_stack_frame found;
    for (size_t depth = 0; !range_holds(stack, frame_sp(reading->space->arch, &frame)); depth++) {
        if (depth == CLEW_MOST_FRAMES || step_past(reading->space, &frame, &found))
            return false;
    }
    return true;
}

/*
 * A system call is shown from where it was entered, as the runtime shows it. But the frames of C
 * are worth having, and so is the very place where a debugger has stopped.
 */
static bool starts_at_runner(const struct reading *reading, const struct target_thread *runner)
{
    uint64_t entered_at = number(reading, reading->layout->g.syscall_pc);
    if (reading->status == GO_SYSCALL && !reading->target->kind->write &&
        strcmp(function_at(reading, entered_at), "runtime.cgocall") != 0)
        return false;
    return runner && runner->has_frame && leads_to_goroutine(reading, runner->frame);
}

static bool saved_frame(const struct reading *reading, struct frame *frame)
{
    const struct go_g_layout *g = &reading->layout->g;
    const struct arch *arch = reading->space->arch;
    bool is_in_syscall = number(reading, g->syscall_sp) != 0;
    uint64_t sp = number(reading, is_in_syscall ? g->syscall_sp : g->sp);
    uint64_t pc = number(reading, is_in_syscall ? g->syscall_pc : g->pc);
    /* What a running one saved is stale, unless its thread has moved to the system stack. */
    bool is_running = reading->status == GO_RUNNING && !is_in_syscall;
    if (is_running && strcmp(function_at(reading, pc), "runtime.systemstack_switch") != 0)
        return false;
    bool is_unstarted = pc == number(reading, g->start_pc);
    *frame = (struct frame){.pc = pc, .pc_is_exact = is_running || is_unstarted};
    register_set(&frame->registers, arch->stack_pointer, sp);
    go_set_g(arch, frame, reading->goroutine->address);
    if (!is_in_syscall && arch->link_register != NO_REGISTER && number(reading, g->link))
        register_set(&frame->registers, arch->link_register, number(reading, g->link));
    if (!is_in_syscall && number(reading, g->frame_pointer))
        register_set(&frame->registers, arch->frame_pointer, number(reading, g->frame_pointer));
    return sp != 0;
}

static void place(const struct reading *reading, struct target_thread *thread)
{
    const struct target_thread *runner = runner_of(reading);
    thread->public = (clew_thread){
        .id = runner ? runner->public.id : 0,
        .was_stopped = !runner || runner->public.was_stopped,
        .system_call = runner ? runner->public.system_call : -1,
        .signal = runner ? runner->public.signal : NULL,
    };
    if (starts_at_runner(reading, runner)) {
        thread->has_frame = true;
        thread->frame = runner->frame;
        thread->register_owner = runner->register_owner;
        return;
    }
    thread->register_owner = 0;
    thread->has_frame = saved_frame(reading, &thread->frame);
    if (thread->has_frame)
        return;
    /* It is running. Wherever its thread's frames end, they are the best that there is. */
    thread->has_frame = runner && runner->has_frame;
    if (thread->has_frame)
        thread->frame = runner->frame;
    else
        thread->public.end = CLEW_END_RUNNING;
}

bool goroutine_describe(struct clew_target *target, const struct goroutine *goroutine,
                        struct goroutine_description *description)
{
    struct reading reading; /* too large to be cleared for each of many */
    reading.target = target;
    reading.space = &target->space->unwinding;
    reading.all = goroutines_of(target);
    reading.goroutine = goroutine;
    reading.layout = goroutine->runtime->layout;
    const struct go_g_layout *g = &reading.layout->g;
    if (!reading.all || !go_record_read(target, goroutine->address, g->size, &reading.g))
        return false;
    reading.status = go_status_of(&reading.g, reading.layout);
    const char *reason = wait_reason(&reading);
    description->goroutine = (clew_goroutine){
        .id = goroutine->id,
        .state = status_name(reading.status),
        .wait_reason = reason,
        .parent_id = number(&reading, g->parent_id),
        .is_system = is_system(&reading, reason),
    };
    description->creator_pc =
        goroutine->id == MAIN_GOROUTINE_ID ? 0 : number(&reading, g->creator_pc);
    place(&reading, &description->thread);
    description->thread.public.goroutine = &description->goroutine;
    return true;
}
