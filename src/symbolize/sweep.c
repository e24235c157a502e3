#include "symbolize/sweep.h"

#include "base/sort.h"
#include "dwarf/functions.h"
#include "dwarf/lines.h"
#include "dwarf/split.h"
#include "dwarf/unit_map.h"
#include "module/debug_info.h"
#include "module/symbols.h"
#include "symbolize/dwarf_frames.h"

struct edge_collector {
    const struct range_map *code;
    struct vector addresses;
};

static void collect_edges(void *context, const struct symbol *symbol)
{
    struct edge_collector *collector = context;
    uint64_t end = symbol->size ? symbol->address + symbol->size : symbol->section_end;
    if (range_map_find(collector->code, symbol->address)) {
        VECTOR_PUSH(&collector->addresses, symbol->address);
        VECTOR_PUSH(&collector->addresses, end);
    }
}

bool symbol_edges_collect(struct symbol_edges *edges, struct clew_module *module,
                          struct workspace *work, struct arena *arena)
{
    struct edge_collector collector = {&module->code, vector_in(arena)};
    module_each_symbol(module, collect_edges, &collector, work);
    *edges = (struct symbol_edges){collector.addresses.items, collector.addresses.count};
    return !arena->exhausted &&
           sort_by_key(collector.addresses.items, edges->count, sizeof(uint64_t), &work->scratch);
}

/* The key of the first record that comes after the address. */
static ALWAYS_INLINE uint64_t key_after(const void *records, size_t count, size_t record_size,
                                        uint64_t address)
{
    size_t index = count_at_most(records, count, record_size, address);
    return index < count ? record_key(records, index, record_size) : UINT64_MAX;
}

/* Lowers `*end`, an address of the module, to one of the table in hand. */
static void lower(const struct sweep *sweep, uint64_t *end, uint64_t edge)
{
    if (edge != UINT64_MAX)
        *end = min_u64(*end, edge + sweep->shift);
}

/* range_map_find, which also lowers `*end` to where its answer may change. */
static const struct range_entry *find_until(const struct sweep *sweep, const struct range_map *map,
                                            uint64_t address, uint64_t *end)
{
    const struct range_entry *found = range_map_find(map, address);
    lower(sweep, end, key_after(map->entries, map->count, sizeof *map->entries, address));
    lower(sweep, end, found ? found->end : UINT64_MAX);
    return found;
}

/* One sequence's rows. Those that change only the column are passed over. */
struct line_walk {
    const struct line_index *index;
    struct cursor program;
    struct line_row row;
    struct line_row next; /* at UINT64_MAX after the last */
};

static void advance_walk(struct line_walk *walk, uint64_t address)
{
    const struct line_index *index = walk->index;
    struct cursor program = walk->program;
    struct line_row row = walk->row;
    struct line_row next = walk->next;
    while (next.address != UINT64_MAX &&
           (next.address <= address || (next.line == row.line && next.file == row.file))) {
        row = next;
        if (line_run(index->header, &index->advances, &program, &next) != LINE_ROW)
            next.address = UINT64_MAX;
    }
    *walk = (struct line_walk){index, program, row, next};
}

static void start_walks(struct sweep *sweep, const struct line_index *index, uint64_t address)
{
    for (const struct range_entry *range =
             find_until(sweep, &index->ranges, address, &sweep->stretch_end);
         range; range = range_map_next(&index->ranges, range, address)) {
        lower(sweep, &sweep->stretch_end, range->end);
        const struct line_sequence *sequence = &index->sequences[range->value];
        const struct line_checkpoint *first = &index->checkpoints[sequence->first_checkpoint];
        const struct line_checkpoint *nearest =
            first + count_at_most(first, sequence->checkpoint_count, sizeof *first, address) - 1;
        struct line_walk walk = {index, index->header->program, nearest->row, nearest->row};
        walk.program.at = walk.program.end - nearest->program_left;
        VECTOR_PUSH(&sweep->line_walks, walk);
    }
}

/* Reads only the tables that `locate` has had built: the others had no part in its answer. */
static bool enter_unit(struct sweep *sweep, struct unit *unit, uint64_t address)
{
    struct workspace *work = sweep->locator->work;
    const struct line_index *lines = unit_lines(unit, work);
    if (lines)
        start_walks(sweep, lines, address);
    unit = unit_with_dies(unit, work);
    for (enum function_search search = 0; search <= SEARCH_EVERYWHERE; search++) {
        const struct function_index *index =
            once_is_done(&unit->functions_once[search]) ? unit->functions[search] : NULL;
        const struct range_entry *range =
            index ? find_until(sweep, &index->ranges, address, &sweep->stretch_end) : NULL;
        range = range ? skip_dropped(sweep->locator, &index->ranges, range, address) : NULL;
        if (range) {
            sweep->tree = function_scopes(unit, &index->functions[range->value], work);
            return true;
        }
    }
    return false;
}

