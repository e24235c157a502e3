/* The traced process as a target. */
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "arch/register_sets.h"
#include "base/number.h"
#include "debugger/breakpoints.h"
#include "debugger/control/life.h"
#include "debugger/libraries.h"
#include "debugger/unrelocated.h"
#include "symbolize/source_map.h"
#include "target/proc.h"
#include "target/process/process_target.h"
#include "target/process_space.h"
#include "value/frame.h"

/* Stacks that are walked leave litter in a visit. */
#define LARGEST_VISIT (4 * MIB)

static struct traced_thread *stopped_thread(struct clew_target *target, int thread_id)
{
    struct clew_debugger *debugger = target->owner;
    struct traced_thread *thread = tracee_thread(&debugger->tracee, thread_id);
    return thread && thread->is_stopped ? thread : NULL;
}

static struct span read_register_set(struct clew_target *target, int thread_id, unsigned note_type)
{
    struct traced_thread *thread = stopped_thread(target, thread_id);
    if (!thread)
        return (struct span){0};
    return note_type == NT_PRSTATUS ? thread_registers(thread)
                                    : copy_register_set(thread_id, note_type, &target->arena);
}

static bool write_register_set(struct clew_target *target, int thread_id, unsigned note_type,
                               struct span bytes)
{
    struct traced_thread *thread = stopped_thread(target, thread_id);
    struct iovec buffer = {(void *)bytes.data, bytes.size};
    uint64_t pc = thread ? thread_pc(thread) : 0;
    if (!thread || !thread_store_registers(thread) ||
        ptrace(PTRACE_SETREGSET, thread_id, (long)note_type, &buffer) != 0)
        return false;
    thread->has_registers = false;
    if (thread_pc(thread) != pc)
        thread_cancel_restart(thread);
    struct target_thread *const *shown = target->threads.items;
    for (size_t i = 0; i < target->threads.count; i++) {
        if (shown[i]->public.id == thread_id)
            thread_frame(thread, &shown[i]->frame);
    }
    target->go = NULL;
    frames_forget(target);
    return true;
}

static bool write_bytes_at(struct clew_target *target, uint64_t address, struct span bytes)
{
    struct clew_debugger *debugger = target->owner;
    bool is_written = write_under_patches(&debugger->tracee, address, bytes);
    process_space_move_on(target->space, tracee_live_thread(&debugger->tracee));
    frames_forget(target);
    return is_written;
}

static void restore(void *context, uint64_t address, uint8_t *bytes, size_t size)
{
    struct clew_debugger *debugger = context;
    patches_hide(&debugger->tracee, address, bytes, size);
    if (debugger->is_unrelocated && debugger->libraries)
        show_as_relocated(&debugger->libraries->loaded, address, bytes, size);
}

bool open_target(struct clew_debugger *debugger, clew_error *error)
{
    static const struct target_kind kind = {.register_set = read_register_set,
                                            .write_register_set = write_register_set,
                                            .write = write_bytes_at};
    struct tracee *tracee = &debugger->tracee;
    int tid = tracee_live_thread(tracee);
    if (!tracee_is_of_our_cpu(tracee, error))
        return false;
    debugger->target =
        process_target_new(tracee->pid, tid, &kind, debugger, &debugger->options, error);
    if (!debugger->target)
        return false;
    struct remote_memory *memory = process_space_move_on(debugger->target->space, tid);
    memory->restore = restore;
    memory->context = debugger;
    libraries_update(debugger);
    return true;
}

void close_target(struct clew_debugger *debugger)
{
    step_end(debugger);
    breakpoints_leave_program(debugger);
    libraries_forget(debugger);
    clew_target_close(debugger->target);
    debugger->target = NULL;
    debugger->seen = NULL;
    debugger->sizes_hash = 0;
}

static void look_away(struct clew_debugger *debugger, int thread_id)
{
    target_forget(debugger->target);
    process_space_move_on(debugger->target->space, thread_id);
    debugger->seen = NULL;
}

void look_afresh(struct clew_debugger *debugger, int thread_id)
{
    look_away(debugger, thread_id);
    space_visit_again(debugger->target->space);
}

static struct target_thread *show(struct clew_target *target, struct traced_thread *thread,
                                  clew_thread shown)
{
    struct frame frame;
    thread_frame(thread, &frame);
    shown.id = thread->id;
    shown.was_stopped = true;
    shown.system_call = -1;
    return target_add_thread(target, shown, &frame);
}

