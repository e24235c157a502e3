#include "debugger/watchpoints.h"

#include "debugger/breakpoints.h"
#include "debugger/control/events.h"
#include "debugger/watch_scopes.h"
#include "value/value.h"

static size_t size_of(const struct watch *watch)
{
    return watch->bytes.end - watch->bytes.start;
}

static void read_now(struct clew_debugger *debugger, struct watch *watch)
{
    memcpy(watch->before, watch->now, sizeof watch->now);
    file_read_at(debugger->tracee.memory, watch->now, size_of(watch), watch->bytes.start);
}

static void stop_threads(struct tracee *tracee)
{
    sigset_t mask = listening_begin();
    tracee_stop_all(tracee);
    listening_end(tracee, &mask);
}

bool watch_arm(struct clew_debugger *debugger, struct watch *watch, clew_error *error)
{
    if (watch->registers || !size_of(watch))
        return true;
    stop_threads(&debugger->tracee);
    read_now(debugger, watch);
    bool sees_reads = watch->breakpoint->public.watch_kind != CLEW_WATCH_CHANGE;
    watch->registers = tracee_watch(&debugger->tracee, watch->bytes, sees_reads);
    return watch->registers ||
           fail_with(error,
                     (clew_error){.status = CLEW_ERROR_UNSUPPORTED,
                                  .what = "the CPU has no debug register left for it",
                                  .remedy = "there are four at most, each for 8 aligned bytes"});
}

void watch_disarm(struct clew_debugger *debugger, struct watch *watch)
{
    if (!watch->registers)
        return;
    stop_threads(&debugger->tracee);
    tracee_unwatch(&debugger->tracee, watch->registers);
    watch->registers = 0;
}

void watch_free(struct clew_debugger *debugger, struct watch *watch)
{
    hook_clear(&debugger->tracee, &watch->scope);
}

bool watch_leave_program(struct clew_debugger *debugger, struct watch *watch)
{
    watch_disarm(debugger, watch);
    watch_free(debugger, watch);
    watch->bytes = (struct range){0};
    return watch->is_global;
}

static bool module_holds(const clew_loaded_module *loaded, uint64_t address)
{
    return object_section_at(&loaded->module->program->object, address - loaded->bias) != NULL;
}

static bool is_in_a_module(struct clew_target *target, uint64_t address)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(target, &count);
    for (size_t i = 0; i < count; i++) {
        if (module_holds(&modules[i], address))
            return true;
    }
    return false;
}

void watches_leave_module(struct clew_debugger *debugger, const clew_loaded_module *module)
{
    struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(debugger, i)); i++) {
        struct watch *watch = breakpoint->watch;
        if (watch && size_of(watch) && module_holds(module, watch->bytes.start))
            breakpoint->is_spent |= !watch_leave_program(debugger, watch);
    }
}

static bool locate(struct watch *watch, const clew_context *context, clew_error *error)
{
    clew_expression_error problem;
    clew_value *value = clew_evaluate(context, watch->breakpoint->public.watched, &problem);
    if (!value)
        return fail_with(error, problem.cause);
    value = value_referent(value);
    if (!value || value->pieces)
        return fail(error, CLEW_ERROR_UNSUPPORTED, "only a value that is in memory can be watched");
    uint64_t start = value->address + value->bit_offset / 8;
    uint64_t size = value->bit_size ? (value->bit_offset % 8 + value->bit_size + 7) / 8
                                    : clew_value_size(value);
    if (size == 0 || size > LARGEST_WATCHED)
        return fail(error, CLEW_ERROR_UNSUPPORTED,
                    "the CPU can watch 1 to 32 bytes; name a part of it");
    watch->bytes = (struct range){start, start + size};
    watch->bit_offset = value->bit_offset % 8;
    watch->bit_size = value->bit_size;
    watch->type = type_keep(value->target, value->type);
    return watch->type || fail_no_memory(error);
}

/* Without a frame it means the same, as a global or a plain address does. */
static bool needs_no_frame(const struct watch *watch, clew_context context)
{
    struct watch again = *watch;
    context.frame = NULL;
    return locate(&again, &context, NULL) && again.bytes.start == watch->bytes.start;
}

static void find_scope(struct clew_debugger *debugger, struct watch *watch,
                       const clew_context *context)
{
    if (needs_no_frame(watch, *context))
        watch->is_global = is_in_a_module(debugger->target, watch->bytes.start) &&
                           needs_no_frame(watch, (clew_context){.target = debugger->target});
    else
        watch_set_scope(debugger, watch, context->frame);
}

