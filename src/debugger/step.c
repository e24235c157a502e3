/* Starting a step, and moving its runner. */
#include "debugger/control/going.h"
#include "debugger/libraries.h"
#include "go/goroutines.h"
#include "query/query.h"
#include "value/frame.h"

/* More stack than longjmp uses itself, lazy binding included. */
#define DEEPEST_IN_JUMP (32 * KIB)

static const enum hook_kind exits[] = {HOOK_CATCH, HOOK_LONG_JUMP, HOOK_PANIC};

/* For a runner that is to run freely, and may never come to where it is expected. */
static void watch_exits(struct clew_debugger *debugger)
{
    for (size_t i = 0; !debugger->step.watches_exits && i < COUNT_OF(exits); i++)
        libraries_hook(debugger, exits[i], true);
    debugger->step.watches_exits = true;
}

void step_wait_for(struct clew_debugger *debugger, struct waypoint waypoint)
{
    struct step *step = &debugger->step;
    step->waypoint = waypoint;
    step->waypoint_hook.kind = HOOK_WAYPOINT;
    hook_set(&debugger->tracee, &step->waypoint_hook, waypoint.pc);
    watch_exits(debugger);
}

static void stop_waiting(struct clew_debugger *debugger)
{
    struct step *step = &debugger->step;
    hook_clear(&debugger->tracee, &step->waypoint_hook);
    hook_clear(&debugger->tracee, &step->interrupted_hook);
    loop_unfence(&step->loop, &debugger->tracee);
}

void step_end(struct clew_debugger *debugger)
{
    struct step *step = &debugger->step;
    stop_waiting(debugger);
    range_bodies_unhook(&step->bodies, &debugger->tracee);
    for (size_t i = 0; step->watches_exits && i < COUNT_OF(exits); i++)
        libraries_hook(debugger, exits[i], false);
    if (step->watches_exits)
        libraries_hook(debugger, HOOK_RECOVERY, false);
    *step = (struct step){0};
}

static struct step_frame step_frame_of(struct clew_debugger *debugger, clew_frame *frame)
{
    struct waypoint on_return = {0};
    waypoint_after(debugger, frame, &on_return);
    struct step_frame found = {on_return.height, clew_frame_function(frame),
                               clew_frame_function(frame)};
    while (found.function.tag && found.function.tag != DW_TAG_subprogram)
        found.function = clew_die_parent(found.function);
    return found;
}

static void plan_line(struct clew_debugger *debugger, clew_frame *frame)
{
    struct step *step = &debugger->step;
    const struct frame *state = &frame->activation->state;
    uint64_t bias;
    uint64_t address = lookup_address(state->pc, state->pc_is_exact);
    struct module_knowledge *known = knowledge_at(debugger, address, &bias);
    struct statement statement = statement_at(known, address - bias);
    struct nest nest = nest_at(known, address - bias);
    uint32_t depth = nest_depth_of(&nest, step->frame.call);
    step->line = nest_line(&nest, depth, statement.line);
    step->range = (struct range){statement.range.start + bias, statement.range.end + bias};

    /* A row of an inlined call can reach past its end, over instructions that have no line. */
    if (depth < nest.depth)
        step->range.end = min_u64(
            step->range.end, range_around(nest_call(&nest, depth + 1), nest.address).end + bias);

    if (step->kind != CLEW_STEP_INTO)
        range_bodies_hook(&step->bodies, debugger, frame);

    uint64_t entry;
    struct waypoint on_return;
    if (step->kind == CLEW_STEP_ONWARD && clew_die_address(nest_call(&nest, 0), &entry))
        step->range.start = min_u64(step->range.start, entry + bias);
    if (step->kind == CLEW_STEP_INTO && depth < nest.depth) {
        step->depth = depth + 1;
        step->phase = PHASE_DONE;
    } else if (!statement.line.number && waypoint_after(debugger, frame, &on_return)) {
        step_wait_for(debugger, on_return);
    }
}

static bool plan_out(struct clew_debugger *debugger, clew_frame *frame, clew_error *error)
{
    struct step *step = &debugger->step;
    struct waypoint on_return;
    if (step->frame.call.tag == DW_TAG_inlined_subroutine) {
        /* On to the caller's next statement, whatever its line. */
        step->frame = step_frame_of(debugger, clew_frame_caller(frame));
        if (frame->activation->callee)
            step_wait_for(debugger, waypoint_in(debugger, frame));
        return true;
    }
    if (!waypoint_after(debugger, frame, &on_return))
        return fail(error, CLEW_ERROR_ARGUMENT, "the outermost frame does not return");
    step->phase = PHASE_ARRIVAL;
    step->has_result = true;
    step_wait_for(debugger, on_return);
    return true;
}

