#include "symbolize/dwarf_frames.h"

#include "dwarf/declaration.h"
#include "dwarf/split.h"
#include "dwarf/unit_map.h"
#include "module/debug_info.h"
#include "module/symbols.h"
#include "object/elf.h"

/* Padding between functions is not worth reading every DIE for. */
static bool may_be_in_function(struct locator *locator)
{
    struct symbol symbol;
    return !module_has_all_symbols(locator->module, locator->work) ||
           module_symbol_at(locator->module, locator->address, locator->work, &symbol);
}

/*
 * Linkers give the code that they drop the address 0, where firmware has live code or its vectors.
 * The size of the symbol there, which only ELF states, tells which function is real.
 */
static bool was_dropped(const struct locator *locator, const struct range_entry *function)
{
    const struct object *program = &locator->module->program->object;
    struct symbol symbol;
    return function->start == 0 && program->format == &elf_format && !program->is_relocatable &&
           module_symbol_at(locator->module, 0, locator->work, &symbol) &&
           (symbol.kind == SYMBOL_DATA || symbol.size != function->end);
}

const struct range_entry *skip_dropped(const struct locator *locator,
                                       const struct range_map *functions,
                                       const struct range_entry *range, uint64_t address)
{
    while (range && was_dropped(locator, range))
        range = range_map_next(functions, range, address);
    return range;
}

/* Returns whether only dropped functions cover the address. */
static bool find_function(struct locator *locator, uint64_t address, struct claim *claim)
{
    const struct function_index *index =
        unit_functions(claim->unit, SEARCH_OUTER_SCOPES, locator->work);
    const struct range_entry *range =
        index ? range_map_find_near(&index->ranges, address, &locator->function_hint) : NULL;
    if (index && !range && !index->is_complete && may_be_in_function(locator)) {
        index = unit_functions(claim->unit, SEARCH_EVERYWHERE, locator->work);
        range = index ? range_map_find(&index->ranges, address) : NULL;
    }
    if (!range)
        return false;
    range = skip_dropped(locator, &index->ranges, range, address);
    if (!range)
        return true;
    claim->function = &index->functions[range->value];
    claim->function_address = range->start;
    return false;
}

static bool wants_lines(const struct locator *locator)
{
    return !(locator->flags & CLEW_NAMES_ONLY);
}

struct claim ask_unit(struct locator *locator, struct unit *unit, uint64_t address)
{
    struct claim claim = {.address = address, .unit = unit_with_dies(unit, locator->work)};
    /* In a program of one huge unit, this gives two threads a half each. */
    if (wants_lines(locator) && once_is_running(&claim.unit->functions_once[SEARCH_OUTER_SCOPES]))
        unit_lines(unit, locator->work);
    bool is_dropped = find_function(locator, address, &claim);
    claim.lines = wants_lines(locator) ? unit_lines(unit, locator->work) : NULL;
    claim.sequence =
        claim.lines ? range_map_find_near(&claim.lines->ranges, address, &locator->sequence_hint)
                    : NULL;
    if (is_dropped && claim.sequence && claim.sequence->start == 0)
        claim.sequence = NULL;
    return claim;
}

/* Several units may cover the address. The first with a function wins, else the first with a line.
 */
static void ask_units(struct locator *locator, struct dwarf *dwarf, const struct unit_map *map,
                      uint64_t address, struct claim *best)
{
    size_t *hint = &locator->unit_hints[map == &dwarf->unlisted];
    for (const struct range_entry *range = range_map_find_near(&map->ranges, address, hint);
         range && !best->function; range = range_map_next(&map->ranges, range, address)) {
        struct unit *unit = unit_map_open(dwarf, map, range, locator->work);
        struct claim claim = unit ? ask_unit(locator, unit, address) : (struct claim){0};
        if (claim.function ||
            (wants_lines(locator) ? claim.sequence && !best->sequence : !best->unit))
            *best = claim;
    }
}

struct claim ask_dwarf(struct locator *locator)
{
    struct workspace *work = locator->work;
    uint64_t address = locator->address;
    struct dwarf *dwarf = module_dwarf_at(locator->module, &address, work);
    struct claim claim = {0};
    if (dwarf)
        ask_units(locator, dwarf, dwarf_listed_units(dwarf, work), address, &claim);
    if (dwarf && !claim.unit)
        ask_units(locator, dwarf, dwarf_unlisted_units(dwarf, work), address, &claim);
    return claim;
}

/*
 * When the linker folds identical functions, each keeps its lines at the one address. Take those
 * that start soonest after the declaration of the function that is named, in its file if any do.
 */