const clew_breakpoint *clew_debugger_watch(clew_debugger *debugger, clew_frame *frame,
                                           const char *expression, clew_watch_kind kind,
                                           const clew_trigger *trigger, clew_error *error)
{
    struct breakpoint *breakpoint =
        check_stopped(debugger, error) ? breakpoint_new(trigger, error) : NULL;
    if (!breakpoint)
        return NULL;
    breakpoint->public.watched = arena_strdup(&breakpoint->arena, expression);
    breakpoint->public.watch_kind = kind;
    struct watch *watch = breakpoint->watch = ARENA_NEW(&breakpoint->arena, struct watch);
    if (breakpoint->arena.exhausted)
        return breakpoint_add(debugger, breakpoint, error);
    watch->breakpoint = breakpoint;
    clew_context context = {.frame = frame,
                            .target = debugger->target,
                            .flags = CLEW_FORBID_ASSIGNMENT,
                            .get = debugger->callbacks.get_variable,
                            .user = debugger->callbacks.context};
    if (!locate(watch, &context, error) ||
        (!breakpoint->public.trigger.is_disabled && !watch_arm(debugger, watch, error))) {
        breakpoint_free(debugger, breakpoint);
        return NULL;
    }
    find_scope(debugger, watch, &context);
    return breakpoint_add(debugger, breakpoint, error);
}

static bool has_unreported_hits(const struct tracee *tracee, unsigned registers)
{
    for (const struct traced_thread *thread = tracee->eventful.first; thread;
         thread = thread->next) {
        if (thread->watch_hits & registers)
            return true;
    }
    return false;
}

void watches_refresh(struct clew_debugger *debugger)
{
    struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(debugger, i)); i++) {
        struct watch *watch = breakpoint->watch;
        if (!watch || breakpoint->public.trigger.is_disabled || breakpoint->is_spent)
            continue;
        if (!size_of(watch) && locate(watch, &(clew_context){.target = debugger->target}, NULL))
            watch_arm(debugger, watch, NULL);
        else if (!debugger->is_running && !has_unreported_hits(&debugger->tracee, watch->registers))
            read_now(debugger, watch);
    }
}

/* NULL without memory. */
static clew_value *value_of(struct clew_debugger *debugger, const struct watch *watch,
                            const uint8_t *bytes)
{
    /* A bit field's type may be wider than the bytes that hold it. */
    clew_value *value =
        value_from_bytes(debugger->target, watch->type,
                         (struct span){bytes, watch->bit_size ? LARGEST_WATCHED : size_of(watch)});
    if (value) {
        value->bit_offset = watch->bit_offset;
        value->bit_size = watch->bit_size;
    }
    return value;
}

static bool has_changed(const struct watch *watch)
{
    uint64_t first = watch->bit_offset;
    uint64_t end = watch->bit_size ? first + watch->bit_size : 8 * size_of(watch);
    for (uint64_t bit = first; bit < end; bit++) {
        if ((watch->before[bit / 8] ^ watch->now[bit / 8]) >> bit % 8 & 1)
            return true;
    }
    return false;
}

void watches_fire(struct clew_debugger *debugger, struct traced_thread *thread,
                  struct verdict *verdict)
{
    unsigned hits = thread->watch_hits;
    thread->watch_hits = 0;
    struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(debugger, i)); i++) {
        struct watch *watch = breakpoint->watch;
        if (!watch || !(watch->registers & hits))
            continue;
        clew_frame *holder = frame_of_scope(debugger, watch, thread);
        if (has_lost_frame(debugger, watch, holder)) {
            end_scope(watch, verdict);
            continue;
        }
        read_now(debugger, watch);
        clew_watch_kind kind = breakpoint->public.watch_kind;
        bool is_hit =
            kind == CLEW_WATCH_ACCESS || has_changed(watch) == (kind == CLEW_WATCH_CHANGE);
        if (is_hit && trigger_fire(debugger, breakpoint, thread, holder, UINT32_MAX, verdict) &&
            !verdict->reason) {
            verdict->reason = CLEW_STOP_WATCHPOINT;
            verdict->breakpoint = breakpoint;
        }
    }
}

void watch_describe(struct clew_debugger *debugger, const struct watch *watch, clew_stop *stop)
{
    const clew_print_options options = {.flags = CLEW_PRINT_POINTER_TYPE};
    stop->new_value = clew_value_format(value_of(debugger, watch, watch->now), &options);
    if (has_changed(watch))
        stop->old_value = clew_value_format(value_of(debugger, watch, watch->before), &options);
}
