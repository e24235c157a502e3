/* Reading everything, so that each flaw is noted, and checking what the reader takes on trust. */
#include "base/sort.h"
#include "base/workers.h"
#include "dwarf/unit_map.h"
#include "dwarf/walk.h"
#include "query/cfi_rows.h"
#include "query/expression_text.h"

struct start_cache {
    struct arena arena;
    struct table by_unit;
};

struct checker {
    struct start_cache *cache;
    struct query *query;
    struct unit *unit;
    struct vector starts; /* of uint64_t: the offsets of the unit's DIEs */
    uint64_t die_offset;
    clew_line_row last_row;
};

static void forgive(const struct checker *checker, uint64_t offset, const char *what)
{
    dwarf_forgive(checker->unit->dwarf, checker->unit->section, offset, what);
}

/* A DW_AT_sibling that has to be checked when its DIE's children end. */
struct promise {
    uint64_t die_offset;
    uint64_t sibling_offset; /* 0 if the DIE states none */
};

static void check_siblings(struct checker *checker, struct vector *open, size_t depth,
                           uint64_t offset)
{
    /* Each level that closed before `offset` took one byte. */
    for (; open->count > depth; open->count--) {
        const struct promise *promise = (struct promise *)open->items + open->count - 1;
        if (promise->sibling_offset &&
            promise->sibling_offset != offset - (open->count - 1 - depth))
            forgive(checker, promise->die_offset,
                    "DW_AT_sibling is not where the DIE's children end");
    }
}

static void check_structure(struct checker *checker)
{
    struct unit *unit = checker->unit;
    struct vector open = vector_in(&checker->query->work->scratch);
    struct walk walk = walk_from(unit, unit->root_offset);
    for (; walk_next(&walk); walk_skip_values(&walk)) {
        struct die die = walk_die(&walk);
        check_siblings(checker, &open, walk.depth, die.offset);
        struct value sibling = die_attribute(&die, DW_AT_sibling);
        struct promise promise = {
            die.offset, sibling.class == VALUE_UNIT_REFERENCE ? unit->offset + sibling.number : 0};
        VECTOR_PUSH(&open, promise);
        VECTOR_PUSH(&checker->starts, die.offset);
    }
    if (walk.cursor.failed)
        return;
    if (walk.next_depth > 0)
        forgive(checker, unit->offset, "the unit ends inside a list of children");
    uint64_t end = unit_offset_of(unit, walk.cursor.at);
    while (!cursor_at_end(&walk.cursor)) {
        if (cursor_u8(&walk.cursor) != 0) {
            forgive(checker, end, "the unit goes on after its root DIE has ended");
            break;
        }
    }
}

static bool add_start(void *starts, clew_die die, size_t depth)
{
    (void)depth;
    return vector_push(starts, &die.offset, sizeof die.offset);
}

/* The offsets of a unit's DIEs, kept for all the units that one worker checks. */
static const struct vector *die_starts(struct checker *checker, struct unit *unit)
{
    struct start_cache *cache = checker->cache;
    struct vector *starts = table_get(&cache->by_unit, (uintptr_t)unit);
    if (starts || !(starts = ARENA_NEW(&cache->arena, struct vector)))
        return starts;
    *starts = vector_in(&cache->arena);
    bool is_whole =
        clew_die_walk(public_die_at(checker->query, unit, unit->root_offset), add_start, starts);
    return is_whole && table_put(&cache->by_unit, (uintptr_t)unit, starts, &cache->arena) ? starts
                                                                                          : NULL;
}

/* A reference into the middle of a DIE often lands on a byte that is a valid abbreviation code. */
static bool starts_a_die(struct checker *checker, clew_die target)
{
    const struct vector *starts =
        target.unit == checker->unit ? &checker->starts : die_starts(checker, target.unit);
    return !starts || offsets_hold(starts, starts->count, target.offset);
}

static bool discard(void *context, const char *bytes, size_t size)
{
    (void)context, (void)bytes, (void)size;
    return true;
}

