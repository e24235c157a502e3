/* What the line table says: `info line` and `info source`. */
#include <string.h>

#include "cli/debug/frames.h"
#include "cli/debug/places.h"
#include "cli/debug/sources.h"
#include "cli/debug/type_names.h"

/* The stretch of one line's code that holds `address`. */
struct stretch {
    uint64_t address;
    clew_line_row start;
    uint64_t end;           /* 0 until it is found */
    bool has_discriminator; /* since the line last changed */
};

/* As gdb does, this takes a line's rows as one once a discriminator has told its blocks apart. */
static bool visit_row(void *context, const clew_line_row *row)
{
    struct stretch *stretch = context;
    const clew_line_row *start = &stretch->start;
    if (row->is_dropped || (!row->line && !row->ends_sequence))
        return true;
    bool is_same = !row->ends_sequence && row->line == start->line && row->file == start->file;
    stretch->has_discriminator = (is_same && stretch->has_discriminator) || row->discriminator;
    if (is_same && stretch->has_discriminator)
        return true;
    if (start->line && start->address <= stretch->address && stretch->address < row->address) {
        stretch->end = row->address;
        return false;
    }
    bool is_statement =
        row->is_statement || (start->is_statement && start->address == row->address);
    stretch->start = row->ends_sequence ? (clew_line_row){0} : *row;
    stretch->start.is_statement = is_statement;
    return true;
}

static struct stretch stretch_at(clew_die die, uint64_t address)
{
    struct stretch stretch = {.address = address};
    clew_unit_lines(die, visit_row, &stretch);
    return stretch;
}

bool starts_line(clew_die die, uint64_t address)
{
    struct stretch stretch = stretch_at(die, address);
    return stretch.end && stretch.start.address == address && stretch.start.is_statement;
}

static void close_dwarf(void *dwarf)
{
    clew_dwarf_close(dwarf);
}

/* Sets `*bias` if there is a unit. */
static clew_die unit_at(struct session *session, uint64_t address, uint64_t *bias)
{
    const clew_locations *locations = locate(session, address);
    if (!locations || !locations->items->module)
        return (clew_die){0};
    *bias = address - locations->items->address;
    clew_dwarf *dwarf =
        scratch_adopt(clew_dwarf_open(locations->items->module, 0, NULL), close_dwarf);
    return dwarf ? clew_dwarf_unit_at(dwarf, address - *bias) : (clew_die){0};
}

bool info_line(struct session *session, const char *text)
{
    clew_place place;
    clew_site site;
    if (!*text && !need_listing(session))
        return false;
    if (!parse_place(session, *text ? text : scratch_format("%u", session->listing.line), &place) ||
        !need_site(session, &place, &site))
        return false;
    if (place.function)
        move_to_entry(session, &site);
    clew_target *target = current_target(session);
    uint64_t bias = 0;
    clew_die unit = unit_at(session, site.address, &bias);
    struct stretch stretch = stretch_at(unit, site.address - bias);
    if (!stretch.end || !site.file) {
        say("No line number information available for address %s\n",
            describe_address(target, site.address));
        return true;
    }
    const char *start = describe_address(target, stretch.start.address + bias);
    say("Line %u of \"%s\" ", place.line ? place.line : site.line,
        shown_path(session, site.file, site.address));
    if (place.line && place.line != site.line)
        say("is at address %s but contains no code.\n", start);
    else
        say("starts at address %s and ends at %s.\n", start,
            describe_address(target, stretch.end + bias));
    list_from(session, site.file, site.line, site.address);
    session->examined.address = stretch.start.address + bias;
    session->examined.has_address = true;
    return true;
}

const char *language_name(clew_language language)
{
    static const char *const names[] = {[CLEW_LANGUAGE_C] = "c",
                                        [CLEW_LANGUAGE_CXX] = "c++",
                                        [CLEW_LANGUAGE_RUST] = "rust",
                                        [CLEW_LANGUAGE_GO] = "go"};
    return names[language];
}

bool info_source(struct session *session, const char *text)
{
    (void)text;
    const struct listing *listing = &session->listing;
    if (!listing->file || !need_target(session)) {
        say("No current source file.\n");
        return true;
    }
    struct source *source = source_at(session, listing->file, listing->address);
    uint64_t bias;
    clew_die unit = unit_at(session, listing->address, &bias);
    const char *folder = clew_die_attribute(unit, DW_AT_comp_dir).string;
    const char *producer = clew_die_attribute(unit, DW_AT_producer).string;
    say("Current source file is %s\n", source->shown);
    if (folder)
        say("Compilation directory is %s\n", folder);
    if (!read_source(session, source)) {
        say("Located in %s\n", source->found_at);
        say("Contains %zu line%s.\n", source->lines.count, source->lines.count == 1 ? "" : "s");
    }
    if (!unit.tag)
        return true;
    say("Source language is %s.\n", language_name(language_of(unit)));
    say("Producer is %s.\n", producer ? producer : "unknown");
    say("Compiled with DWARF %u debugging format.\n", clew_die_unit(unit).version);
    return true;
}
