/*
 * A walk for pcs alone. It applies the same cached rules as any other walk, but tracks only the
 * stack and frame pointers, and reads the stack directly. All else is left to frame_step.
 */
#include "target/self.h"

struct trace {
    struct self_space self;
    struct frame frame;
    void **next;
    void **end;
};

static NEVER_INLINE bool witness_holds(struct self_space *self, uint64_t key, struct rule_core core)
{
    struct rule rule;
    return rule_cache_get(*self->space.cache, key, &rule, sizeof rule) &&
           memcmp(&rule.core, &core, sizeof core) == 0 && self_is_unchanged(self, rule.witness);
}

/* Stores callers for as long as they are simple. True if it reached the outermost frame. */
__attribute__((no_sanitize("address", "thread"))) static ALWAYS_INLINE bool
run_simple_frames(struct trace *trace, uint64_t fp)
{
    const struct arch *arch = HOST_ARCH;
    const struct rule_cache cache = {self_cached_rules, SELF_CACHE_ENTRIES};
    const uint64_t mask = HOST_SIGNS_RETURN_ADDRESSES ? trace->self.space.address_mask : UINT64_MAX;
    uint64_t pc = trace->frame.pc;
    uint64_t sp = frame_sp(arch, &trace->frame);
    struct range readable =
        range_holds(trace->self.stack, sp) ? trace->self.stack : trace->self.probed;
    if (!range_holds(readable, sp))
        return false;
    const uint64_t last_word = readable.end - sizeof(uint64_t);

    void **next = trace->next;
    for (struct rule_core core;
         next < trace->end && rule_cache_get(cache, pc, &core, sizeof core);) {
        if (UNLIKELY(core.flags > RULE_FROM_FRAME_POINTER)) {
            if ((core.flags & RULE_SIGNAL_FRAME) ||
                ((core.flags & RULE_HAS_WITNESS) && !witness_holds(&trace->self, pc, core)))
                break;
            if (core.flags & RULE_OUTERMOST) {
                trace->next = next;
                return true;
            }
        }
        struct frame_places places =
            rule_places(core, core.flags & RULE_FROM_FRAME_POINTER ? fp : sp, sizeof(uint64_t));
        if (UNLIKELY(places.return_address < sp || places.return_address > last_word ||
                     places.frame_pointer < sp || places.frame_pointer > last_word))
            break;
        uint64_t return_address = *(const unaligned_u64 *)places.return_address & mask;
        uint64_t saved_fp = *(const unaligned_u64 *)places.frame_pointer;
        if (UNLIKELY(!pc_is_cacheable(return_address)))
            break;
        pc = return_address;
        fp = core.frame_pointer ? saved_fp : fp;
        sp = places.cfa;
        *next++ = (void *)pc;
    }
    if (next != trace->next) {
        struct registers *registers = &trace->frame.registers;
        trace->next = next;
        trace->frame.pc = pc;
        registers->known = 0;
        register_set(registers, arch->stack_pointer, sp);
        register_set(registers, arch->frame_pointer, fp);
    }
    return false;
}

static bool is_simple(struct trace *trace, uint64_t *fp)
{
    const struct frame *frame = &trace->frame;
    return !frame->pc_is_exact && !frame->sp_is_guessed && pc_is_cacheable(frame->pc) &&
           !register_get(&trace->self.space, &frame->registers, HOST_ARCH->frame_pointer, fp);
}

__attribute__((no_sanitize("address", "thread"))) static clew_end walk(struct trace *trace,
                                                                       bool tracks_all_registers)
{
    for (;;) {
        uint64_t fp;
        if (!tracks_all_registers && is_simple(trace, &fp) && run_simple_frames(trace, fp))
            return CLEW_END_OUTERMOST;
        if (trace->next == trace->end)
            return CLEW_END_TOO_DEEP;
        clew_end end = frame_step(&trace->self.space, &trace->frame, MAY_GUESS);
        if (end)
            return end;
        *trace->next++ = (void *)trace->frame.pc;
    }
}

NEVER_INLINE int clew_backtrace(void **pcs, int capacity)
{
    if (capacity <= 0)
        return 0;
    struct trace trace;
    /* A rare frame is found through a register that the quick walk dropped: then walk again. */
    for (int pass = 0; pass < 2; pass++) {
        self_capture(&trace.frame);
        self_space_init(&trace.self, frame_sp(HOST_ARCH, &trace.frame));
        trace.next = pcs;
        trace.end = pcs + capacity;
        if (walk(&trace, pass == 1) != CLEW_END_UNKNOWN_REGISTER)
            break;
    }
    return (int)(trace.next - pcs);
}

int clew_backtrace_context(const void *ucontext, void **pcs, int capacity, clew_end *end)
{
    struct trace trace;
    trace.next = pcs;
    clew_end reason = CLEW_END_TOO_DEEP;
    for (int pass = 0; capacity > 0 && pass < 2; pass++) {
        self_frame_of_context(&trace.frame, ucontext);
        self_space_init(&trace.self, frame_sp(HOST_ARCH, &trace.frame));
        pcs[0] = (void *)trace.frame.pc;
        trace.next = pcs + 1;
        trace.end = pcs + capacity;
        reason = walk(&trace, pass == 1);
        if (reason != CLEW_END_UNKNOWN_REGISTER)
            break;
    }
    if (end)
        *end = reason;
    return (int)(trace.next - pcs);
}
