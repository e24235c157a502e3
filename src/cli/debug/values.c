#include "cli/debug/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

clew_context context_in(struct session *session, clew_frame *frame)
{
    return (clew_context){.frame = frame,
                          .target = frame ? clew_frame_target(frame) : current_target(session),
                          .get = get_variable,
                          .set = set_variable,
                          .user = session};
}

bool need_context(struct session *session, clew_context *context)
{
    if (!need_target(session))
        return false;
    *context = context_in(session, selected_frame(session));
    return true;
}

clew_value *evaluate_in(const clew_context *context, const char *text)
{
    clew_expression_error error;
    clew_value *value = clew_evaluate(context, text, &error);
    if (!value)
        fail("%s", error.message);
    return value;
}

clew_value *evaluate(struct session *session, const char *text)
{
    clew_context context;
    if (!need_context(session, &context))
        return NULL;
    /* To the user a primed program is only a file, so no assignment may reach the next run. */
    if (session->state == PROGRAM_PRIMED && *text == '$')
        session->program.is_primed_as_asked = false;
    else if (session->state == PROGRAM_PRIMED)
        context.flags = CLEW_FORBID_ASSIGNMENT;
    return evaluate_in(&context, text);
}

clew_value *evaluate_type(struct session *session, const char *text, bool *names_type)
{
    clew_context context;
    if (!need_context(session, &context))
        return NULL;
    clew_expression_error error;
    clew_value *value = clew_evaluate_type(&context, text, names_type, &error);
    if (!value)
        fail("%s", error.message);
    return value;
}

bool check_syntax(const char *text)
{
    clew_expression_error error;
    clew_formula *formula = clew_formula_parse(text, &error);
    if (!formula)
        return fail("%s", error.message);
    clew_formula_free(formula);
    return true;
}

bool need_readable(clew_value *value)
{
    uint64_t address;
    if (clew_value_state_of(value) == CLEW_VALUE_UNREADABLE && clew_value_address(value, &address))
        return fail("Cannot access memory at address 0x%" PRIx64, address);
    return value;
}

bool need_integer(clew_value *value, int64_t *integer)
{
    if (!value || !need_readable(value))
        return false;
    if (clew_value_kind_of(value) == CLEW_KIND_REFERENCE)
        value = clew_value_pointee(value);
    if (clew_value_integer(value, integer))
        return true;
    if (clew_value_state_of(value) == CLEW_VALUE_OPTIMIZED_OUT)
        return fail("value has been optimized out");
    return fail("Value can't be converted to integer.");
}

bool evaluate_integer(struct session *session, const char *text, int64_t *integer)
{
    const char *rest = text;
    return (take_number(&rest, integer) && !*rest) ||
           need_integer(evaluate(session, text), integer);
}

bool evaluate_address(struct session *session, const char *text, uint64_t *address)
{
    clew_value *value = evaluate(session, text);
    clew_value_kind kind = clew_value_kind_of(value);
    if ((kind == CLEW_KIND_ARRAY || kind == CLEW_KIND_FUNCTION) &&
        clew_value_address(value, address))
        return true;
    int64_t integer;
    if (!need_integer(value, &integer))
        return false;
    *address = (uint64_t)integer;
    return true;
}

bool take_integer(struct session *session, const char **text, int64_t *integer)
{
    return evaluate_integer(session, take_word(text), integer);
}

static bool parse_number(struct session *session, const char *word, int64_t *number)
{
    if (*word == '$')
        return evaluate_integer(session, word, number);
    return (isdigit((unsigned char)*word) && take_number(&word, number)) ||
           fail("Arguments must be numbers or '$' variables.");
}

bool take_numbers(struct session *session, const char *text, struct numbers *numbers)
{
    *numbers = (struct numbers){
        .ranges = scratch_adopt(resize_array(NULL, strlen(text), sizeof *numbers->ranges), free)};
    while (*text) {
        char *word = take_word(&text), *dash = strchr(word, '-');
        if (dash)
            *dash = '\0';
        struct number_range *range = &numbers->ranges[numbers->count++];
        if (!parse_number(session, word, &range->first) ||
            !parse_number(session, dash ? dash + 1 : word, &range->last))
            return false;
        if (range->last < range->first)
            return fail("inverted range");
    }
    return true;
}

bool is_among(const struct numbers *numbers, int64_t number)
{
    for (size_t i = 0; i < numbers->count; i++) {
        if (numbers->ranges[i].first <= number && number <= numbers->ranges[i].last)
            return true;
    }
    return !numbers->count;
}
