/* Finishing a name or a member. */
#include <stdlib.h>

#include "value/expression/interpreter.h"
#include "value/location.h"

/* Bases and anonymous members whose names are gathered. */
#define MOST_RECORDS 256

struct completion {
    struct interpreter run;
    const char *prefix;
    struct vector names; /* of const char * */
    unsigned records_left;
};

static void offer(struct completion *completion, const char *name)
{
    if (name && string_starts_with(name, completion->prefix))
        VECTOR_PUSH(&completion->names, name);
}

static void offer_fields(struct completion *completion, struct type *type)
{
    clew_target *target = completion->run.target;
    if (!type || !kind_is_record(type->kind) || completion->records_left == 0)
        return;
    completion->records_left--;
    const struct members *members = type_members(target, type);
    for (struct member *member = members->items; member < members->items + members->count;
         member++) {
        const char *name = member->stated.name;
        if (!name)
            offer_fields(completion, member_type(target, type, member));
        else if (type->language == &language_rust && string_starts_with(name, "__") &&
                 is_digit(name[2]))
            offer(completion, name + 2);
        else if (!string_starts_with(name, "_vptr"))
            offer(completion, name);
    }
}

static void offer_members(struct completion *completion, clew_value *value)
{
    for (int i = 0; value && leads_on(value) && i < MOST_INDIRECTIONS; i++)
        value = clew_value_pointee(value);
    if (value)
        offer_fields(completion, clew_value_dynamic(value)->type);
}

static void offer_values(struct completion *completion, clew_value_list values)
{
    for (size_t i = 0; i < values.count; i++)
        offer(completion, clew_value_name(values.items[i]));
}

/* Offers what follows `scope` in the names that start with it and the prefix. */
static void offer_globals(struct completion *completion, const char *scope)
{
    clew_target *target = completion->run.target;
    size_t skipped = strlen(scope);
    const char *regex = ARENA_CONCAT(value_arena(target), "^", scope, completion->prefix);
    for (clew_symbol_kind kind = CLEW_SYMBOL_FUNCTION; regex && kind <= CLEW_SYMBOL_VARIABLE;
         kind++) {
        const clew_target_symbol *symbols;
        size_t count;
        if (!clew_target_search(target, kind, regex, &symbols, &count, NULL))
            continue;
        for (size_t i = 0; i < count; i++) {
            const char *name = symbols[i].name;
            if (string_starts_with(name, scope) && (symbols[i].die.tag || !strpbrk(name, "(@ ")))
                offer(completion, name + skipped);
        }
    }
}

static void offer_names(struct completion *completion)
{
    clew_frame *frame = completion->run.frame;
    offer_values(completion, clew_frame_args(frame));
    offer_values(completion, clew_frame_locals(frame));
    if (frame && completion->run.language == CLEW_LANGUAGE_CXX)
        offer_members(completion, frame_variable(frame, "this"));
    if (!completion->prefix[0])
        return;
    offer_globals(completion, "");
    const struct call *call = frame_call(frame);
    const char *package =
        call && call->language->global_name ? call->language->global_name(frame, "") : NULL;
    if (package)
        offer_globals(completion, package);
}

/* Goes back from `end` over an operand such as `a.b[i + 1]->c`. */
static const char *start_of_operand(const char *text, const char *end)
{
    const char *at = end;
    for (unsigned depth = 0; at > text; at--) {
        char last = at[-1];
        if (last == '>' && at - text > 1 && at[-2] == '-')
            at--;
        else if (strchr(")]", last))
            depth++;
        else if (strchr("([", last) && depth)
            depth--;
        else if (!depth && !is_word_character(last) && !strchr(".:$", last))
            break;
    }
    return at;
}

static void offer_after_dot(struct completion *completion, const char *text, const char *dot)
{
    struct arena *arena = value_arena(completion->run.target);
    const char *start = start_of_operand(text, dot);
    const char *operand =
        arena_string(arena, (struct span){(const uint8_t *)start, (size_t)(dot - start)});
    if (!operand)
        return;
    offer_members(completion, evaluate_text(&completion->run, operand, NULL));
    const char *package = ARENA_CONCAT(arena, operand, ".");
    if (package && !completion->names.count && completion->run.language == CLEW_LANGUAGE_GO)
        offer_globals(completion, package);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

clew_completions clew_complete(const clew_context *context, const char *text, size_t most)
{
    const char *word = text + strlen(text);
    while (word > text &&
           (is_word_character(word[-1]) || (word[-1] == ':' && word - text > 1 && word[-2] == ':')))
        word -= word[-1] == ':' ? 2 : 1;
    size_t start = (size_t)(word - text);
    struct completion completion = {.prefix = word, .records_left = MOST_RECORDS};
    if (!interpreter_begin(&completion.run, context))
        return (clew_completions){.start = start};
    completion.run.wants_only_type = true;
    completion.names = vector_in(value_arena(completion.run.target));
    if (start > 0 && word[-1] == '.')
        offer_after_dot(&completion, text, word - 1);
    else if (start > 1 && word[-1] == '>' && word[-2] == '-')
        offer_after_dot(&completion, text, word - 2);
    else if (start == 0 || word[-1] != '$')
        offer_names(&completion);

    const char **names = completion.names.items;
    size_t kept = 0;
    if (names)
        qsort(names, completion.names.count, sizeof *names, compare_names);
    for (size_t i = 0; names && i < completion.names.count && kept < most; i++) {
        if (!kept || strcmp(names[kept - 1], names[i]) != 0)
            names[kept++] = names[i];
    }
    return (clew_completions){names, kept, start};
}
