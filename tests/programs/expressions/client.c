/*
 * usage: client CORE FUNCTION. Answers each line of stdin with one line, in the innermost frame of
 * that function, or for "-" in none. A line is an expression, or starts with one of the verbs
 * below.
 */
#include <clew/clew.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *core_path;
static const char *function;
static clew_context context;
static clew_saved_value *kept;

static clew_value *get(void *user, clew_target *target, const char *name)
{
    (void)user;
    return strcmp(name, "kept") == 0 ? clew_value_restore(kept, target) : NULL;
}

static bool set(void *user, const char *name, clew_value *value)
{
    (void)user;
    if (strcmp(name, "kept") != 0)
        return false;
    clew_saved_value_free(kept);
    kept = clew_value_save(value);
    return kept != NULL;
}

static void reopen(const char *unused)
{
    (void)unused;
    clew_target_close(context.target);
    context = (clew_context){.get = get, .set = set};
    if (!(context.target = clew_core_open(&(clew_core_request){.path = core_path}, NULL, NULL)))
        exit(1);
    const clew_thread *thread;
    for (size_t i = 0; (thread = clew_target_thread(context.target, i)); i++) {
        clew_frame *frame = clew_thread_frame(context.target, thread);
        for (; frame && !context.frame; frame = clew_frame_caller(frame)) {
            const char *name = clew_die_name(clew_frame_function(frame));
            if (name && strcmp(name, function) == 0)
                context.frame = frame;
        }
    }
}

static void show(const char *answer, const clew_expression_error *error)
{
    if (answer)
        printf("%s", answer);
    else
        printf("error at %zu: %s", error->offset, error->message);
}

static void print(const char *text)
{
    clew_expression_error error;
    clew_print_options options = {.flags = CLEW_PRINT_POINTER_TYPE};
    show(clew_value_format(clew_evaluate(&context, text, &error), &options), &error);
}

static void hover(const char *text)
{
    context.flags = CLEW_FORBID_ASSIGNMENT;
    print(text);
    context.flags = 0;
}

static void whatis(const char *text)
{
    clew_expression_error error;
    bool names_type = false;
    show(clew_value_type_name(clew_evaluate_type(&context, text, &names_type, &error)), &error);
    printf(names_type ? " (a type)" : "");
}

static void test(const char *text)
{
    const char *repeats = getenv("REPEATS");
    clew_expression_error error;
    clew_formula *formula = clew_formula_parse(text, &error);
    bool is_true = false;
    bool is_tested = formula && clew_formula_evaluate(formula, &context, &error);
    for (long i = repeats ? strtol(repeats, NULL, 10) : 2; is_tested && i > 0; i--) {
        clew_mark mark = clew_target_mark(context.target);
        is_tested = clew_formula_test(formula, &context, &is_true, &error);
        clew_target_release(context.target, mark);
    }
    printf(formula ? "" : "parsing: ");
    show(is_tested ? is_true ? "true" : "false" : NULL, &error);
    printf(is_tested && clew_formula_used_frame(formula) ? " in this frame" : "");
    clew_formula_free(formula);
}

static void complete(const char *text)
{
    clew_completions found = clew_complete(&context, text, 100);
    printf("%zu", found.start);
    for (size_t i = 0; i < found.count; i++)
        printf(" %s", found.items[i]);
}

/* The first letter is the kind's. */
static void search(const char *text)
{
    clew_symbol_kind kind = text[0] == 'f'   ? CLEW_SYMBOL_FUNCTION
                            : text[0] == 'v' ? CLEW_SYMBOL_VARIABLE
                                             : CLEW_SYMBOL_TYPE;
    const clew_target_symbol *found;
    size_t count;
    clew_error error;
    if (!clew_target_search(context.target, kind, text + 2, &found, &count, &error)) {
        printf("%s", error.what);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const char *slash = found[i].file ? strrchr(found[i].file, '/') : NULL;
        printf("%s %s:%" PRIu32 ";", found[i].name, slash ? slash + 1 : "", found[i].line);
    }
}

static void symbol(const char *name)
{
    uint64_t address;
    uint64_t offset = 0;
    if (!clew_target_address_of(context.target, name, &address))
        return;
    const char *holder = clew_target_symbol_at(context.target, address + 1, &offset);
    printf("%#" PRIx64 " %s+%" PRIu64, address, holder ? holder : "", offset);
}

static const struct {
    const char *verb;
    void (*answer)(const char *text);
} verbs[] = {{"whatis ", whatis}, {"test ", test},   {"complete ", complete}, {"search ", search},
             {"symbol ", symbol}, {"hover ", hover}, {"reopen", reopen},      {"", print}};

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    core_path = argv[1];
    function = argv[2];
    reopen("");
    if (!context.frame && strcmp(function, "-") != 0)
        return 1;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0; putchar('\n')) {
        line[strcspn(line, "\n")] = '\0';
        size_t i = 0;
        while (strncmp(line, verbs[i].verb, strlen(verbs[i].verb)) != 0)
            i++;
        verbs[i].answer(line + strlen(verbs[i].verb));
    }
    free(line);
    clew_saved_value_free(kept);
    clew_target_close(context.target);
    return 0;
}
