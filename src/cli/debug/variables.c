/* The history of values, and convenience variables. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/debug/values.h"
#include "cli/grow_array.h"

struct variable {
    char *name;
    clew_saved_value *saved; /* NULL for a number of our own, which needs no target to be set */
    int64_t number;
};

static struct variable *find_variable(const struct session *session, const char *name)
{
    for (size_t i = 0; i < session->variable_count; i++) {
        if (strcmp(session->variables[i].name, name) == 0)
            return &session->variables[i];
    }
    return NULL;
}

/* `$` and `$$N` count back from the last value, and `$N` on from the first. */
static clew_saved_value *from_history(const struct session *session, const char *name)
{
    size_t count = session->history_count, number = strtoul(name + (*name == '$'), NULL, 10);
    if (*name == '$')
        number = count - (name[1] ? number : 1);
    else if (!number)
        number = count;
    return number >= 1 && number <= count ? session->history[number - 1] : NULL;
}

clew_value *get_variable(void *context, clew_target *target, const char *name)
{
    struct session *session = context;
    if (!*name || *name == '$' || isdigit((unsigned char)*name)) {
        clew_saved_value *saved = from_history(session, name);
        return saved ? clew_value_restore(saved, target) : NULL;
    }
    if (strcmp(name, "_thread") == 0)
        return clew_value_of_integer(
            target, session->thread ? thread_number(session, session->thread->id) : 0);
    const struct variable *variable = find_variable(session, name);
    if (!variable)
        return NULL;
    return variable->saved ? clew_value_restore(variable->saved, target)
                           : clew_value_of_integer(target, variable->number);
}

static void free_saved(void *saved)
{
    clew_saved_value_free(saved);
}

void unset_variable(struct session *session, const char *name)
{
    struct variable *variable = find_variable(session, name);
    if (!variable)
        return;
    scratch_adopt(variable->name, free);
    scratch_adopt(variable->saved, free_saved); /* `$i++` is still to give its old value */
    remove_item(session->variables, &session->variable_count,
                (size_t)(variable - session->variables), sizeof *variable);
}

static void put(struct session *session, const char *name, clew_saved_value *saved, int64_t number)
{
    unset_variable(session, name);
    session->variables =
        grow_array(session->variables, session->variable_count, sizeof *session->variables);
    session->variables[session->variable_count++] =
        (struct variable){lasting_copy(name), saved, number};
}

bool set_variable(void *context, const char *name, clew_value *value)
{
    bool is_name = isalpha((unsigned char)*name) || *name == '_';
    clew_saved_value *saved = is_name ? clew_value_save(value) : NULL;
    if (saved)
        put(context, name, saved, 0);
    return saved;
}

void set_number(struct session *session, const char *name, int64_t number)
{
    put(session, name, NULL, number);
}

size_t record_value(struct session *session, clew_value *value)
{
    session->history = grow_array(session->history, session->history_count, sizeof(void *));
    session->history[session->history_count++] = clew_value_save(value);
    return session->history_count;
}