static bool check_location(void *context, const clew_expression *location)
{
    struct checker *checker = context;
    struct sink_writer nowhere;
    struct expression_printer printer = {sink_writer_open(&nowhere, discard, NULL),
                                         &file_of(checker->unit)->file->object, checker->unit,
                                         true};
    if (!write_expression(&printer, (struct span){location->bytes, location->size}))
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

static bool check_attribute(void *context, const clew_attribute *attribute)
{
    struct checker *checker = context;
    if (attribute->kind == CLEW_ATTRIBUTE_DIE && !starts_a_die(checker, attribute->die))
        forgive(checker, checker->die_offset, "a reference points into the middle of a DIE");
    if (attribute->kind == CLEW_ATTRIBUTE_DIE && is_origin(attribute->name) &&
        dies_are_same(attribute->die, attribute->owner))
        forgive(checker, checker->die_offset, "the DIE is its own origin");
    if (attribute->kind == CLEW_ATTRIBUTE_UNREADABLE &&
        !unit_home(checker->unit)->dwarf->is_split && attribute->name != DW_AT_decl_file &&
        attribute->name != DW_AT_call_file && attribute->name != DW_AT_sibling)
        forgive(checker, checker->die_offset, "an attribute points to nothing that can be read");
    if (attribute->name == DW_AT_ranges || attribute->name == DW_AT_high_pc)
        clew_die_ranges(attribute->owner, pass_range, NULL);
    clew_attribute_locations(attribute, check_location, checker);
    return true;
}

static bool check_die(void *context, clew_die die, size_t depth)
{
    (void)depth;
    ((struct checker *)context)->die_offset = die.offset;
    clew_die_attributes(die, check_attribute, context);
    return true;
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

static bool check_unit(void *caches, struct query *query, struct unit *unit, size_t index,
                       unsigned worker)
{
    (void)index;
    struct checker checker = {.cache = (struct start_cache *)caches + worker,
                              .query = query,
                              .unit = unit,
                              .starts = vector_in(&query->work->scratch)};
    if (unit_is_skeleton(unit))
        forgive(&checker, unit->offset, "the skeleton's split unit was not found");
    check_structure(&checker);
    clew_die root = public_die_at(query, unit, unit->root_offset);
    clew_die_walk(root, check_die, &checker);
    if (!unit_is_of_a_type(unit) && unit->type != DW_UT_partial)
        clew_unit_lines(root, check_row, &checker);
    return true;
}

static bool check_units(clew_dwarf *dwarf)
{
    struct start_cache caches[MOST_WORKERS] = {0};
    bool is_done = for_each_unit(dwarf, check_unit, caches);
    for (size_t i = 0; i < MOST_WORKERS; i++)
        arena_release(&caches[i].arena);
    return is_done;
}

struct reporter {
    clew_flaw_visitor *visit;
    void *context;
    size_t count;
};

static void report(void *context, const clew_error *flaw)
{
    struct reporter *reporter = context;
    reporter->count++;
    reporter->visit(reporter->context, flaw);
}

static bool pass_row(void *context, const clew_cfi_row *row)
{
    (void)context, (void)row;
    return true;
}

struct ordered_flaw {
    uint64_t offset;
    clew_error error;
};

/* Workers find them in any order. */
static void report_file(struct reporter *reporter, struct dwarf *file, struct arena *scratch)
{
    struct vector flaws = vector_in(scratch);
    lock_acquire(&file->flaws.lock);
    for (size_t i = 0; i < file->flaws.errors.count; i++) {
        const clew_error *error = (clew_error *)file->flaws.errors.items + i;
        struct ordered_flaw flaw = {error->offset, *error};
        VECTOR_PUSH(&flaws, flaw);
    }
    lock_release(&file->flaws.lock);
    sort_by_key(flaws.items, flaws.count, sizeof(struct ordered_flaw), scratch);
    for (size_t i = 0; i < flaws.count; i++)
        report(reporter, &((struct ordered_flaw *)flaws.items)[i].error);
}

static void report_files(struct reporter *reporter, struct clew_module *module,
                         struct arena *scratch)
{
    /* A file that is missing, or of another build, has no list of flaws. */
    const clew_error *first = clew_module_problem(module);
    if (first && !first->section)
        report(reporter, first);
    lock_acquire(&module->lock);
    const struct module_file *file = module->files;
    struct module_dwarf *loaded = module->dwarfs;
    lock_release(&module->lock);
    for (clew_error damage; file; file = file->next) {
        if (module_file_damage(file, &damage))
            report(reporter, &damage);
    }
    for (; loaded; loaded = loaded->next)
        report_file(reporter, &loaded->dwarf, scratch);
}

size_t clew_dwarf_verify(clew_dwarf *dwarf, clew_flaw_visitor *visit, void *context)
{
    struct clew_module *module = dwarf->module;
    struct reporter reporter = {visit, context, 0};
    struct query query;
    if (!check_units(dwarf) || !query_begin(&query, dwarf)) {
        clew_error error;
        fail_no_memory(&error);
        report(&reporter, &error);
        return reporter.count;
    }
    dwarf_listed_units(dwarf->main, query.work);
    report_files(&reporter, module, &query.work->scratch);
    query_end(&query);
    visit_all_cfi(module, pass_row, report, &reporter);
    return reporter.count;
}
