#include "query/check_unit.h"

#include "base/workers.h"
#include "dwarf/walk.h"
#include "query/expression_text.h"
#include "query/line_rows.h"

/* What one worker keeps for all the units that it checks. */
struct memory {
    struct arena arena;
    struct table starts; /* of the units that others refer to */
    struct table line_tables;
};

/* A DW_AT_sibling that has to be checked when its DIE's children end. */
struct promise {
    uint64_t die_offset;
    uint64_t sibling_offset; /* 0 if the DIE states none */
};

struct checker {
    struct memory *memory;
    struct unit *unit;
    const uint8_t *starts;
    struct vector open; /* of struct promise, by depth */
    uint64_t die_offset;
    struct expression_printer expressions;
    clew_line_row last_row;
};

static void forgive(const struct checker *checker, uint64_t offset, const char *what)
{
    dwarf_forgive(checker->unit->dwarf, checker->unit->section, offset, what);
}

/* A bit for each byte of the unit, set where a DIE starts. The walk is left where the DIEs end. */
static const uint8_t *mark_starts(struct walk *shared_walk, struct arena *arena)
{
    struct walk walk = *shared_walk;
    const struct unit *unit = walk.unit;
    uint8_t *starts = ARENA_ARRAY(arena, uint8_t, (unit->end - unit->offset) / 8 + 1);
    for (; starts && walk_next(&walk); walk_skip_values(&walk)) {
        uint64_t place = walk_offset(&walk) - unit->offset;
        starts[place / 8] |= (uint8_t)(1 << place % 8);
    }
    *shared_walk = walk;
    return starts;
}

static const uint8_t *starts_of(struct memory *memory, struct unit *unit)
{
    const uint8_t *starts = table_get(&memory->starts, (uintptr_t)unit);
    if (starts)
        return starts;
    struct walk walk = walk_from(unit, unit->root_offset);
    if ((starts = mark_starts(&walk, &memory->arena)))
        table_put(&memory->starts, (uintptr_t)unit, (void *)starts, &memory->arena);
    return starts;
}

/* A reference into the middle of a DIE often lands on a byte that is a valid abbreviation code. */
static bool starts_a_die(const struct checker *checker, const clew_die *target)
{
    struct unit *unit = target->unit;
    const uint8_t *starts =
        unit == checker->unit ? checker->starts : starts_of(checker->memory, unit);
    uint64_t place = target->offset - unit->offset;
    return !starts || starts[place / 8] >> place % 8 & 1;
}

/* `walk` has passed the root and all below it. */
static void check_end(const struct checker *checker, struct walk *walk)
{
    const struct unit *unit = checker->unit;
    if (walk->cursor.failed)
        return;
    if (walk->next_depth > 0)
        forgive(checker, unit->offset, "the unit ends inside a list of children");
    uint64_t end = unit_offset_of(unit, walk->cursor.at);
    while (!cursor_at_end(&walk->cursor)) {
        if (cursor_u8(&walk->cursor) != 0) {
            forgive(checker, end, "the unit goes on after its root DIE has ended");
            break;
        }
    }
}

static void check_siblings(struct checker *checker, size_t depth, uint64_t offset)
{
    /* Each level that closed before `offset` took one byte. */
    for (struct vector *open = &checker->open; open->count > depth; open->count--) {
        const struct promise *promise = (struct promise *)open->items + open->count - 1;
        if (promise->sibling_offset &&
            promise->sibling_offset != offset - (open->count - 1 - depth))
            forgive(checker, promise->die_offset,
                    "DW_AT_sibling is not where the DIE's children end");
    }
}

static bool discard(void *context, const char *bytes, size_t size)
{
    (void)context, (void)bytes, (void)size;
    return true;
}

static bool check_location(void *context, const clew_expression *location)
{
    struct checker *checker = context;
    if (!write_expression(&checker->expressions, (struct span){location->bytes, location->size}))
        forgive(checker, checker->die_offset,
                "an expression has an unknown operation, or is cut short");
    if (location->start > location->end &&
        dwarf_is_live_code(unit_home(checker->unit)->dwarf, location->start))
        forgive(checker, checker->die_offset, "a location's range ends before it starts");
    return true;
}

