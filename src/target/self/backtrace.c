/*
 * A walk for pcs alone. It applies the same cached rules as any other walk, but tracks only the
 * stack and frame pointers, and follows the last walk's trail. All else is left to frame_step.
 */
#include "target/self/memory.h"
#include "target/self/trail.h"

/* A trail that leaves more frames than this to be walked beyond its end is laid anew. */
#define MOST_FRAMES_PAST_TRAIL 4

struct position {
    uint64_t pc; /* a return address */
    uint64_t sp;
    uint64_t fp;
};

struct trace {
    void **next;
    void **end;
    struct trail *trail; /* or NULL */
    size_t fresh_count;  /* of the last run of simple frames */
    void **past_trail;   /* where the first pc beyond the trail goes, once it has been followed */
    struct self_space self;
};

enum outcome {
    NEEDS_FULL_STEP,
    MET_TRAIL,
    REACHED_OUTERMOST,
};

static NEVER_INLINE bool witness_holds(struct self_space *self, uint64_t pc, struct rule_core core)
{
    struct rule rule;
    return rule_cache_get(&self_rules, pc, &rule, sizeof rule) && rule.witness.address &&
           memcmp(&rule.core, &core, sizeof core) == 0 &&
           self_is_unchanged(&self->space, rule.witness, pc);
}

static ALWAYS_INLINE bool find_core(struct trace *trace, struct trail *trail, uint64_t pc,
                                    struct rule_core *core)
{
    struct near_rule *near = trail ? trail_near_rule(trail, pc) : NULL;
    if (near && LIKELY(near->pc == pc)) {
        *core = near->core;
        return true;
    }
    if (!pc_is_cacheable(pc) || !rule_cache_get(&self_rules, pc, core, sizeof *core))
        return false;
    if (UNLIKELY(core->flags & RULE_HAS_WITNESS))
        return witness_holds(&trace->self, pc, *core);
    if (near)
        *near = (struct near_rule){pc, *core};
    return true;
}

/* Drops the trail's steps that the walk has passed, and the one that it is at, if any. */
static ALWAYS_INLINE bool meets(struct trail *trail, struct position at)
{
    while (trail->count && trail->steps[trail->count - 1].sp <= at.sp) {
        const struct step *step = &trail->steps[--trail->count];
        if (!((step->sp ^ at.sp) | (step->pc ^ at.pc) | (step->fp ^ at.fp)))
            return true;
    }
    return false;
}

/* Stores callers for as long as they are simple. `trail` is NULL if it is not to be sought. */
static ALWAYS_INLINE enum outcome take_simple_steps(struct trace *trace, struct position *at,
                                                    uint64_t stack_end, struct trail *trail)
{
    const uint64_t mask = HOST_SIGNS_RETURN_ADDRESSES ? trace->self.space.address_mask : UINT64_MAX;
    size_t count = 0;
    for (struct rule_core core; find_core(trace, trail, at->pc, &core);) {
        if (UNLIKELY(!(core.flags & RULE_IS_BLOCK)))
            return core.flags & RULE_OUTERMOST ? REACHED_OUTERMOST : NEEDS_FULL_STEP;
        uint64_t base = core.flags & RULE_FROM_FRAME_POINTER ? at->fp : at->sp;
        struct frame_places places = rule_places(core, base, sizeof(uint64_t));
        if (UNLIKELY(base < at->sp || base > stack_end || places.cfa > stack_end ||
                     trace->next == trace->end))
            break;
        uint64_t pc = read_in_place(places.return_address) & mask;
        uint64_t saved_fp = read_in_place(places.frame_pointer);
        if (UNLIKELY(!pc))
            break;
        uint64_t witnessed_pc = core.flags & RULE_HAS_WITNESS ? at->pc : 0;
        *at = (struct position){pc, places.cfa, core.frame_pointer ? saved_fp : at->fp};
        *trace->next++ = (void *)pc;
        if (!trail)
            continue;
        count %= TRAIL_STEPS;
        *(trail_first_fresh(trail) - count) = (struct step){
            pc, places.return_address, at->fp, places.frame_pointer, at->sp, witnessed_pc};
        trace->fresh_count = ++count;
        if (meets(trail, *at))
            return MET_TRAIL;
    }
    return NEEDS_FULL_STEP;
}

static ALWAYS_INLINE void follow_trail(struct trace *trace, struct position *at)
{
    struct trail *trail = trace->trail;
    if (UNLIKELY(trail->guard_count) && !trail_guards_hold(trail, &trace->self.space))
        trail->count = 0;
    size_t count = min_u64(trail->count, (size_t)(trace->end - trace->next));
    const struct step *step = trail->steps + trail->count;
    void **next = trace->next;
    for (size_t i = 0; i < count; i++)
        next[i] = (void *)(--step)->pc;
    if (count)
        *at = (struct position){step->pc, step->sp, step->fp};
    trace->past_trail = trace->next = next + count;
    trail_extend(trail, trace->fresh_count, &trace->self.space);
}

