/* Expressions that are printed at every stop. */
#include <stdlib.h>
#include <string.h>

#include "cli/debug/frames.h"
#include "cli/debug/input.h"
#include "cli/debug/values.h"
#include "cli/grow_array.h"

struct display {
    int number;
    char *text;
    struct format format;
    char *function; /* to whose variables it refers, or NULL */
    bool is_disabled;
};

static bool examines(const struct format *format)
{
    return format->count || format->unit || format->letter == 's';
}

static const char *format_text(const struct format *format)
{
    if (!format->letter && !examines(format))
        return "";
    const char *count = format->count > 1 ? scratch_format("%" PRId64, format->count) : "";
    return scratch_format("/%s%.1s%.1s ", count, &format->letter, &format->unit);
}

static void show_display(struct session *session, const struct display *display)
{
    clew_frame *frame = selected_frame(session);
    if (display->is_disabled ||
        (display->function && strcmp(display->function, function_name(frame)) != 0))
        return;
    clew_context context = context_in(session, frame);
    clew_expression_error error;
    if (display->function && !clew_evaluate_type(&context, display->text, NULL, NULL))
        return; /* its block has been left */
    say("%d: %s%s%s", display->number, examines(&display->format) ? "x" : "",
        format_text(&display->format), display->text);
    if (examines(&display->format)) {
        say(display->format.count > 1 ? "\n" : "  ");
        examine(session, display->format, display->text);
        return;
    }
    clew_value *value = clew_evaluate(&context, display->text, &error);
    say(" = ");
    if (value)
        say_value(session, value, &display->format);
    else
        say("<error: %s>", error.message);
    say("\n");
}

void show_displays(struct session *session)
{
    for (size_t i = 0; i < session->display_count; i++)
        show_display(session, &session->displays[i]);
}

bool do_display(struct session *session, const char *text)
{
    struct display display = {0};
    clew_context context;
    if (!need_context(session, &context) || !take_format(&text, &display.format))
        return false;
    if (!*text) {
        show_displays(session);
        return true;
    }
    if (!evaluate_type(session, text, NULL))
        return false;
    clew_formula *formula = clew_formula_parse(text, NULL);
    context.flags = CLEW_FORBID_ASSIGNMENT;
    if (formula)
        clew_formula_evaluate(formula, &context, NULL);
    if (formula && clew_formula_used_frame(formula) && !strchr(text, '$'))
        display.function = lasting_copy(function_name(context.frame));
    clew_formula_free(formula);
    display.number = ++session->last_display_number;
    display.text = lasting_copy(text);
    session->displays = grow_array(session->displays, session->display_count, sizeof display);
    session->displays[session->display_count++] = display;
    if (is_chatty(session))
        show_display(session, &display);
    return true;
}

bool do_undisplay(struct session *session, const char *text)
{
    struct numbers chosen;
    if (!take_numbers(session, text, &chosen))
        return false;
    for (size_t i = session->display_count; i--;) {
        struct display *display = &session->displays[i];
        if (!is_among(&chosen, display->number))
            continue;
        free(display->text);
        free(display->function);
        remove_item(session->displays, &session->display_count, i, sizeof *display);
    }
    return true;
}

bool switch_displays(struct session *session, const char *text, bool is_disabled)
{
    struct numbers chosen;
    if (!take_numbers(session, text, &chosen))
        return false;
    for (size_t i = 0; i < session->display_count; i++) {
        if (is_among(&chosen, session->displays[i].number))
            session->displays[i].is_disabled = is_disabled;
    }
    return true;
}

bool info_display(struct session *session, const char *text)
{
    (void)text;
    say_block(session->display_count
                  ? "Auto-display expressions now in effect:\nNum Enb Expression\n"
                  : "There are no auto-display expressions now.\n");
    for (size_t i = 0; i < session->display_count; i++) {
        const struct display *display = &session->displays[i];
        say("%d:   %c  %s%s\n", display->number, display->is_disabled ? 'n' : 'y',
            format_text(&display->format), display->text);
    }
    return true;
}
