#include "debugger/places/statements.h"

#include "base/sort.h"
#include "dwarf/operations.h"
#include "value/language.h"
#include "value/spot.h"

/* One for each address. The end of a sequence has no line. */
struct row {
    uint64_t address;
    const char *file;
    uint32_t line;
    bool is_statement;
    bool ends_prologue;
};

struct row_reader {
    struct vector rows;
    clew_line_row last;
    bool line_has_blocks; /* the last line has had a discriminator */
};

bool lines_are_same(struct source_line a, struct source_line b)
{
    return a.number == b.number &&
           (a.file == b.file || (a.file && b.file && strcmp(a.file, b.file) == 0));
}

/* Instructions with no line count to the line before, and so do the blocks of one line's loop. */
static bool take_row(void *context, const clew_line_row *row)
{
    struct row_reader *reader = context;
    if (row->is_dropped || (!row->line && !row->ends_sequence))
        return true;
    bool is_same_line = row->line == reader->last.line && row->file == reader->last.file &&
                        !reader->last.ends_sequence;
    reader->line_has_blocks = row->discriminator || (is_same_line && reader->line_has_blocks);
    reader->last = *row;
    if (is_same_line && reader->line_has_blocks && !row->ends_sequence && !row->ends_prologue)
        return true;
    struct row kept = {row->address, row->file, row->ends_sequence ? 0 : row->line,
                       row->is_statement && !row->ends_sequence,
                       row->ends_prologue && !row->ends_sequence};
    struct row *rows = reader->rows.items;
    /* A row that covers nothing at the end of a sequence must not claim the next function. */
    while (row->ends_sequence && reader->rows.count &&
           rows[reader->rows.count - 1].address == row->address)
        reader->rows.count--;
    return VECTOR_PUSH(&reader->rows, kept);
}

static size_t keep_one_for_each_address(struct row *rows, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct row row = rows[i];
        struct row *before = kept ? &rows[kept - 1] : NULL;
        if (!before || before->address != row.address) {
            rows[kept++] = row;
            continue;
        }
        bool ends_prologue = before->ends_prologue || row.ends_prologue;
        if (row.is_statement || (row.line && !before->is_statement))
            *before = row;
        before->ends_prologue = ends_prologue;
    }
    return kept;
}

static const struct vector *rows_of(struct module_knowledge *known, clew_die die)
{
    struct vector *rows = die.tag ? table_get(&known->statements, (uintptr_t)die.unit) : NULL;
    if (rows || !die.tag || !(rows = ARENA_NEW(known->arena, struct vector)))
        return rows;
    struct arena scratch = {0};
    struct row_reader reader = {.rows = vector_in(&scratch)};
    clew_unit_lines(die, take_row, &reader);
    if (sort_by_key(reader.rows.items, reader.rows.count, sizeof(struct row), &scratch)) {
        reader.rows.count = keep_one_for_each_address(reader.rows.items, reader.rows.count);
        rows->items = VECTOR_FREEZE(&reader.rows, struct row, known->arena);
        rows->count = rows->items ? reader.rows.count : 0;
    }
    arena_release(&scratch);
    table_put(&known->statements, (uintptr_t)die.unit, rows, known->arena);
    return rows;
}

/* NULL unless it has a line. Such a row is never the last. */
static const struct row *row_at(const struct vector *rows, uint64_t address)
{
    size_t started =
        rows ? count_at_most(rows->items, rows->count, sizeof(struct row), address) : 0;
    const struct row *row =
        started && started < rows->count ? (struct row *)rows->items + started - 1 : NULL;
    return row && row->line ? row : NULL;
}

struct statement statement_at(struct module_knowledge *known, uint64_t address)
{
    const struct row *row =
        known ? row_at(rows_of(known, clew_dwarf_unit_at(known->dwarf, address)), address) : NULL;
    if (!row)
        return (struct statement){0};
    return (struct statement){
        {row->address, row[1].address}, {row->file, row->line}, row->is_statement};
}

struct survey {
    bool is_optimized;
    bool has_variables_in_frame;
};