struct target_thread *look_at(struct clew_debugger *debugger, struct traced_thread *thread)
{
    if (!debugger->seen || debugger->seen->public.id != thread->id) {
        look_away(debugger, thread->id);
        debugger->seen = show(debugger->target, thread, (clew_thread){0});
    }
    return debugger->seen;
}

static void show_with_name(struct clew_debugger *debugger, struct traced_thread *thread,
                           const clew_signal *signal)
{
    struct clew_target *target = debugger->target;
    if (debugger->tracee.may_have_made_calls) {
        const char *line = proc_read(target->pid, thread->id, "comm", &target->arena);
        size_t size = line && line[0] ? min_u64(strlen(line), sizeof thread->name) - 1 : 0;
        memcpy(thread->name, line ? line : "", size);
        thread->name[size] = '\0';
    }
    show(target, thread,
         (clew_thread){.name = arena_strdup(&target->arena, thread->name), .signal = signal});
}

static bool have_sizes_changed(struct clew_debugger *debugger, int thread_id)
{
    struct clew_target *target = debugger->target;
    const char *sizes = proc_read(target->pid, thread_id, "statm", &target->arena);
    /* Of "size resident shared text library data dirty", the first and the sixth. */
    uint64_t hash = 0;
    for (int i = 0; sizes && i < 6; i++) {
        uint64_t pages = parse_number(&sizes, 10);
        hash = i == 0 || i == 5 ? hash_word(hash, pages) : hash;
    }
    bool have_changed = hash != debugger->sizes_hash;
    debugger->sizes_hash = hash;
    return have_changed;
}

/*
 * To read them is the dearest part of a stop. The loader tells us of libraries, and other mappings
 * show in the process's sizes, but for a JIT's new code in the place of its old.
 */
static bool may_have_new_mappings(struct clew_debugger *debugger, int thread_id)
{
    const struct clew_space *space = debugger->target->space;
    return (debugger->tracee.may_have_made_calls && have_sizes_changed(debugger, thread_id)) ||
           space->jit_objects || space->visit.mapped > LARGEST_VISIT;
}

void look_at_all(struct clew_debugger *debugger, struct traced_thread *first,
                 const clew_signal *signal)
{
    struct tracee *tracee = &debugger->tracee;
    look_away(debugger, first->id);
    if (may_have_new_mappings(debugger, first->id))
        look_afresh(debugger, first->id);
    show_with_name(debugger, first, signal);
    struct traced_thread *thread;
    for (size_t i = 0; (thread = tracee_thread_at(tracee, i)); i++) {
        if (thread != first && thread->is_stopped)
            show_with_name(debugger, thread, NULL);
    }
    tracee->may_have_made_calls = false;
}

struct module_knowledge *knowledge_at(struct clew_debugger *debugger, uint64_t address,
                                      uint64_t *bias)
{
    struct region region = space_region_at(debugger->target->space, address);
    *bias = region.module ? region.bias : 0;
    return knowledge_of(debugger->target, region.module);
}

clew_frame *frame_at_depth(struct clew_debugger *debugger, const clew_thread *thread,
                           uint32_t depth)
{
    clew_frame *frame = clew_thread_frame(debugger->target, thread);
    if (!frame || !frame->activation->state.pc_is_exact)
        return frame;
    if (depth == UINT32_MAX) {
        uint64_t bias;
        struct module_knowledge *known = knowledge_at(debugger, clew_frame_pc(frame), &bias);
        struct nest nest = nest_at(known, clew_frame_pc(frame) - bias);
        depth = nest_entered_depth(&nest);
    }
    const struct spot *spot = frame->activation->spot;
    for (size_t left = spot ? spot->call_count : 0; frame && left > (size_t)depth + 1; left--)
        frame = frame_inlined_caller(frame);
    return frame;
}

clew_frame *clew_debugger_frame(clew_debugger *debugger, const clew_thread *thread)
{
    clew_frame *innermost =
        debugger->is_running ? NULL : clew_thread_frame(debugger->target, thread);
    if (!innermost || !innermost->activation->state.pc_is_exact)
        return innermost;
    uint64_t pc = clew_frame_pc(innermost);
    bool is_focus = thread->id == debugger->focus_tid && pc == debugger->focus_pc;
    uint64_t bias;
    struct module_knowledge *known = knowledge_at(debugger, pc, &bias);
    struct source_line line = statement_at(known, pc - bias).line;
    if (line.number)
        frame_set_line(innermost,
                       map_source_path(line.file, &debugger->options, &debugger->target->arena),
                       line.number);
    return frame_at_depth(debugger, thread, is_focus ? debugger->focus_depth : UINT32_MAX);
}
