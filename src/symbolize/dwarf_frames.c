/* The frames that DWARF gives for an address. */
#include "dwarf/declaration.h"
#include "dwarf/functions.h"
#include "dwarf/lines.h"
#include "dwarf/split.h"
#include "dwarf/unit_map.h"
#include "module/debug_info.h"
#include "module/symbols.h"
#include "symbolize/locate.h"

/* What one unit has for the address. */
struct claim {
    struct unit *unit;
    struct function *function;
    uint64_t function_address;
    const struct line_index *lines;
    const struct range_entry *sequence;
};

/* Padding between functions is not worth reading every DIE for. */
static bool may_be_in_function(struct locator *locator)
{
    struct symbol symbol;
    return !module_has_all_symbols(locator->module, locator->work) ||
           module_symbol_at(locator->module, locator->address, locator->work, &symbol);
}

static void find_function(struct locator *locator, uint64_t address, struct claim *claim)
{
    const struct function_index *index =
        unit_functions(claim->unit, SEARCH_OUTER_SCOPES, locator->work);
    const struct range_entry *range = index ? range_map_find(&index->ranges, address) : NULL;
    if (index && !range && !index->is_complete && may_be_in_function(locator)) {
        index = unit_functions(claim->unit, SEARCH_EVERYWHERE, locator->work);
        range = index ? range_map_find(&index->ranges, address) : NULL;
    }
    if (range) {
        claim->function = &index->functions[range->value];
        claim->function_address = range->start;
    }
}

static struct claim ask_unit(struct locator *locator, struct unit *unit, uint64_t address)
{
    struct claim claim = {.unit = unit_with_dies(unit, locator->work)};
    /* In a program of one huge unit, this gives two threads a half each. */
    if (once_is_running(&claim.unit->functions_once[SEARCH_OUTER_SCOPES]))
        unit_lines(unit, locator->work);
    find_function(locator, address, &claim);
    claim.lines = unit_lines(unit, locator->work);
    claim.sequence = claim.lines ? range_map_find(&claim.lines->ranges, address) : NULL;
    return claim;
}

/* Several units may cover the address. The first with a function wins, else the first with a line.
 */
static void ask_units(struct locator *locator, struct dwarf *dwarf, const struct unit_map *map,
                      uint64_t address, struct claim *best)
{
    for (const struct range_entry *range = range_map_find(&map->ranges, address);
         range && !best->function; range = range_map_next(&map->ranges, range, address)) {
        struct unit *unit = unit_map_open(dwarf, map, range, locator->work);
        struct claim claim = unit ? ask_unit(locator, unit, address) : (struct claim){0};
        if (claim.function || (claim.sequence && !best->sequence))
            *best = claim;
    }
}

static struct declaration declaration_at(struct unit *unit, uint64_t offset, struct workspace *work)
{
    struct die die;
    return die_at(unit, offset, work, &die) ? die_declaration(die, work) : (struct declaration){0};
}

/*
 * When the linker folds identical functions, each keeps its lines at the one address. Take those
 * that start soonest after the declaration of the function that is named.
 */
static const struct range_entry *sequence_of_function(const struct claim *claim, uint64_t address,
                                                      struct workspace *work)
{
    const struct range_map *ranges = &claim->lines->ranges;
    const struct range_entry *best = claim->sequence;
    if (!claim->function || !range_map_next(ranges, best, address))
        return best;
    uint64_t declared_at =
        declaration_at(claim->unit, claim->function->die_offset, work).line.value.number;
    uint64_t least_distance = UINT64_MAX;
    for (const struct range_entry *next = best; next;
         next = range_map_next(ranges, next, address)) {
        uint64_t distance = line_sequence_start(claim->lines, next).line - declared_at;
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
        frame = (clew_source_frame){
            .file = unit_file_path(unit, scope->call_file, locator->work),
            .line = scope->call_line,
            .column = scope->call_column,
            .discriminator = scope->call_discriminator,
        };
        index = scope->caller;
    }
}

struct finding locate_in_dwarf(struct locator *locator)
{
    struct workspace *work = locator->work;
    uint64_t address = locator->address;
    struct dwarf *dwarf = module_dwarf_at(locator->module, &address, work);
    if (!dwarf)
        return (struct finding){0};
    struct claim claim = {0};
    ask_units(locator, dwarf, dwarf_listed_units(dwarf, work), address, &claim);
    if (!claim.unit)
        ask_units(locator, dwarf, dwarf_unlisted_units(dwarf, work), address, &claim);
    if (!claim.unit)
        return (struct finding){0};

    clew_source_frame frame = {0};
    if (claim.sequence) {
        struct line_row row =
            line_at(claim.lines, sequence_of_function(&claim, address, work), address);
        frame.file = unit_file_path(claim.unit, row.file, work);
        frame.line = row.line;
        frame.column = row.column;
        frame.discriminator = row.discriminator;
    }
    struct finding finding = {.lacks_split_file = unit_is_skeleton(claim.unit)};
    const struct scope_tree *tree =
        claim.function ? function_scopes(claim.unit, claim.function, work) : NULL;
    if (!tree) {
        VECTOR_PUSH(locator->frames, frame);
        return finding;
    }
    push_scopes(locator, claim.unit, tree, address, frame);
    finding.has_function = true;
    finding.function_address = claim.function_address + (locator->address - address);
    finding.name_lacks_scope = tree->scopes[0].name_is_plain && unit_language_mangles(claim.unit);
    return finding;
}
