/* set, show and unset. */
#include <ctype.h>
#include <stddef.h>
#include <string.h>

#include "cli/debug/sources.h"
#include "cli/debug/values.h"

enum setting_kind {
    SETTING_SWITCH,  /* a bool */
    SETTING_LIMIT,   /* a uint32_t */
    SETTING_TEXT,    /* a string; one of `choices`, if there are any */
    SETTING_ACTION,  /* it has its own functions */
    SETTING_FIXED,   /* clew behaves as with `choices`, and refuses anything else */
    SETTING_IGNORED, /* it tunes what clew does not have */
};

struct setting {
    const char *name;
    enum setting_kind kind;
    size_t offset;
    const char *choices;
    action *set;
    action *show;
};

#define AT(member) .offset = offsetof(struct settings, member)

static const struct setting settings[] = {
    {"variable", SETTING_ACTION, .set = set_var},
    {"args", SETTING_ACTION, .set = set_args, .show = show_args},
    {"environment", SETTING_ACTION, .set = set_environment, .show = show_environment},
    {"cwd", SETTING_ACTION, .set = do_cd, .show = do_pwd},
    {"directories", SETTING_ACTION, .set = do_directory},
    {"substitute-path", SETTING_ACTION, .set = set_substitute_path},
    {"backtrace limit", SETTING_LIMIT, AT(most_frames)},
    {"backtrace past-main", SETTING_SWITCH, AT(passes_main)},
    {"breakpoint pending", SETTING_SWITCH, AT(allows_pending)},
    {"confirm", SETTING_SWITCH, AT(confirms)},
    {"disable-randomization", SETTING_SWITCH, AT(fixes_addresses)},
    {"listsize", SETTING_LIMIT, AT(list_size)},
    {"print elements", SETTING_LIMIT, AT(most_elements)},
    {"print frame-arguments", SETTING_TEXT, AT(frame_arguments), .choices = "all scalars none"},
    {"print max-depth", SETTING_LIMIT, AT(most_depth)},
    {"print object", SETTING_SWITCH, AT(prints_objects)},
    {"print pretty", SETTING_SWITCH, AT(prints_pretty)},
    {"print thread-events", SETTING_SWITCH, AT(prints_thread_events)},
    {"prompt", SETTING_TEXT, AT(prompt)},
    {"detach-on-fork", SETTING_FIXED, .choices = "on"},
    {"follow-fork-mode", SETTING_FIXED, .choices = "parent"},
    {"language", SETTING_FIXED, .choices = "auto"},
    {"non-stop", SETTING_FIXED, .choices = "off"},
    {"scheduler-locking", SETTING_FIXED, .choices = "off replay"},
};

static const char ignored[] =
    "auto-load auto-solib-add backtrace can-use-hw-watchpoints charset debuginfod "
    "disassembly-flavor editing height history index-cache max-completions max-value-size "
    "pagination print startup-with-shell style verbose width";

void settings_init(struct settings *values)
{
    *values = (struct settings){.confirms = true,
                                .allows_pending = true,
                                .prints_thread_events = true,
                                .fixes_addresses = true,
                                .most_elements = 200,
                                .most_depth = 20,
                                .most_frames = UINT32_MAX,
                                .list_size = 10,
                                .frame_arguments = lasting_copy("scalars"),
                                .prompt = lasting_copy("(clew) ")};
}

void add_setting_names(struct texts *names)
{
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        texts_add(names, settings[i].name);
}

/* Each word may be cut short, though not so far that it could be a variable of the program. */
static bool take_setting_name(const char **text, const char *name)
{
    const char *rest = *text;
    while (*name) {
        const char *word = take_word(&name);
        size_t size = name_length(rest);
        if ((rest[size] && !isspace((unsigned char)rest[size])) ||
            !take_name(&rest, word, *name ? 1 : 3))
            return false;
    }
    if (rest[strspn(rest, "+-*/%&|^<>")] == '=')
        return false;
    *text = rest;
    return true;
}

static const struct setting *take_setting(const char **text)
{
    static const struct setting any_ignored = {"", SETTING_IGNORED, .offset = 0};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        if (take_setting_name(text, settings[i].name))
            return &settings[i];
    }
    for (const char *names = ignored; *names;) {
        if (take_setting_name(text, take_word(&names)))
            return &any_ignored;
    }
    return NULL;
}

static bool is_one_of(const char *word, const char *choices)
{
    while (*choices) {
        if (strcmp(take_word(&choices), word) == 0)
            return true;
    }
    return false;
}

static bool set_limit(struct session *session, uint32_t *limit, const char *text)
{
    int64_t number = 0;
    if (!*text)
        return fail("Argument required (integer to set it to, or \"unlimited\").");
    if (!take_name(&text, "unlimited", 1) && !evaluate_integer(session, text, &number))
        return false;
    *limit = number <= 0 || number > INT32_MAX ? UINT32_MAX : (uint32_t)number;
    return true;
}

bool do_set(struct session *session, const char *text)
{
    const struct setting *setting = take_setting(&text);
    if (!setting)
        return strchr(text, '=') || strchr(text, '$') || !*text
                   ? set_var(session, text)
                   : fail("Undefined set command: \"%s\".  Try \"help set\".", text);
    void *value = (char *)&session->settings + setting->offset;
    if (setting->choices && !is_one_of(text, setting->choices))
        return fail("In clew, %s can only be: %s.", setting->name, setting->choices);
    switch (setting->kind) {
    case SETTING_SWITCH:
        if (*text && !is_one_of(text, "on 1 yes enable auto off 0 no disable"))
            return fail("\"on\" or \"off\" expected.");
        *(bool *)value = !is_one_of(text, "off 0 no disable");
        return true;
    case SETTING_LIMIT:
        return set_limit(session, value, text);
    case SETTING_TEXT:
        replace_text(value, setting->choices ? text : scratch_format("%s ", text));
        return true;
    case SETTING_ACTION:
        return setting->set(session, text);
    default:
        return true;
    }
}

static const char *value_of(const struct session *session, const struct setting *setting)
{
    const void *value = (const char *)&session->settings + setting->offset;
    switch (setting->kind) {
    case SETTING_SWITCH:
        return *(const bool *)value ? "on" : "off";
    case SETTING_LIMIT:
        return *(const uint32_t *)value == UINT32_MAX
                   ? "unlimited"
                   : scratch_format("%u", *(const uint32_t *)value);
    case SETTING_TEXT:
        return *(char *const *)value;
    case SETTING_FIXED:
        return take_word(&(const char *){setting->choices});
    default:
        return NULL;
    }
}

bool do_show(struct session *session, const char *text)
{
    if (take_name(&text, "version", 3)) {
        say("clew %s\n", clew_version());
        return true;
    }
    const struct setting *chosen = *text ? take_setting(&text) : NULL;
    if (chosen && chosen->show)
        return chosen->show(session, text);
    if (chosen ? !value_of(session, chosen) : *text)
        return fail("That is not a setting that clew keeps.  Try \"show\".");
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        const char *value = value_of(session, &settings[i]);
        if (value && (!chosen || chosen == &settings[i]))
            say("%s is %s.\n", settings[i].name, value);
    }
    return true;
}

bool do_unset(struct session *session, const char *text)
{
    if (take_name(&text, "environment", 1))
        return unset_environment(session, text);
    if (!take_name(&text, "substitute-path", 1))
        return fail("\"unset\" must be followed by \"environment\" or \"substitute-path\".");
    texts_clear(&session->substitutions);
    forget_sources(session);
    return true;
}