/* The range can be read, and holds the stack pointer. True at the outermost frame. */
static HOT bool run_simple_frames(struct trace *trace, struct position *position,
                                  uint64_t stack_start, uint64_t stack_end)
{
    struct position at = *position;
    enum outcome outcome = MET_TRAIL;
    if (stack_end == trace->self.space.in_place.end && !trace->past_trail) {
        if (!trace->trail)
            trace->trail = trail_take(stack_start, stack_end, trace->self.space.address_mask);
        if (trace->trail) {
            outcome = take_simple_steps(trace, &at, stack_end, trace->trail);
            if (outcome == MET_TRAIL)
                follow_trail(trace, &at);
        }
    }
    if (outcome == MET_TRAIL)
        outcome = take_simple_steps(trace, &at, stack_end, NULL);
    *position = at;
    return outcome == REACHED_OUTERMOST;
}

static void move_frame(struct frame *frame, struct position at)
{
    frame->pc = at.pc;
    frame->found_by = CLEW_FOUND_BY_CFI;
    frame->registers.known = frame->registers.saved = 0;
    register_set(&frame->registers, HOST_ARCH->stack_pointer, at.sp);
    register_set(&frame->registers, HOST_ARCH->frame_pointer, at.fp);
}

static bool try_simple_frames(struct trace *trace, struct frame *frame)
{
    struct self_space *self = &trace->self;
    uint64_t sp = frame_sp(HOST_ARCH, frame);
    struct position at = {frame->pc, sp, 0};
    if (frame->pc_is_exact || frame->sp_is_guessed ||
        register_get(&self->space, &frame->registers, HOST_ARCH->frame_pointer, &at.fp))
        return false;
    struct range stack =
        range_holds(self->space.in_place, sp) ? self->space.in_place : self->probed;
    if (range_holds(stack, sp) && run_simple_frames(trace, &at, stack.start, stack.end))
        return true;
    if (at.sp != sp)
        move_frame(frame, at);
    return false;
}

static clew_end walk(struct trace *trace, struct frame *frame, bool tracks_all_registers)
{
    do {
        clew_end end = frame_step(&trace->self.space, frame, MAY_GUESS);
        if (end)
            return end;
        if (trace->next == trace->end)
            return CLEW_END_TOO_DEEP;
        *trace->next++ = (void *)frame->pc;
    } while (tracks_all_registers || !try_simple_frames(trace, frame));
    return CLEW_END_OUTERMOST;
}

static ALWAYS_INLINE void begin(struct trace *trace, uint64_t pc, void **pcs, int capacity)
{
    pcs[0] = (void *)pc;
    trace->next = pcs + 1;
    trace->end = pcs + capacity;
    trace->trail = NULL;
    trace->fresh_count = 0;
    trace->past_trail = NULL;
}

/* Leaves the trail as the next walk will want it. Returns how many pcs there are. */
static ALWAYS_INLINE int finish(struct trace *trace, void **pcs)
{
    struct trail *trail = trace->trail;
    if (trail) {
        if (!trace->past_trail || trace->next - trace->past_trail > MOST_FRAMES_PAST_TRAIL)
            trail->count = 0;
        if (!trace->past_trail)
            trail_extend(trail, trace->fresh_count, &trace->self.space);
        trail_give_back(trail);
    }
    return (int)(trace->next - pcs);
}

/* For the rare stack with a frame that is found through a register which the quick walk dropped. */
static clew_end walk_again(struct trace *trace, struct frame *first, void **pcs)
{
    trace->next = pcs + 1;
    return walk(trace, first, true);
}

static NEVER_INLINE void walk_on(struct trace *trace, struct position at, uint64_t first_sp,
                                 void **pcs)
{
    struct frame frame = {0};
    move_frame(&frame, at);
    if (walk(trace, &frame, false) != CLEW_END_UNKNOWN_REGISTER)
        return;
    self_capture(&frame);
    while (frame_sp(HOST_ARCH, &frame) != first_sp) {
        if (frame_step(&trace->self.space, &frame, NEVER_GUESS))
            return;
    }
    walk_again(trace, &frame, pcs);
}

HOT NEVER_INLINE int clew_backtrace(void **pcs, int capacity)
{
    if (capacity <= 0)
        return 0;
    const uint64_t sp = (uintptr_t)HOST_CALLERS_SP();
    struct position at = {(uintptr_t)__builtin_return_address(0), sp,
                          read_in_place((uintptr_t)__builtin_frame_address(0))};
    struct trace trace;
    struct range stack = self_stack_around(sp);
    self_space_init_over(&trace.self, stack.start, stack.end);
    begin(&trace, at.pc, pcs, capacity);
    if (!(stack.end && run_simple_frames(&trace, &at, stack.start, stack.end)) &&
        trace.next < trace.end)
        walk_on(&trace, at, sp, pcs);
    return finish(&trace, pcs);
}

int clew_backtrace_context(const void *ucontext, void **pcs, int capacity, clew_end *end)
{
    clew_end unwanted;
    end = end ? end : &unwanted;
    *end = CLEW_END_TOO_DEEP;
    if (capacity <= 0)
        return 0;
    struct frame frame;
    struct trace trace;
    self_frame_of_context(&frame, ucontext);
    self_space_init(&trace.self, frame_sp(HOST_ARCH, &frame));
    begin(&trace, frame.pc, pcs, capacity);
    *end = walk(&trace, &frame, false);
    if (*end == CLEW_END_UNKNOWN_REGISTER) {
        self_frame_of_context(&frame, ucontext);
        *end = walk_again(&trace, &frame, pcs);
    }
    return finish(&trace, pcs);
}