static bool survey_die(void *context, clew_die die, size_t depth)
{
    struct survey *survey = context;
    clew_attribute location = clew_die_own_attribute(die, DW_AT_location);
    (void)depth;
    survey->is_optimized = location.kind == CLEW_ATTRIBUTE_LOCATION_LIST ||
                           die.tag == DW_TAG_call_site || die.tag == DW_TAG_GNU_call_site;
    survey->has_variables_in_frame |= location.kind == CLEW_ATTRIBUTE_EXPRESSION &&
                                      location.number && location.bytes[0] == DW_OP_fbreg;
    return !survey->is_optimized;
}

/* Optimized code has locations that hold from its first instruction, and no prologue to speak of.
 */
static bool has_prologue(clew_die function, uint64_t entry)
{
    struct survey survey = {0};
    clew_die_walk(function, survey_die, &survey);
    const struct object *program = &function.dwarf->module->program->object;
    const struct arch *arch = arch_for_machine(program->machine);
    struct span code = object_bytes_at(program, entry);
    uint8_t window[CODE_WINDOW] = {0};
    if (code.size)
        memcpy(window, code.data, min_u64(code.size, sizeof window));
    return !survey.is_optimized && (survey.has_variables_in_frame ||
                                    (arch && arch->sets_up_frame && arch->sets_up_frame(window)));
}

static bool take_if_it_holds(void *context, uint64_t start, uint64_t end)
{
    struct range *range = context;
    bool holds = range_holds((struct range){start, end}, range->start);
    if (holds)
        *range = (struct range){start, end};
    return !holds;
}

struct range range_around(clew_die die, uint64_t address)
{
    struct range range = {address, address};
    clew_die_ranges(die, take_if_it_holds, &range);
    return range;
}

uint64_t end_of_prologue(struct module_knowledge *known, clew_die function, uint64_t entry)
{
    const struct vector *rows = function.tag ? rows_of(known, function) : NULL;
    const struct row *first = row_at(rows, entry);
    if (!first)
        return entry;
    const struct row *last = (struct row *)rows->items + rows->count - 1;
    uint64_t end = range_around(function, entry).end;
    for (const struct row *row = first; row < last && row->address < end; row++) {
        if (row->ends_prologue)
            return max_u64(row->address, entry);
    }
    /* gcc marks no end, but starts a row there. */
    return first[1].line && first[1].address < end && has_prologue(function, entry)
               ? first[1].address
               : entry;
}

struct module_knowledge *knowledge_of(struct clew_target *target, clew_module *module)
{
    return values_of_module(target, module) ? target_knowledge_of(target, module) : NULL;
}

struct nest nest_at(struct module_knowledge *known, uint64_t address)
{
    const struct spot *spot = known ? spot_at(known->values, address) : NULL;
    bool has_calls = spot && spot->call_count;
    return (struct nest){address, has_calls ? spot->calls : NULL,
                         has_calls ? (uint32_t)spot->call_count - 1 : 0};
}

static const struct call *call_at(const struct nest *nest, uint32_t depth)
{
    static const struct call none;
    return nest->calls ? &nest->calls[nest->depth - depth] : &none;
}

clew_die nest_call(const struct nest *nest, uint32_t depth)
{
    return call_at(nest, depth)->function;
}

clew_die nest_scope(const struct nest *nest, uint32_t depth)
{
    return call_at(nest, depth)->scope;
}

static bool starts_at(clew_die call, uint64_t address)
{
    uint64_t entry;
    struct range before = range_around(call, address - 1);
    return before.start == before.end || (clew_die_address(call, &entry) && entry == address);
}

uint32_t nest_entered_depth(const struct nest *nest)
{
    uint32_t depth = nest->depth;
    bool is_go = call_at(nest, 0)->language == &language_go;
    while (!is_go && depth > 0 && starts_at(nest_call(nest, depth), nest->address))
        depth--;
    return depth;
}

uint32_t nest_depth_of(const struct nest *nest, clew_die call)
{
    for (uint32_t depth = 0; depth <= nest->depth; depth++) {
        if (dies_are_same(nest_call(nest, depth), call))
            return depth;
    }
    return UINT32_MAX;
}

struct source_line nest_line(const struct nest *nest, uint32_t depth, struct source_line innermost)
{
    if (depth >= nest->depth)
        return innermost;
    clew_die call = nest_call(nest, depth + 1);
    return (struct source_line){clew_die_own_attribute(call, DW_AT_call_file).string,
                                (uint32_t)clew_die_own_attribute(call, DW_AT_call_line).number};
}