static const struct range_entry *sequence_of_function(const struct claim *claim,
                                                      struct workspace *work)
{
    uint64_t address = claim->address;
    const struct range_map *ranges = &claim->lines->ranges;
    const struct range_entry *best = claim->sequence;
    if (!claim->function || !range_map_next(ranges, best, address))
        return best;
    struct declaration declared = declaration_at(claim->unit, claim->function->die_offset, work);
    const char *declared_in = declaration_path(&declared, work);
    uint64_t least_distance = UINT64_MAX;
    for (const struct range_entry *next = best; next;
         next = range_map_next(ranges, next, address)) {
        struct line_row start = line_sequence_start(claim->lines, next);
        const char *file = unit_file_path(claim->unit, start.file, work);
        bool is_elsewhere = !file || !declared_in || strcmp(file, declared_in) != 0;
        uint64_t distance =
            (uint64_t)is_elsewhere << 32 | (uint32_t)(start.line - declared.line.value.number);
        if (distance < least_distance) {
            least_distance = distance;
            best = next;
        }
    }
    return best;
}

static const char *scope_name(struct unit *unit, struct scope *scope, struct workspace *work)
{
    const char *name = atomic_load_explicit(&scope->name, memory_order_acquire);
    if (name)
        return name;
    struct declaration declaration = declaration_at(unit, scope->die_offset, work);
    name = inherited_string(declaration.linkage_name, work);
    atomic_store_explicit(&scope->name_is_plain, !name, memory_order_relaxed);
    if (!name)
        name = inherited_string(declaration.name, work);
    atomic_store_explicit(&scope->name, name, memory_order_release);
    return name;
}

/* `frame` has the innermost place. Each inlined call gives the place in its caller. */
static void push_scopes(struct locator *locator, struct unit *unit, const struct scope_tree *tree,
                        uint64_t address, clew_source_frame frame)
{
    for (uint32_t index = scope_at(tree, address);;) {
        struct scope *scope = &tree->scopes[index];
        frame.function = scope_name(unit, scope, locator->work);
        frame.inlined = index != 0;
        VECTOR_PUSH(locator->frames, frame);
        if (index == 0)
            return;
        if (wants_lines(locator))
            frame = (clew_source_frame){
                .file = unit_file_path(unit, scope->call_file, locator->work),
                .line = scope->call_line,
                .column = scope->call_column,
                .discriminator = scope->call_discriminator,
            };
        index = scope->caller;
    }
}

/* The last row before `row` that has a line, or `row` if its sequence has none. */
static struct line_row earlier_line(const struct line_index *lines,
                                    const struct range_entry *sequence, struct line_row row)
{
    for (struct line_row earlier = row; earlier.address > sequence->start;) {
        earlier = line_at(lines, sequence, earlier.address - 1);
        if (earlier.line)
            return earlier;
    }
    return row;
}

static clew_source_frame innermost_place(struct locator *locator, const struct claim *claim)
{
    const struct range_entry *sequence = sequence_of_function(claim, locator->work);
    struct line_row row = line_at(claim->lines, sequence, claim->address);
    bool skips = row.line == 0 && (locator->flags & CLEW_SKIP_LINE_ZERO);
    if (skips)
        row = earlier_line(claim->lines, sequence, row);
    return (clew_source_frame){
        .file = unit_file_path(claim->unit, row.file, locator->work),
        .line = row.line,
        .column = row.column,
        .discriminator = row.discriminator,
        .line_is_approximate = skips && row.line,
    };
}

struct finding push_claim(struct locator *locator, const struct claim *claim)
{
    clew_source_frame frame =
        claim->sequence ? innermost_place(locator, claim) : (clew_source_frame){0};
    struct finding finding = {.lacks_split_file = unit_is_skeleton(claim->unit)};
    const struct scope_tree *tree = claim_scopes(claim, locator->work);
    if (!tree) {
        if (claim->sequence)
            VECTOR_PUSH(locator->frames, frame);
        return finding;
    }
    push_scopes(locator, claim->unit, tree, claim->address, frame);
    finding.has_function = true;
    finding.is_folded =
        claim->sequence && range_map_next(&claim->lines->ranges, claim->sequence, claim->address);
    finding.function_address = claim->function_address + (locator->address - claim->address);
    finding.name_lacks_scope = tree->scopes[0].name_is_plain && unit_language_mangles(claim->unit);
    return finding;
}

struct finding locate_in_dwarf(struct locator *locator)
{
    struct claim claim = ask_dwarf(locator);
    return claim.unit ? push_claim(locator, &claim) : (struct finding){0};
}
