/* Throwing, forced unwinding and _Unwind_Backtrace: walks that show each frame to a routine. */
#include <stdlib.h>

#include "dropin/eh/context.h"
#include "target/self/procedure.h"
#include "unwind/row.h"
#include "unwind/step.h"

struct walk {
    struct self_space self;
    struct frame frame;
    uint64_t shadow_sp; /* in that frame; 0 without a shadow stack */
    struct frame_description description;
    clew_procedure procedure;
    struct unwind_context context;
};

/* Which frames `examine` finds the procedure of. */
enum interest {
    WITH_PERSONALITY,
    EVERY_FRAME,
};

static NEVER_INLINE clew_end examine_tables(struct walk *walk, enum interest interest)
{
    struct frame_description *description = &walk->description;
    uint64_t address = lookup_address(walk->frame.pc, walk->frame.pc_is_exact);
    self_procedure_expect(address);
    if (!frame_describe(&walk->self.space, &walk->frame, description))
        return CLEW_END_BAD_UNWIND_INFO;
    if (description->kind != CODE_WITH_FDE)
        return description->has_rule ? CLEW_END_NONE : CLEW_END_NO_UNWIND_INFO;
    if (interest == WITH_PERSONALITY && !description->info.fde.cie.personality)
        return CLEW_END_NONE;
    return self_procedure_from(&description->info, address, &walk->procedure)
               ? CLEW_END_NONE
               : CLEW_END_BAD_UNWIND_INFO;
}

/* Learns how to leave the frame, and who must be asked first. It never guesses. */
static ALWAYS_INLINE clew_end examine(struct walk *walk, enum interest interest)
{
    const struct frame *frame = &walk->frame;
    struct rule *rule = &walk->description.rule;
    walk->procedure.start = walk->procedure.lsda = walk->procedure.personality = 0;
    if (UNLIKELY(!frame_cached_rule(&walk->self.space, frame, rule)))
        return examine_tables(walk, interest);
    walk->description.has_rule = true;
    if (interest == WITH_PERSONALITY && !(rule->core.flags & RULE_HAS_PERSONALITY))
        return CLEW_END_NONE;
    return self_procedure_at(&walk->self, lookup_address(frame->pc, frame->pc_is_exact),
                             &walk->procedure)
               ? CLEW_END_NONE
               : CLEW_END_BAD_UNWIND_INFO;
}

/* Leaves the frame that was examined. A signal's token takes the place of a return address. */
static ALWAYS_INLINE clew_end leave(struct walk *walk)
{
    const struct frame_description *description = &walk->description;
    walk->shadow_sp += walk->shadow_sp ? sizeof(uint64_t) : 0;
    return LIKELY(description->has_rule)
               ? rule_apply(&description->rule, &walk->self.space, &walk->frame)
               : row_apply(&description->row, &description->info, &walk->self.space, &walk->frame);
}

static bool is_end_of_stack(clew_end end)
{
    return end == CLEW_END_OUTERMOST || end == CLEW_END_NO_UNWIND_INFO ||
           end == CLEW_END_NULL_RETURN_ADDRESS;
}

/* Starts at the caller of the function that this is written in. */
static ALWAYS_INLINE clew_end begin(struct walk *walk)
{
    self_capture(&walk->frame);
    walk->shadow_sp = host_shadow_sp();
    walk->shadow_sp += walk->shadow_sp ? sizeof(uint64_t) : 0;
    return frame_step(&walk->self.space, &walk->frame, NEVER_GUESS);
}

/* The program is about to run on these frames again, so nothing is gained by probing them. */
static ALWAYS_INLINE clew_end begin_trusting(struct walk *walk)
{
    self_space_init_over(&walk->self, 0, UINT64_MAX);
    return begin(walk);
}

static struct unwind_context *context_of(struct walk *walk)
{
    context_from_frame(&walk->context, &walk->frame, &walk->procedure);
    return &walk->context;
}

/* As libgcc does, it shows a frame that has no tables, or else one past the outermost with no pc.
 */
static struct unwind_context *last_context(struct walk *walk, clew_end end)
{
    if (end != CLEW_END_NO_UNWIND_INFO) {
        walk->frame.pc = 0;
        walk->frame.pc_is_exact = false;
        walk->procedure = (clew_procedure){0};
    }
    return context_of(walk);
}

static ALWAYS_INLINE uint64_t identity(const struct walk *walk)
{
    return frame_identity(frame_sp(HOST_ARCH, &walk->frame), walk->frame.pc_is_exact);
}

/* Does not return if the personality routine has a landing pad to run. */
static ALWAYS_INLINE enum unwind_reason ask_personality(struct walk *walk, int actions,
                                                        struct unwind_exception *exception)
{
    personality_routine *personality = (personality_routine *)walk->procedure.personality;
    if (!personality)
        return _URC_CONTINUE_UNWIND;
    enum unwind_reason reason = personality(UNWIND_ABI_VERSION, actions, exception->exception_class,
                                            exception, context_of(walk));
    const struct frame_description *description = &walk->description;
    if (reason == _URC_INSTALL_CONTEXT && (actions & _UA_CLEANUP_PHASE))
        context_install(&walk->context,
                        description->has_rule ? description->rule.arguments_size
                                              : description->row.arguments_size,
                        walk->shadow_sp);
    return reason;
}

