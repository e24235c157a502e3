/* Finding a command by its name, and describing it. */
#include <string.h>

#include "cli/debug/input.h"

static size_t verb_length(const char *text)
{
    return *text == '!' ? 1 : name_length(text);
}

/* The verb's name that starts with the word, the shortest if there are several; or NULL. */
static const char *name_for(const struct verb *verb, const char *word, size_t size)
{
    const char *best = NULL;
    for (const char *name = verb->names; *name; name = skip_spaces(name + verb_length(name))) {
        if (size && strncmp(name, word, size) == 0 &&
            (!best || verb_length(name) < verb_length(best)))
            best = name;
    }
    return best;
}

const struct verb *take_verb(const struct verb *table, const char **text)
{
    size_t size = verb_length(*text), count = 0;
    const struct verb *found = NULL;
    for (const struct verb *verb = table; verb->names; verb++) {
        const char *name = name_for(verb, *text, size);
        if (!name)
            continue;
        found = verb;
        count++;
        if (verb_length(name) == size) {
            count = 1;
            break;
        }
    }
    if (count != 1)
        return NULL;
    *text = skip_spaces(*text + size);
    return found;
}

/* Someone who types one of these has not made a slip. */
static const struct verb verbs_of_gdb = {
    .names = "jump return signal disassemble disas skip record reverse-continue reverse-next "
             "reverse-step checkpoint layout tui python generate-core-file gcore save search "
             "select-frame with hbreak tcatch target"};

bool refuse_verb(const struct verb *table, const char *text)
{
    size_t size = verb_length(text);
    const char *names = "", *kind = table == verbs ? "" : "info ";
    for (const struct verb *verb = table; verb->names; verb++) {
        const char *name = name_for(verb, text, size);
        if (name)
            names = scratch_format("%s%s%s", names, *names ? ", " : "", take_word(&name));
    }
    const char *word = size ? scratch_copy(text, size) : take_word(&text);
    if (*names)
        return fail("Ambiguous %scommand \"%s\": %s.", kind, word, names);
    const char *known = table == verbs ? name_for(&verbs_of_gdb, word, strlen(word)) : NULL;
    if (known && verb_length(known) == strlen(word))
        return fail("clew does not have gdb's \"%s\".  Try \"help\".", word);
    return fail("Undefined %scommand: \"%s\".  Try \"help%s\".", kind, word, *kind ? " info" : "");
}

static const char *own_name(const struct verb *verb)
{
    return scratch_copy(verb->names, verb_length(verb->names));
}

void add_verb_names(const struct verb *table, struct texts *names)
{
    for (const struct verb *verb = table; verb->names; verb++)
        texts_add(names, own_name(verb));
}

static void describe(const struct verb *table, const struct verb *verb)
{
    const char *prefix = table == verbs ? "" : "info ";
    say("%-38s %s\n", scratch_format("%s%s %s", prefix, own_name(verb), verb->usage),
        verb->summary);
}

bool do_help(struct session *session, const char *text)
{
    const struct verb *table = verbs, *chosen = take_verb(table, &text);
    if (chosen && chosen->run == do_info)
        chosen = take_verb(table = info_verbs, &text);
    if (!chosen && *text)
        return refuse_verb(table, text);
    for (const struct verb *verb = table; verb->names; verb++) {
        if (!chosen || verb == chosen)
            describe(table, verb);
    }
    if (!chosen)
        return true;
    if (chosen->names && strchr(chosen->names, ' '))
        say("Also called:%s\n", strchr(chosen->names, ' '));
    if (chosen->flags & VERB_TAKES_PLACE)
        say("A PLACE is FUNCTION, LINE, FILE:FUNCTION, FILE:LINE, +OFFSET or *ADDRESS.\n");
    return chosen->run != do_set || do_show(session, "");
}

bool do_info(struct session *session, const char *text)
{
    if (!*text)
        return do_help(session, "info");
    const struct verb *verb = take_verb(info_verbs, &text);
    return verb ? verb->run(session, text) : refuse_verb(info_verbs, text);
}
