/* Commands that hold others: if and while. */
#include <string.h>

#include "cli/debug/input.h"
#include "cli/debug/values.h"

/* By how much the line changes the nesting of blocks. */
static int nesting_of(const char *line)
{
    if (strcmp(line, "end") == 0)
        return -1;
    const struct verb *verb = take_verb(verbs, &line);
    return verb && verb->flags & VERB_OPENS_BLOCK;
}

const struct texts *read_block(struct session *session)
{
    struct texts *lines = scratch_texts();
    int depth = 0;
    for (const char *line; (line = read_line(session, ">"));) {
        depth += nesting_of(line);
        if (depth < 0)
            break;
        if (*line && *line != '#')
            texts_add(lines, line);
    }
    return is_cancelled() ? NULL : lines;
}

static bool test(struct session *session, const char *text, bool *is_true)
{
    clew_context context;
    if (!need_context(session, &context))
        return false;
    clew_expression_error error;
    clew_formula *formula = clew_formula_parse(text, &error);
    clew_mark values = clew_target_mark(context.target);
    bool is_known = formula && clew_formula_test(formula, &context, is_true, &error);
    clew_target_release(context.target, values);
    clew_formula_free(formula);
    return is_known || fail("%s", error.message);
}

bool do_if(struct session *session, const char *text)
{
    const struct texts *block = read_block(session);
    bool is_taken = false;
    if (!block || !test(session, text, &is_taken))
        return false;
    struct texts *branch = scratch_texts();
    int depth = 0;
    for (size_t i = 0; i < block->count; i++) {
        depth += nesting_of(block->items[i]);
        if (depth == 0 && strcmp(block->items[i], "else") == 0)
            is_taken = !is_taken;
        else if (is_taken)
            texts_add(branch, block->items[i]);
    }
    return run_lines(session, branch);
}

bool do_while(struct session *session, const char *text)
{
    const struct texts *block = read_block(session);
    bool is_done = block, goes_on = true;
    while (is_done && goes_on && session->flow == FLOW_ON) {
        size_t mark = scratch_mark();
        is_done = !is_cancelled() && test(session, text, &goes_on) &&
                  (!goes_on || run_lines(session, block));
        scratch_release(mark);
        goes_on &= session->flow != FLOW_LOOP_BREAK;
        if (session->flow != FLOW_QUIT)
            session->flow = FLOW_ON;
    }
    return is_done;
}

bool do_loop_break(struct session *session, const char *text)
{
    (void)text;
    session->flow = FLOW_LOOP_BREAK;
    return true;
}

bool do_loop_continue(struct session *session, const char *text)
{
    (void)text;
    session->flow = FLOW_LOOP_CONTINUE;
    return true;
}
