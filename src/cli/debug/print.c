/* print, output, echo and set var. */
#include <string.h>

#include "cli/debug/values.h"

#define MOST_BYTES (64 << 20) /* the limit on elements is the one that users set */

clew_print_options print_options(const struct session *session, const struct format *format)
{
    return (clew_print_options){
        .format = format->letter,
        .flags = (session->settings.prints_pretty ? CLEW_PRINT_PRETTY : 0U) |
                 (format->is_raw ? CLEW_PRINT_RAW : 0U),
        .most_elements = session->settings.most_elements,
        .most_depth = session->settings.most_depth,
        .most_bytes = session->settings.most_elements > 200 ? MOST_BYTES : 64 << 10,
    };
}

const char *formatted(clew_value *value, const clew_print_options *options)
{
    const char *text = clew_value_format(value, options);
    return text ? text : "<out of memory>";
}

void say_value(struct session *session, clew_value *value, const struct format *format)
{
    clew_print_options options = print_options(session, format);
    options.flags |= CLEW_PRINT_POINTER_TYPE;
    if (session->settings.prints_objects)
        value = clew_value_dynamic(value);
    say_block(formatted(value, &options));
}

void record_and_say(struct session *session, clew_value *value, const struct format *format)
{
    say("$%zu = ", record_value(session, value));
    say_value(session, value, format);
    say("\n");
}

static clew_value *take_value(struct session *session, const char *text, struct format *format)
{
    if (!take_format(&text, format))
        return NULL;
    if (format->count > 1 || format->unit) {
        fail(format->unit ? "Size letters are meaningless in \"print\" command."
                          : "Item count other than 1 is meaningless in \"print\" command.");
        return NULL;
    }
    clew_value *value = evaluate(session, *text ? text : "$");
    return value && need_readable(value) ? value : NULL;
}

bool do_print(struct session *session, const char *text)
{
    struct format format;
    clew_value *value = take_value(session, text, &format);
    if (value)
        record_and_say(session, value, &format);
    return value;
}

bool do_output(struct session *session, const char *text)
{
    struct format format;
    clew_value *value = take_value(session, text, &format);
    if (value)
        say_value(session, value, &format);
    return value;
}

bool do_echo(struct session *session, const char *text)
{
    (void)session;
    size_t size;
    const char *bytes = unescaped(text, &size);
    say_verbatim(bytes, size);
    return true;
}

bool set_var(struct session *session, const char *text)
{
    return *text ? evaluate(session, text) != NULL
                 : fail("Argument required (expression to compute).");
}