static enum unwind_reason search(struct walk *walk, struct unwind_exception *exception)
{
    clew_end end = CLEW_END_NONE;
    for (; !end && !(end = examine(walk, WITH_PERSONALITY)); end = leave(walk)) {
        enum unwind_reason reason = ask_personality(walk, _UA_SEARCH_PHASE, exception);
        if (reason != _URC_CONTINUE_UNWIND)
            return reason == _URC_HANDLER_FOUND ? reason : _URC_FATAL_PHASE1_ERROR;
    }
    return is_end_of_stack(end) ? _URC_END_OF_STACK : _URC_FATAL_PHASE1_ERROR;
}

/* Runs the next landing pad, and returns only if something is wrong. */
static enum unwind_reason clean_up(struct walk *walk, struct unwind_exception *exception)
{
    while (!examine(walk, WITH_PERSONALITY)) {
        bool is_handler = identity(walk) == exception->target;
        int actions = _UA_CLEANUP_PHASE | (is_handler ? _UA_HANDLER_FRAME : 0);
        if (ask_personality(walk, actions, exception) != _URC_CONTINUE_UNWIND || is_handler ||
            leave(walk))
            break;
    }
    return _URC_FATAL_PHASE2_ERROR;
}

static bool may_go_on(struct unwind_exception *exception, int actions,
                      struct unwind_context *context)
{
    return exception->stop(UNWIND_ABI_VERSION, actions, exception->exception_class, exception,
                           context, (void *)exception->target) == _URC_NO_REASON;
}

static enum unwind_reason force(struct walk *walk, struct unwind_exception *exception)
{
    const int actions = _UA_CLEANUP_PHASE | _UA_FORCE_UNWIND;
    clew_end end = CLEW_END_NONE;
    for (; !end && !(end = examine(walk, EVERY_FRAME)); end = leave(walk)) {
        if (!may_go_on(exception, actions, context_of(walk)) ||
            ask_personality(walk, actions, exception) != _URC_CONTINUE_UNWIND)
            return _URC_FATAL_PHASE2_ERROR;
    }
    /* Told so, glibc jumps over frames that have no tables. */
    if (!is_end_of_stack(end) ||
        !may_go_on(exception, actions | _UA_END_OF_STACK, last_context(walk, end)))
        return _URC_FATAL_PHASE2_ERROR;
    return _URC_END_OF_STACK;
}

static enum unwind_reason raise_from(struct walk *walk, struct unwind_exception *exception)
{
    const struct frame first = walk->frame;
    const uint64_t shadow_sp = walk->shadow_sp;
    enum unwind_reason reason = search(walk, exception);
    if (reason != _URC_HANDLER_FOUND)
        return reason;
    exception->stop = NULL;
    exception->target = identity(walk);
    walk->frame = first;
    walk->shadow_sp = shadow_sp;
    return clean_up(walk, exception);
}

enum unwind_reason _Unwind_RaiseException(struct unwind_exception *exception)
{
    struct walk walk;
    return begin_trusting(&walk) ? _URC_FATAL_PHASE1_ERROR : raise_from(&walk, exception);
}

enum unwind_reason _Unwind_ForcedUnwind(struct unwind_exception *exception, stop_routine *stop,
                                        void *argument)
{
    exception->stop = stop;
    exception->target = (uintptr_t)argument;
    struct walk walk;
    return begin_trusting(&walk) ? _URC_FATAL_PHASE2_ERROR : force(&walk, exception);
}

void _Unwind_Resume(struct unwind_exception *exception)
{
    struct walk walk;
    if (!begin_trusting(&walk))
        (exception->stop ? force : clean_up)(&walk, exception);
    abort(); /* a landing pad has no code after this call */
}

enum unwind_reason _Unwind_Resume_or_Rethrow(struct unwind_exception *exception)
{
    struct walk walk;
    if (begin_trusting(&walk))
        return _URC_FATAL_PHASE1_ERROR;
    return exception->stop ? force(&walk, exception) : raise_from(&walk, exception);
}

void _Unwind_DeleteException(struct unwind_exception *exception)
{
    if (exception->cleanup)
        exception->cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}

enum unwind_reason _Unwind_Backtrace(trace_routine *trace, void *argument)
{
    struct walk walk;
    self_space_init(&walk.self, (uintptr_t)__builtin_frame_address(0));
    clew_end end = begin(&walk);
    for (; !end && !(end = examine(&walk, EVERY_FRAME)); end = leave(&walk)) {
        if (trace(context_of(&walk), argument) != _URC_NO_REASON)
            return _URC_FATAL_PHASE1_ERROR;
    }
    if (!is_end_of_stack(end) || trace(last_context(&walk, end), argument) != _URC_NO_REASON)
        return _URC_FATAL_PHASE1_ERROR;
    return _URC_END_OF_STACK;
}