static bool pass_range(void *context, uint64_t start, uint64_t end)
{
    (void)context, (void)start, (void)end;
    return true;
}

static void check_reference(const struct checker *checker, const clew_attribute *reference)
{
    if (!starts_a_die(checker, &reference->die))
        forgive(checker, checker->die_offset, "a reference points into the middle of a DIE");
    if (is_origin(reference->name) && dies_are_same(reference->die, reference->owner))
        forgive(checker, checker->die_offset, "the DIE is its own origin");
}

static bool check_attribute(void *context, const clew_attribute *attribute)
{
    struct checker *checker = context;
    unsigned name = attribute->name;
    if (name == DW_AT_sibling && attribute->storage == VALUE_UNIT_REFERENCE)
        ((struct promise *)checker->open.items)[checker->open.count - 1].sibling_offset =
            checker->unit->offset + attribute->stored;
    if (name == DW_AT_ranges || name == DW_AT_high_pc)
        clew_die_ranges(attribute->owner, pass_range, NULL);
    if (attribute->kind == CLEW_ATTRIBUTE_DIE)
        check_reference(checker, attribute);
    else if (attribute->kind == CLEW_ATTRIBUTE_EXPRESSION ||
             attribute->kind == CLEW_ATTRIBUTE_LOCATION_LIST)
        clew_attribute_locations(attribute, check_location, checker);
    else if (attribute->kind == CLEW_ATTRIBUTE_UNREADABLE &&
             !unit_home(checker->unit)->dwarf->is_split && name != DW_AT_decl_file &&
             name != DW_AT_call_file && name != DW_AT_sibling)
        forgive(checker, checker->die_offset, "an attribute points to nothing that can be read");
    return true;
}

static void check_dies(struct checker *checker, struct query *query)
{
    for (struct walk walk = walk_from(checker->unit, checker->unit->root_offset);
         walk_next(&walk);) {
        struct die die = walk_die(&walk);
        struct promise promise = {.die_offset = checker->die_offset = die.offset};
        check_siblings(checker, walk.depth, die.offset);
        if (!VECTOR_PUSH(&checker->open, promise))
            return;
        walk_resume_at(&walk, visit_attributes(query, &die, check_attribute, checker));
    }
}

static bool check_row(void *context, const clew_line_row *row)
{
    struct checker *checker = context;
    struct unit *home = unit_home(checker->unit);
    if (!row->file && !row->ends_sequence)
        dwarf_forgive(home->dwarf, DEBUG_LINE, home->lines_offset,
                      "a row names a file that the table lacks");
    if (!checker->last_row.ends_sequence && !row->is_dropped &&
        row->address < checker->last_row.address)
        dwarf_forgive(home->dwarf, DEBUG_LINE, home->lines_offset,
                      "addresses go back inside a sequence");
    checker->last_row = *row;
    return true;
}

static bool check_unit(void *memories, struct query *query, struct unit *unit, size_t index,
                       unsigned worker)
{
    (void)index;
    struct memory *memory = (struct memory *)memories + worker;
    struct sink_writer nowhere;
    struct walk walk = walk_from(unit, unit->root_offset);
    struct checker checker = {
        .memory = memory,
        .unit = unit,
        .starts = mark_starts(&walk, &query->work->scratch),
        .open = vector_in(&query->work->scratch),
        .expressions = {sink_writer_open(&nowhere, discard, NULL), &file_of(unit)->file->object,
                        unit, true},
    };
    if (!checker.starts)
        return false;
    if (unit_is_skeleton(unit))
        forgive(&checker, unit->offset, "the skeleton's split unit was not found");
    check_end(&checker, &walk);
    check_dies(&checker, query);
    if (has_unseen_lines(unit, &memory->line_tables, &memory->arena))
        clew_unit_lines(public_die_at(query, unit, unit->root_offset), check_row, &checker);
    release_pages(unit);
    return true;
}

bool check_units(clew_dwarf *dwarf)
{
    struct memory memories[MOST_WORKERS] = {0};
    bool is_done = for_each_unit(dwarf, check_unit, memories);
    for (size_t i = 0; i < MOST_WORKERS; i++) {
        is_done &= !memories[i].arena.exhausted;
        arena_release(&memories[i].arena);
    }
    return is_done;
}
