/* The calls that evaluate. */
#include "base/error.h"
#include "value/expression/interpreter.h"

struct clew_formula {
    struct arena arena;
    const char *text;
    struct arena_mark before_tree;
    const struct node *tree; /* NULL if it must be parsed afresh */
    clew_language language;  /* of `tree` */
    bool used_frame;
};

struct type_oracle {
    struct interpreter *run; /* NULL to give `guess` */
    bool guess;
    bool was_asked;
};

/* A variable hides a type, and is also much quicker to find. */
static bool names_type(void *context, const char *name)
{
    struct type_oracle *oracle = context;
    oracle->was_asked = true;
    if (!oracle->run)
        return oracle->guess;
    clew_value *value = find_value(oracle->run, name);
    bool may_be_constructor = oracle->run->language == CLEW_LANGUAGE_CXX &&
                              clew_value_kind_of(value) == CLEW_KIND_FUNCTION;
    return (!value || may_be_constructor) && find_type(oracle->run, name);
}

bool interpreter_begin(struct interpreter *run, const clew_context *context)
{
    run->context = context;
    run->frame = context->frame;
    run->target = context->frame ? clew_frame_target(context->frame) : context->target;
    run->wants_only_type = run->tracks_frame = run->used_frame = run->has_failed = false;
    run->offset = 0;
    if (!run->target)
        return refuse(run, "There is no program.");
    run->language =
        context->frame ? clew_frame_language(context->frame) : program_language(run->target);
    return true;
}

static void *report(struct interpreter *run, clew_expression_error *error)
{
    if (!run->has_failed) {
        refuse(run, "Out of memory.");
        fail_no_memory(&run->error.cause);
    }
    if (error)
        *error = run->error;
    return NULL;
}

static const struct node *parse_in(struct type_oracle *oracle, const char *text, bool accepts_type,
                                   struct arena *arena)
{
    struct interpreter *run = oracle->run;
    struct grammar grammar = {run->language, accepts_type, names_type, oracle};
    const struct node *tree = parse_expression(text, &grammar, arena, &run->error);
    run->has_failed |= !tree;
    return tree;
}

clew_value *evaluate_text(struct interpreter *run, const char *text, bool *is_type)
{
    struct type_oracle oracle = {.run = run};
    const struct node *tree = parse_in(&oracle, text, is_type != NULL, value_arena(run->target));
    clew_value *value = tree ? evaluate(run, tree) : NULL;
    if (!is_type)
        return value;
    *is_type = !value || node_is_type(tree);
    if (value)
        return value;
    /* Go's `*pkg.T` reads as an expression, and `map[string]int` as nothing at all. */
    struct type *type = tree ? find_type_of_node(run, tree) : NULL;
    return value_missing(run->target, type ? type : find_type(run, text), CLEW_VALUE_UNAVAILABLE);
}

clew_value *clew_evaluate(const clew_context *context, const char *text,
                          clew_expression_error *error)
{
    struct interpreter run;
    clew_value *value = interpreter_begin(&run, context) ? evaluate_text(&run, text, NULL) : NULL;
    return value ? value : report(&run, error);
}

clew_value *clew_evaluate_into(const clew_context *context, const char *text, clew_value *place,
                               clew_expression_error *error)
{
    struct interpreter run;
    if (!interpreter_begin(&run, context))
        return report(&run, error);
    struct type_oracle oracle = {.run = &run};
    const struct node *tree = parse_in(&oracle, text, false, value_arena(run.target));
    clew_value *source = tree ? evaluate_referent(&run, tree) : NULL;
    place = value_referent(place);
    clew_value *stored = source && place ? store(&run, place, source, tree) : NULL;
    return stored ? stored : report(&run, error);
}

clew_value *clew_evaluate_type(const clew_context *context, const char *text, bool *names_type,
                               clew_expression_error *error)
{
    struct interpreter run;
    bool is_type;
    if (!interpreter_begin(&run, context))
        return report(&run, error);
    run.wants_only_type = true;
    clew_value *value = evaluate_text(&run, text, &is_type);
    if (value && names_type)
        *names_type = is_type;
    return value ? value : report(&run, error);
}

/* It is well formed if it is so in any language, whatever its names turn out to mean. */
static bool check_syntax(clew_formula *formula, clew_expression_error *error)
{
    for (int attempt = 0; attempt <= 2 * CLEW_LANGUAGE_GO + 1; attempt++) {
        struct type_oracle oracle = {.guess = attempt % 2};
        struct grammar grammar = {(clew_language)(attempt / 2), false, names_type, &oracle};
        clew_expression_error flaw;
        bool is_parsed = parse_expression(formula->text, &grammar, &formula->arena, &flaw);
        arena_rewind(&formula->arena, formula->before_tree);
        if (is_parsed)
            return true;
        if (attempt == 0 || flaw.offset > error->offset)
            *error = flaw;
    }
    return false;
}

clew_formula *clew_formula_parse(const char *text, clew_expression_error *error)
{
    struct interpreter run = {0};
    clew_formula *formula = ARENA_NEW_OWNER(clew_formula, arena);
    if (formula && (formula->text = arena_strdup(&formula->arena, text))) {
        formula->before_tree = arena_mark(&formula->arena);
        if (check_syntax(formula, &run.error))
            return formula;
        run.has_failed = true;
    }
    clew_formula_free(formula);
    return report(&run, error);
}

void clew_formula_free(clew_formula *formula)
{
    if (formula)
        arena_release(&formula->arena);
}

static clew_value *evaluate_formula(struct interpreter *run, clew_formula *formula)
{
    const struct node *tree = formula->tree;
    if (!tree || formula->language != run->language) {
        struct type_oracle oracle = {.run = run};
        arena_rewind(&formula->arena, formula->before_tree);
        tree = parse_in(&oracle, formula->text, false, &formula->arena);
        /* In another frame the same name may be a variable's. */
        formula->tree = oracle.was_asked ? NULL : tree;
        formula->language = run->language;
    }
    return tree ? evaluate(run, tree) : NULL;
}

clew_value *clew_formula_evaluate(clew_formula *formula, const clew_context *context,
                                  clew_expression_error *error)
{
    struct interpreter run;
    if (!interpreter_begin(&run, context))
        return report(&run, error);
    run.tracks_frame = true;
    clew_value *value = evaluate_formula(&run, formula);
    formula->used_frame = run.used_frame;
    return value ? value : report(&run, error);
}

bool clew_formula_test(clew_formula *formula, const clew_context *context, bool *is_true,
                       clew_expression_error *error)
{
    struct interpreter run;
    return (interpreter_begin(&run, context) &&
            read_truth(&run, value_referent(evaluate_formula(&run, formula)), is_true)) ||
           report(&run, error);
}

bool clew_formula_used_frame(const clew_formula *formula)
{
    return formula->used_frame;
}