static bool enter_units(struct sweep *sweep, struct dwarf *dwarf, const struct unit_map *map,
                        uint64_t address)
{
    if (!once_is_done(&map->once))
        return false;
    for (const struct range_entry *range =
             find_until(sweep, &map->ranges, address, &sweep->stretch_end);
         range; range = range_map_next(&map->ranges, range, address)) {
        lower(sweep, &sweep->stretch_end, range->end);
        struct unit *unit = unit_map_open(dwarf, map, range, sweep->locator->work);
        if (unit && enter_unit(sweep, unit, address))
            return true;
    }
    return false;
}

static void enter_stretch(struct sweep *sweep)
{
    struct clew_module *module = sweep->locator->module;
    uint64_t address = sweep->location.address;
    sweep->stretch_end = UINT64_MAX;
    sweep->tree = NULL;
    sweep->line_walks.count = 0;
    sweep->shift = 0;
    find_until(sweep, &module->code, address, &sweep->stretch_end);

    uint64_t placed = module_place_address(module, address, sweep->locator->work);
    sweep->shift = address - placed;
    lower(sweep, &sweep->stretch_end,
          key_after(sweep->symbols.addresses, sweep->symbols.count, sizeof placed, placed));

    struct dwarf *dwarf = module_dwarf_at(module, &address, sweep->locator->work);
    sweep->shift = sweep->location.address - address;
    if (dwarf && !enter_units(sweep, dwarf, &dwarf->listed, address))
        enter_units(sweep, dwarf, &dwarf->unlisted, address);
}

/* Sets the frame's place to the walk's, if that has a file. */
static bool take_place(const struct sweep *sweep, const struct line_walk *walk,
                       clew_source_frame *frame)
{
    frame->file = unit_file_path(walk->index->header->unit, walk->row.file, sweep->locator->work);
    frame->line = walk->row.line;
    return frame->file != NULL;
}

static bool answer_is_from_walk(const struct sweep *sweep)
{
    const struct vector *frames = sweep->locator->frames;
    const clew_source_frame *innermost = frames->items;
    clew_source_frame walked;
    return sweep->line_walks.count == 1 && frames->count &&
           sweep->locator->go_answer_end == UINT64_MAX &&
           take_place(sweep, sweep->line_walks.items, &walked) && walked.file == innermost->file &&
           walked.line == innermost->line;
}

static void ask_again(struct sweep *sweep)
{
    uint64_t address = sweep->location.address;
    locate(sweep->locator, &sweep->location);
    if (address >= sweep->stretch_end)
        enter_stretch(sweep);
    sweep->scope_end = min_u64(sweep->stretch_end, sweep->locator->go_answer_end);
    if (sweep->tree)
        find_until(sweep, &sweep->tree->inlined, address - sweep->shift, &sweep->scope_end);
    struct line_walk *walks = sweep->line_walks.items;
    for (size_t i = 0; i < sweep->line_walks.count; i++)
        advance_walk(&walks[i], address - sweep->shift);
    sweep->follows_lines = answer_is_from_walk(sweep);
}

void sweep_move(struct sweep *sweep, uint64_t address)
{
    sweep->location.address = address;
    sweep->only_line_changed = sweep->follows_lines && address < sweep->scope_end;
    if (sweep->only_line_changed) {
        advance_walk(sweep->line_walks.items, address - sweep->shift);
        sweep->only_line_changed =
            take_place(sweep, sweep->line_walks.items, sweep->locator->frames->items);
    }
    if (!sweep->only_line_changed)
        ask_again(sweep);
}

uint64_t sweep_next_stop(const struct sweep *sweep)
{
    uint64_t stop = sweep->scope_end;
    const struct line_walk *walks = sweep->line_walks.items;
    for (size_t i = 0; i < sweep->line_walks.count; i++)
        lower(sweep, &stop, walks[i].next.address);
    /* Tables that are out of order, or that wrap around, must not hold the sweep in place. */
    return stop > sweep->location.address ? stop : UINT64_MAX;
}

struct sweep sweep_from(struct locator *locator, struct symbol_edges symbols, uint64_t address)
{
    struct sweep sweep = {
        .locator = locator,
        .symbols = symbols,
        .line_walks = vector_in(locator->frames->arena),
    };
    sweep_move(&sweep, address);
    return sweep;
}