bool step_plan(struct clew_debugger *debugger, const clew_thread *thread, clew_frame *frame,
               clew_step kind, clew_error *error)
{
    clew_frame *innermost = clew_debugger_frame(debugger, thread);
    if (!innermost || (unsigned)kind > CLEW_STEP_OUT)
        return fail(error, CLEW_ERROR_ARGUMENT, "that thread cannot make that step");
    frame = frame && kind == CLEW_STEP_OUT ? frame : innermost;
    struct waypoint here = waypoint_in(debugger, innermost);
    struct step *step = &debugger->step;
    *step = (struct step){
        .phase = kind <= CLEW_STEP_OVER_INSTRUCTION ? PHASE_ARRIVAL : PHASE_LINE,
        .kind = kind,
        .runner = here.runner,
        .depth = UINT32_MAX,
        .start = step_frame_of(debugger, frame),
        .began_in_runtime = is_in_runtime(debugger, here.pc),
    };
    step->frame = step->start;
    if (kind == CLEW_STEP_OUT && !plan_out(debugger, frame, error)) {
        step_end(debugger);
        return false;
    }
    if (kind != CLEW_STEP_OUT && step->phase == PHASE_LINE)
        plan_line(debugger, frame);
    /* A goroutine may be on no thread, or its thread may be busy in the runtime. */
    struct traced_thread *carrier = tracee_thread(&debugger->tracee, thread->id);
    if (carrier && carrier->is_stopped && thread_pc(carrier) == here.pc) {
        if (!carrier->event)
            carrier->counted_pc = here.pc;
    } else if (!step->waypoint_hook.patch) {
        step_wait_for(debugger, here);
    }
    return true;
}

static bool goes_by_instruction(const struct step *step, const struct traced_thread *thread)
{
    return step->phase != PHASE_NONE && thread->id == step->runner.thread_id &&
           (step->jump_height || (!step->interrupted_hook.patch && !step->waypoint_hook.patch));
}

static bool enters_calls(const struct step *step)
{
    return step->jump_height || step->kind == CLEW_STEP_INSTRUCTION ||
           (step->kind == CLEW_STEP_INTO && step->phase == PHASE_LINE);
}

/* The waypoint is for a return from the loop, and tells take_exit the height of its frame. */
static void run_through_loop(struct clew_debugger *debugger, struct traced_thread *thread)
{
    struct step *step = &debugger->step;
    struct position position = position_of(debugger, thread);
    position.here.pc = position.on_return.pc;
    if (position.here.pc &&
        loop_fence(&step->loop, &debugger->tracee, enters_calls(step), HOOK_WAYPOINT))
        step_wait_for(debugger, position.here);
    if (!step->waypoint_hook.patch)
        loop_unfence(&step->loop, &debugger->tracee);
}

bool step_wants_instruction(struct clew_debugger *debugger, struct traced_thread *thread)
{
    struct step *step = &debugger->step;
    struct tracee *tracee = &debugger->tracee;
    if (!goes_by_instruction(step, thread))
        return false;
    struct waypoint here = waypoint_of(debugger, thread);
    /* A signal waits for one instruction, or a fast timer would let none be made. */
    if (thread->signal.si_signo &&
        (thread->signal_patience < SIGNAL_PATIENCE || !signal_can_wait(tracee, thread))) {
        step->paused_jump_height = step->jump_height;
        step->jump_height = 0;
        step->interrupted = here;
        step->interrupted_hook.kind = HOOK_WAYPOINT;
        hook_set(tracee, &step->interrupted_hook, here.pc);
        watch_exits(debugger);
        thread->counted_pc = 0;
        return false;
    }
    step->instruction = instruction_at(tracee, here.pc);
    step->after_instruction = here;
    step->after_instruction.pc += step->instruction.size;
    bool is_in_loop = step->phase == PHASE_LINE && !step->jump_height &&
                      loop_meet(&step->loop, here.pc, step->instruction);
    if (is_call(step->instruction) && !enters_calls(step))
        step_wait_for(debugger, step->after_instruction);
    else if (is_in_loop && (step->instruction.kind == INSTRUCTION_PLAIN ||
                            step->instruction.kind == INSTRUCTION_BRANCH))
        run_through_loop(debugger, thread);
    return goes_by_instruction(step, thread);
}

bool step_takes_return(struct clew_debugger *debugger, struct traced_thread *thread)
{
    struct step *step = &debugger->step;
    if (!step->interrupted_hook.patch || !has_reached(debugger, thread, &step->interrupted))
        return false;
    hook_clear(&debugger->tracee, &step->interrupted_hook);
    step->runner.thread_id = thread->id;
    step->jump_height = step->paused_jump_height;
    return true;
}

/* The height that the runner is expected to come back to. */
static uint64_t awaited_height(const struct step *step)
{
    return step->waypoint_hook.patch ? step->waypoint.height : step->interrupted.height;
}

static void give_up_waiting(struct clew_debugger *debugger)
{
    struct step *step = &debugger->step;
    stop_waiting(debugger);
    step->phase = step->phase == PHASE_ARRIVAL ? PHASE_ARRIVAL : PHASE_LINE;
    step->has_result = false;
}

