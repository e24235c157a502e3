#include "cli/debug/places.h"

#include <string.h>

#include "cli/debug/frames.h"
#include "cli/debug/sources.h"
#include "cli/debug/values.h"

const char *take_file_prefix(const char **text)
{
    const char *colon = *text;
    while ((colon = strchr(colon, ':')) && colon[1] == ':')
        colon += 2;
    if (!colon || memchr(*text, '[', (size_t)(colon - *text))) /* `f[abi:cxx11]` */
        return NULL;
    const char *file = path_from(trimmed(*text, (size_t)(colon - *text)));
    *text = skip_spaces(colon + 1);
    return file;
}

/* `text` is signed if it is an offset. */
static bool place_line(struct session *session, const char *text, int64_t line, clew_place *place)
{
    if (!place->file) {
        bool is_offset = *text == '+' || *text == '-';
        clew_source_frame here = source_frame_of(selected_frame(session));
        if (!is_offset || !here.file) {
            if (!need_listing(session))
                return false;
            here =
                (clew_source_frame){.file = session->listing.file, .line = session->listing.line};
        }
        place->file = scratch_format("%s", here.file);
        if (is_offset && line < UINT32_MAX)
            line += here.line;
    }
    place->line = line < 1 ? 1 : line > UINT32_MAX ? UINT32_MAX : (uint32_t)line;
    return true;
}

bool parse_place(struct session *session, const char *text, clew_place *place)
{
    *place = (clew_place){0};
    if (!*text) {
        clew_frame *frame = need_frame(session, "No default breakpoint location now selected.");
        place->address = clew_frame_pc(frame);
        return frame;
    }
    if (*text == '*')
        return evaluate_address(session, text + 1, &place->address) &&
               (place->address || fail("Cannot access memory at address 0x0"));
    if (!strchr(text + 1, *text) || strchr(text + 1, *text)[1] == '\0')
        text = path_from(text); /* all of it may be in quotes */
    place->file = take_file_prefix(&text);
    const char *rest = text;
    int64_t line;
    if (take_number(&rest, &line))
        return *rest ? fail("Junk at end of line specification: %s", rest)
                     : place_line(session, text, line, place);
    place->function = path_from(text);
    return *text || fail("A line or a function must follow the colon.");
}

static bool find_site(struct session *session, const clew_place *place, clew_site *site)
{
    clew_target *target = current_target(session);
    const clew_site *sites;
    size_t count;
    if (!target || !clew_target_find_sites(target, place, &sites, &count, NULL) || !count)
        return false;
    *site = sites[0];
    return true;
}

bool explain_missing_place(struct session *session, const clew_place *place)
{
    clew_site site;
    if (place->file && !find_site(session, &(clew_place){.file = place->file, .line = 1}, &site))
        fail("No source file named %s.", place->file);
    else if (place->function && place->file)
        fail("Function \"%s\" not defined in \"%s\".", place->function, place->file);
    else if (place->function)
        fail("Function \"%s\" not defined.", place->function);
    else if (place->file)
        return fail("No line %u in file \"%s\".", place->line,
                    shown_path(session, site.file, site.address));
    else
        fail("There is no code at address 0x%" PRIx64 ".", place->address);
    return true;
}

bool need_site(struct session *session, const clew_place *place, clew_site *site)
{
    if (!need_target(session))
        return false;
    if (find_site(session, place, site))
        return true;
    explain_missing_place(session, place);
    return false;
}

void move_to_entry(struct session *session, clew_site *site)
{
    const clew_locations *here = locate(session, site->address);
    if (site->inline_depth || !here || !here->items->function_address)
        return;
    site->address -= here->items->address - here->items->function_address;
    const clew_locations *entry = locate(session, site->address);
    if (entry && entry->items->frame_count) {
        const clew_source_frame *outermost = &entry->items->frames[entry->items->frame_count - 1];
        site->file = outermost->file;
        site->line = outermost->line;
    }
}
