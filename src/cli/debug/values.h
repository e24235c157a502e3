/* Expressions at the prompt, and the commands that print them. */
#pragma once

#include "cli/debug/session.h"

/* values.c. Each call that can fail has then complained. */
clew_context context_in(struct session *session, clew_frame *frame);

/* That of the selected frame. A program is primed if need be. */
bool need_context(struct session *session, clew_context *context);

clew_value *evaluate_in(const clew_context *context, const char *text);
clew_value *evaluate(struct session *session, const char *text);
clew_value *evaluate_type(struct session *session, const char *text, bool *names_type);
bool check_syntax(const char *text);
bool need_integer(clew_value *value, int64_t *integer);
bool need_readable(clew_value *value);
bool evaluate_integer(struct session *session, const char *text, int64_t *integer);

/* A number or a pointer; or else where the value is. */
bool evaluate_address(struct session *session, const char *text, uint64_t *address);

/* One word: a number, or an expression such as `$bpnum`. */
bool take_integer(struct session *session, const char **text, int64_t *integer);

/* `1 3-5 $bpnum`. An empty list stands for all numbers. */
struct numbers {
    struct number_range {
        int64_t first;
        int64_t last;
    } * ranges;
    size_t count;
};

bool take_numbers(struct session *session, const char *text, struct numbers *numbers);
bool is_among(const struct numbers *numbers, int64_t number);

/* variables.c: `$1` and `$name`. The first two are the hooks of a clew_context. */
clew_value *get_variable(void *context, clew_target *target, const char *name);
bool set_variable(void *context, const char *name, clew_value *value);
void set_number(struct session *session, const char *name, int64_t number);
void unset_variable(struct session *session, const char *name);

/* Returns its number in the history. */
size_t record_value(struct session *session, clew_value *value);

/* print.c */
clew_print_options print_options(const struct session *session, const struct format *format);
const char *formatted(clew_value *value, const clew_print_options *options);
void say_value(struct session *session, clew_value *value, const struct format *format);

/* `$1 = 5` */
void record_and_say(struct session *session, clew_value *value, const struct format *format);
action do_print, do_output, do_echo, set_var;

/* printf.c: `text` is a quoted format and its arguments. */
bool say_printf(const clew_context *context, const char *text);
action do_printf;

/* examine.c: up to `most` bytes, as scratch. NULL after a complaint. */
const char *read_string(clew_target *target, uint64_t address, size_t most);
bool examine(struct session *session, struct format format, const char *text);
action do_examine;

/* displays.c */
void show_displays(struct session *session);
bool switch_displays(struct session *session, const char *text, bool is_disabled);
action do_display, do_undisplay, info_display;