/* An exception, a panic or a jump may leave the frames that the runner is expected in. */
static void take_exit(struct clew_debugger *debugger, struct traced_thread *thread,
                      enum hook_kind kind)
{
    struct step *step = &debugger->step;
    struct position position = position_of(debugger, thread);
    if (!runners_are_same(step->runner, position.here.runner))
        return;
    if (kind == HOOK_PANIC) {
        libraries_hook(debugger, HOOK_RECOVERY, true);
    } else if (kind == HOOK_LONG_JUMP) {
        step->jump_height = position.here.height;
        step->runner.thread_id = thread->id;
    } else if (position.on_return.height >= awaited_height(step)) {
        give_up_waiting(debugger);
        step_wait_for(debugger, position.on_return);
    }
}

/* It lands higher on the stack; or far lower, if it starts on a handler's own stack. */
static void follow_jump(struct clew_debugger *debugger, struct traced_thread *thread)
{
    struct step *step = &debugger->step;
    uint64_t height = waypoint_of(debugger, thread).height;
    if (step->instruction.kind != INSTRUCTION_INDIRECT_JUMP ||
        step->jump_height - height < DEEPEST_IN_JUMP)
        return;
    step->jump_height = 0;
    if (height >= awaited_height(step)) {
        give_up_waiting(debugger);
        step_judge(debugger, thread, false);
    }
}

static bool is_awaited(struct clew_debugger *debugger, struct traced_thread *thread)
{
    const struct step *step = &debugger->step;
    if (!loop_has_exit_at(&step->loop, thread_pc(thread)))
        return has_reached(debugger, thread, &step->waypoint);
    struct position position = position_of(debugger, thread);
    return runners_are_same(step->runner, position.here.runner) &&
           position.on_return.height >= step->frame.height;
}

/* Then it is in the same frame too, which spares us unwinding it. */
static bool has_stayed_in_range(const struct step *step, struct traced_thread *thread)
{
    enum instruction_kind kind = step->instruction.kind;
    return step->phase == PHASE_LINE &&
           (kind == INSTRUCTION_PLAIN || kind == INSTRUCTION_ADDRESS) &&
           range_holds(step->range, step->after_instruction.pc - step->instruction.size) &&
           range_holds(step->range, thread_pc(thread));
}

/* From here on the step is about this frame, which is a loop's body or its owner. */
static void move_to_loop_frame(struct clew_debugger *debugger, clew_frame *frame)
{
    struct step *step = &debugger->step;
    step->frame = step_frame_of(debugger, frame);
    step->frame.call = step->frame.function;
    step->range = (struct range){0};
    step->loop.met_count = 0;
}

/* A loop's body returns to the iterator, which runs on to the next round or the loop's end. */
static void judge(struct clew_debugger *debugger, struct traced_thread *thread, bool has_called)
{
    struct step *step = &debugger->step;
    bool has_left_body = step->bodies.count && step->frame.height < step->bodies.owner_height &&
                         position_of(debugger, thread).on_return.height > step->frame.height;
    clew_frame *frame = has_left_body ? range_loop_frame(&step->bodies, debugger, thread) : NULL;
    if (frame) {
        move_to_loop_frame(debugger, frame);
        step->line = (struct source_line){0};
    }
    if (frame && frame->activation->callee)
        step_wait_for(debugger, waypoint_in(debugger, frame));
    else
        step_judge(debugger, thread, has_called);
}

/* The runner has come to where it was expected, or into a body of its function's loops. */
static bool has_come_back(struct clew_debugger *debugger, struct traced_thread *thread)
{
    if (is_awaited(debugger, thread))
        return true;
    clew_frame *body = range_body_entered(&debugger->step.bodies, debugger, thread);
    if (body)
        move_to_loop_frame(debugger, body);
    return body != NULL;
}

void step_take_arrival(struct clew_debugger *debugger, struct traced_thread *thread,
                       bool has_stepped)
{
    struct step *step = &debugger->step;
    if (step->phase == PHASE_NONE)
        return;
    /* An instruction may be left from a step that another thread's stop has ended. */
    if (has_stepped && step->after_instruction.pc && goes_by_instruction(step, thread)) {
        if (step->jump_height)
            follow_jump(debugger, thread);
        else if (!has_stayed_in_range(step, thread))
            judge(debugger, thread, is_call(step->instruction));
    } else if (step->waypoint_hook.patch && has_come_back(debugger, thread)) {
        stop_waiting(debugger);
        step->runner.thread_id = thread->id;
        judge(debugger, thread, false);
    }
    if (step->jump_height || (!step->waypoint_hook.patch && !step->interrupted_hook.patch))
        return;
    const struct hook *hook = hooks_at(&debugger->tracee, thread_pc(thread));
    while (hook && hook->kind < HOOK_CATCH)
        hook = hook->next;
    if (hook)
        take_exit(debugger, thread, (enum hook_kind)hook->kind);
}

void step_describe(struct clew_debugger *debugger, clew_stop *stop)
{
    const struct step *step = &debugger->step;
    clew_frame *frame = clew_debugger_frame(debugger, stop->thread);
    if (!frame)
        return;
    struct step_frame now = step_frame_of(debugger, frame);
    stop->has_changed_frame =
        now.height != step->start.height || !dies_are_same(now.call, step->start.call);
    if (step->has_result && step->phase == PHASE_DONE)
        stop->returned = clew_frame_returned(frame, step->start.function);
}
