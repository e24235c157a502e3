/* `list`, and the current line from which it goes on. */
#include <string.h>

#include "cli/debug/places.h"
#include "cli/debug/sources.h"

void list_from(struct session *session, const char *file, uint32_t line, uint64_t address)
{
    replace_text(&session->listing.file, file);
    session->listing =
        (struct listing){.file = session->listing.file, .address = address, .line = line};
}

bool need_listing(struct session *session)
{
    if (!need_target(session))
        return false;
    if (session->listing.file)
        return true;
    clew_site site;
    if (!clew_target_find_main(current_target(session), &site) || !site.file)
        return fail("No symbol table is loaded.  Use the \"file\" command.");
    list_from(session, site.file, site.line, site.address);
    return true;
}

bool say_lines(struct session *session, uint32_t first, uint32_t last)
{
    struct source *source = source_at(session, session->listing.file, session->listing.address);
    const char *reason = read_source(session, source);
    if (reason) {
        say("%u\t", first);
        if (source->was_missed)
            say("in %s\n", source->shown);
        else
            say("%s: %s.\n", source->shown, reason);
        return source->was_missed = true;
    }
    if (first > source->lines.count)
        return fail("Line number %u out of range; \"%s\" has %zu lines.", first, source->shown,
                    source->lines.count);
    for (size_t line = first; line <= last && line <= source->lines.count; line++) {
        say("%zu\t", line);
        say_block(source->lines.items[line - 1]);
        say("\n");
    }
    return true;
}

static uint32_t within_range(int64_t line)
{
    return line < 1 ? 1 : line > INT32_MAX ? INT32_MAX : (uint32_t)line;
}

static bool list_range(struct session *session, int64_t first, int64_t last)
{
    if (!say_lines(session, within_range(first), within_range(last)))
        return false;
    session->listing.first = within_range(first);
    session->listing.last = within_range(last);
    return true;
}

static bool list_onward(struct session *session, int64_t first)
{
    return list_range(session, first,
                      (int64_t)within_range(first) + session->settings.list_size - 1);
}

static int64_t first_around_line(const struct session *session)
{
    return within_range((int64_t)session->listing.line - session->settings.list_size / 2);
}

static bool list_backward(struct session *session)
{
    const struct listing *listing = &session->listing;
    int64_t next = listing->first ? listing->first : first_around_line(session);
    if (next <= 1)
        return fail("Already at the start of %s.",
                    shown_path(session, listing->file, listing->address));
    return list_range(session, next - session->settings.list_size, next - 1);
}

/* Makes a place the current line. Unlike a breakpoint's, the line need not have code. */
static bool go_to(struct session *session, const char *text)
{
    clew_place place;
    clew_site site;
    if (!need_target(session) || !parse_place(session, text, &place))
        return false;
    uint32_t line = place.line;
    if (line && session->listing.file && strcmp(place.file, session->listing.file) == 0) {
        list_from(session, place.file, line, session->listing.address);
        return true;
    }
    place.line = line ? 1 : 0;
    if (!need_site(session, &place, &site))
        return false;
    if (place.function)
        move_to_entry(session, &site);
    if (!site.file)
        return fail("No line number known for %s.", text);
    list_from(session, site.file, line ? line : site.line, site.address);
    return true;
}

bool do_list(struct session *session, const char *text)
{
    const struct listing *listing = &session->listing;
    if (strcmp(text, "-") == 0)
        return need_listing(session) && list_backward(session);
    if (!*text || strcmp(text, "+") == 0)
        return need_listing(session) &&
               list_onward(session, listing->last ? listing->last + 1 : first_around_line(session));
    const char *rest = text, *from = take_until(&rest, ",", "(<", ")>");
    if (!*from && !*rest)
        return fail("Two empty args do not say what lines to list.");
    if (!go_to(session, *from ? from : rest))
        return false;
    int64_t line = listing->line;
    if (strlen(from) == strlen(text))
        return list_onward(session, first_around_line(session));
    if (!*from)
        return list_range(session, line - session->settings.list_size + 1, line);
    if (!*rest)
        return list_onward(session, line);
    int64_t offset;
    if (*rest == '+' && take_number(&rest, &offset))
        return list_range(session, line, line + within_range(offset));
    return go_to(session, rest) && list_range(session, line, listing->line);
}
