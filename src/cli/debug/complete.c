/* What could finish a line: commands, settings, functions, variables, members and paths. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "cli/debug/input.h"
#include "cli/debug/values.h"

#define MOST_COMPLETIONS 200

/* The last word of `text`. */
static const char *last_word(const char *text)
{
    const char *space = strrchr(text, ' ');
    return space ? space + 1 : text;
}

/* These add candidates, and return where in `text` the part starts that they replace. */

static const char *add_paths(const char *text, struct texts *found)
{
    const char *word = last_word(text);
    word += strspn(word, "<>");
    glob_t paths;
    if (glob(scratch_format("%s*", word), GLOB_MARK, NULL, &paths) == 0) {
        for (size_t i = 0; i < paths.gl_pathc; i++)
            texts_add(found, paths.gl_pathv[i]);
        globfree(&paths);
    }
    return word;
}

static const char *add_functions(clew_target *target, const char *text, struct texts *found)
{
    const char *regex = "(^|::)";
    for (const char *next = text; *next; next++)
        regex = scratch_format("%s%s%c", regex, strchr("\\.[(){*+?|^$", *next) ? "\\" : "", *next);
    const char *inner = scratch_format("::%s", text);
    const clew_target_symbol *symbols;
    size_t count;
    if (*text && clew_target_search(target, CLEW_SYMBOL_FUNCTION, regex, &symbols, &count, NULL)) {
        for (size_t i = 0; i < count; i++) {
            const char *name = symbols[i].name, *scoped = strstr(name, inner);
            texts_add(found, scoped ? scoped + 2 : name);
        }
    }
    return text;
}

static const char *add_names(struct session *session, const char *text, struct texts *found)
{
    if (*text == '/')
        take_word(&text);
    clew_context context = context_in(session, selected_frame(session));
    clew_completions names = clew_complete(&context, text, MOST_COMPLETIONS);
    for (size_t i = 0; i < names.count; i++)
        texts_add(found, names.items[i]);
    return text + names.start;
}

static const char *add_candidates(struct session *session, const struct verb *table,
                                  const char *text, struct texts *found)
{
    if (!text[name_length(text)]) {
        add_verb_names(table, found);
        return text;
    }
    const struct verb *verb = take_verb(table, &text);
    if (!verb)
        return text;
    if (verb->run == do_info || verb->run == do_help)
        return add_candidates(session, verb->run == do_info ? info_verbs : verbs, text, found);
    if (verb->flags & VERB_TAKES_PATH)
        return add_paths(text, found);
    if ((verb->run == do_set || verb->run == do_show) &&
        !(strchr(text, ' ') && take_name(&text, "variable", 3))) {
        add_setting_names(found);
        return text;
    }
    bool has_target = current_target(session) || (session->program.path && need_target(session));
    if (!has_target || !(verb->flags & (VERB_TAKES_PLACE | VERB_TAKES_EXPRESSION)))
        return text;
    const char *condition = strstr(text, " if ");
    if (verb->flags & VERB_TAKES_PLACE && !condition)
        return add_functions(current_target(session), text, found);
    return add_names(session, condition ? condition + strlen(" if ") : text, found);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

const struct texts *complete_line(struct session *session, const char *line, size_t *start)
{
    struct texts *all = scratch_texts(), *fitting = scratch_texts();
    const char *typed = add_candidates(session, verbs, skip_spaces(line), all);
    *start = (size_t)(typed - line);
    if (all->count)
        qsort(all->items, all->count, sizeof *all->items, compare_texts);
    for (size_t i = 0; i < all->count; i++) {
        if (strncmp(all->items[i], typed, strlen(typed)) == 0 &&
            (i == 0 || strcmp(all->items[i], all->items[i - 1]) != 0))
            texts_add(fitting, all->items[i]);
    }
    return fitting;
}

bool do_complete(struct session *session, const char *text)
{
    size_t start;
    const struct texts *found = complete_line(session, text, &start);
    for (size_t i = 0; i < found->count; i++)
        say("%.*s%s\n", (int)start, text, found->items[i]);
    return true;
}
