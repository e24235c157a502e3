#include "debugger/trigger.h"

#include "debugger/breakpoints.h"

/* Text, and then perhaps a value. */
struct message_part {
    const char *text;
    clew_formula *formula;
};

static clew_formula *parse(const char *text, clew_error *error)
{
    clew_expression_error problem;
    clew_formula *formula = text ? clew_formula_parse(text, &problem) : NULL;
    if (!formula && text)
        fail_with(error, problem.cause);
    else if (!formula)
        fail_no_memory(error);
    return formula;
}

/* Ends the text at its first lone brace, and makes doubled ones single. NULL if there is none. */
static char *cut_at_expression(char *text)
{
    char *out = text;
    for (; *text && (*text != '{' || text[1] == '{'); text++) {
        *out++ = *text;
        text += (*text == '{' || *text == '}') && text[1] == *text;
    }
    char *expression = *text ? text + 1 : NULL;
    *out = '\0';
    return expression;
}

static bool parse_message(struct trigger *trigger, const char *message, clew_error *error)
{
    for (char *text = arena_strdup(&trigger->arena, message); text;) {
        struct message_part part = {text, NULL};
        char *expression = cut_at_expression(text);
        text = expression ? strchr(expression, '}') : NULL;
        if (expression && !text)
            return fail(error, CLEW_ERROR_ARGUMENT, "the message has a { that is not closed");
        if (expression) {
            *text++ = '\0';
            if (!(part.formula = parse(expression, error)))
                return false;
        }
        if (!VECTOR_PUSH(&trigger->message, part))
            clew_formula_free(part.formula);
    }
    return true;
}

void trigger_free(struct trigger *trigger)
{
    const struct message_part *parts = trigger->message.items;
    for (size_t i = 0; i < trigger->message.count; i++)
        clew_formula_free(parts[i].formula);
    clew_formula_free(trigger->condition);
    arena_release(&trigger->arena);
}

bool trigger_set(struct breakpoint *breakpoint, const clew_trigger *wanted, clew_error *error)
{
    struct trigger made = {0};
    made.message = vector_in(&made.arena);
    clew_trigger kept = *wanted;
    bool has_condition =
        wanted->condition && wanted->condition[strspn(wanted->condition, " \t\r\n")];
    kept.condition = has_condition ? arena_strdup(&made.arena, wanted->condition) : NULL;
    kept.message = arena_strdup(&made.arena, wanted->message);
    if ((has_condition && !(made.condition = parse(kept.condition, error))) ||
        !parse_message(&made, wanted->message, error) ||
        (made.arena.exhausted && !fail_no_memory(error))) {
        trigger_free(&made);
        return false;
    }
    trigger_free(&breakpoint->trigger);
    breakpoint->trigger = made;
    breakpoint->trigger.message.arena = &breakpoint->trigger.arena;
    breakpoint->public.trigger = kept;
    return true;
}

static void log_message(const struct clew_debugger *debugger, struct breakpoint *breakpoint,
                        const clew_context *context)
{
    const struct vector *parts = &breakpoint->trigger.message;
    struct arena *arena = &debugger->target->arena;
    const char **pieces = ARENA_ARRAY(arena, const char *, 2 * parts->count + 1);
    for (size_t i = 0; pieces && i < parts->count; i++) {
        const struct message_part *part = (const struct message_part *)parts->items + i;
        clew_expression_error problem;
        clew_value *value =
            part->formula ? clew_formula_evaluate(part->formula, context, &problem) : NULL;
        pieces[2 * i] = part->text;
        pieces[2 * i + 1] = value           ? clew_value_format(value, NULL)
                            : part->formula ? ARENA_CONCAT(arena, "<", problem.message, ">")
                                            : "";
    }
    const char *message = pieces ? arena_concat(arena, pieces) : NULL;
    if (message && debugger->callbacks.log)
        debugger->callbacks.log(debugger->callbacks.context, &breakpoint->public, message);
}

static bool count_hit(clew_breakpoint *breakpoint)
{
    clew_trigger *trigger = &breakpoint->trigger;
    uint64_t count = ++breakpoint->hit_count;
    if (trigger->ignore_count) {
        trigger->ignore_count--;
        return false;
    }
    return (!trigger->period || count % trigger->period == 0) &&
           (!trigger->last_hit || count <= trigger->last_hit);
}

bool trigger_fire(struct clew_debugger *debugger, struct breakpoint *breakpoint,
                  struct traced_thread *thread, clew_frame *frame, uint32_t depth,
                  struct verdict *verdict)
{
    const clew_trigger *trigger = &breakpoint->public.trigger;
    const clew_debugger_callbacks *callbacks = &debugger->callbacks;
    if ((trigger->thread_id && trigger->thread_id != thread->id) ||
        (trigger->goroutine_id &&
         trigger->goroutine_id != waypoint_of(debugger, thread).runner.goroutine_id))
        return false;
    if (!frame && (trigger->condition || trigger->message || trigger->asks)) {
        struct target_thread *seen = look_at(debugger, thread);
        frame = seen ? frame_at_depth(debugger, &seen->public, depth) : NULL;
    }
    clew_context context = {.frame = frame,
                            .target = debugger->target,
                            .get = callbacks->get_variable,
                            .set = callbacks->set_variable,
                            .user = callbacks->context};
    bool is_true = true;
    clew_expression_error problem;
    if (trigger->condition &&
        !clew_formula_test(breakpoint->trigger.condition, &context, &is_true, &problem)) {
        breakpoint->public.hit_count++;
        memcpy(verdict->problem, problem.message, sizeof verdict->problem);
        return true;
    }
    if (!is_true || !count_hit(&breakpoint->public))
        return false;
    if (trigger->message) {
        log_message(debugger, breakpoint, &context);
        return false;
    }
    if (trigger->asks && callbacks->should_stop &&
        !callbacks->should_stop(callbacks->context, &breakpoint->public, frame))
        return false;
    breakpoint->is_spent |= trigger->is_temporary;
    return true;
}
