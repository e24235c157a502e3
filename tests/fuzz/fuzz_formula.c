/* Expressions, one a line, in each language's syntax. */
#include <stdlib.h>

#include "text_on_core.h"
#include "value/expression/interpreter.h"

static clew_value *get(void *kept, clew_target *target, const char *name)
{
    return name[0] == 'k' ? clew_value_restore(*(clew_saved_value **)kept, target) : NULL;
}

static bool set(void *user, const char *name, clew_value *value)
{
    clew_saved_value **kept = user;
    clew_saved_value_free(*kept);
    *kept = clew_value_save(value);
    return name[0] == 'k';
}

static void show(clew_value *value, const clew_expression_error *error)
{
    const char *text =
        value ? clew_value_format(value, &(clew_print_options){.most_bytes = 200}) : error->message;
    if (text)
        discard_text(NULL, text, strlen(text));
    touch_string(clew_value_type_name(value));
}

static void try_text(const clew_context *context, const char *text)
{
    for (clew_language language = CLEW_LANGUAGE_CXX; language <= CLEW_LANGUAGE_GO; language++) {
        struct interpreter run = {0};
        if (!interpreter_begin(&run, context))
            continue;
        run.language = language;
        show(evaluate_text(&run, text, NULL), &run.error);
    }
    clew_expression_error error;
    show(clew_evaluate(context, text, &error), &error);
    show(clew_evaluate_type(context, text, NULL, &error), &error);
    bool is_true;
    clew_formula *formula = clew_formula_parse(text, &error);
    if (!formula || !clew_formula_test(formula, context, &is_true, &error))
        show(NULL, &error);
    clew_formula_free(formula);
    clew_completions found = clew_complete(context, text, 10);
    require(found.start <= strlen(text), "a completion starts past the end");
    for (size_t i = 0; i < found.count; i++)
        touch_string(found.items[i]);
}

void fuzz(struct span input)
{
    clew_core_request request = {0};
    struct cursor lines = cursor_over(take_text_and_core(input, &request.fd), false);
    clew_saved_value *kept = NULL;
    clew_context context = {
        .target = clew_core_open(&request, NULL, NULL), .get = get, .set = set, .user = &kept};
    close(request.fd);
    const clew_thread *thread = context.target ? clew_target_thread(context.target, 0) : NULL;
    context.frame = thread ? clew_thread_frame(context.target, thread) : NULL;
    for (int i = 0; i < MOST_PROBES && !cursor_at_end(&lines); i++) {
        struct span line = take_until(&lines, "\n");
        char *text = strndup((const char *)line.data, line.size);
        try_text(&context, text);
        free(text);
    }
    clew_target_close(context.target);
    clew_saved_value_free(kept);
}
