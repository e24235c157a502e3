#include "module/symbols.h"

#include "base/sort.h"
#include "module/debug_info.h"

/* Building the index costs about as much as this many passes over the table, and memory too. */
#define SCANS_BEFORE_INDEX 4

struct symbol_index {
    const struct symbol *symbols;
    struct range_map ranges; /* values index `symbols` */
};

static const struct object *object_with_symbols(struct clew_module *module, struct workspace *work)
{
    const struct object *program = &module->program->object;
    if (program->has_all_symbols)
        return program;
    module_find_debug_info(module, work);
    const struct module_file *debug_file = module->debug_file;
    return debug_file && debug_file->object.has_all_symbols ? &debug_file->object : program;
}

bool module_has_all_symbols(struct clew_module *module, struct workspace *work)
{
    return object_with_symbols(module, work)->has_all_symbols;
}

void module_each_symbol(struct clew_module *module, symbol_visitor *visit, void *context,
                        struct workspace *work)
{
    object_each_symbol(object_with_symbols(module, work), visit, context);
}

/* Finds the best symbol for one address among those it is shown, in the table's order. */
struct contest {
    uint64_t address;
    struct symbol sized;
    struct symbol nearest; /* with or without a size */
};

static bool is_no_worse(const struct symbol *later, const struct symbol *earlier)
{
    return !earlier->name || later->address > earlier->address ||
           (later->address == earlier->address && later->size >= earlier->size);
}

static void enter_contest(void *context, const struct symbol *symbol)
{
    struct contest *contest = context;
    if (symbol->address > contest->address)
        return;
    if (is_no_worse(symbol, &contest->nearest))
        contest->nearest = *symbol;
    if (contest->address - symbol->address < symbol->size && is_no_worse(symbol, &contest->sized))
        contest->sized = *symbol;
}

static bool contest_winner(const struct contest *contest, struct symbol *winner)
{
    *winner = contest->sized.name ? contest->sized : contest->nearest;
    return contest->sized.name ||
           (winner->name && winner->size == 0 && contest->address < winner->section_end);
}

static void count_symbol(void *count, const struct symbol *symbol)
{
    (void)symbol;
    ++*(size_t *)count;
}

static void collect_symbol(void *symbols, const struct symbol *symbol)
{
    VECTOR_PUSH(symbols, *symbol);
}

static const struct symbol_index *build_index(struct clew_module *module, struct workspace *work)
{
    size_t count = 0;
    module_each_symbol(module, count_symbol, &count, work);
    struct symbol_index *index = ARENA_NEW(&work->keep, struct symbol_index);
    struct vector symbols = vector_in(&work->keep);
    if (!index || !vector_reserve(&symbols, count, sizeof(struct symbol)))
        return NULL;
    module_each_symbol(module, collect_symbol, &symbols, work);
    index->symbols = symbols.items;

    struct arena_mark mark = arena_mark(&work->scratch);
    struct vector ranges = vector_in(&work->scratch);
    vector_reserve(&ranges, symbols.count, sizeof(struct range_entry));
    for (size_t i = 0; i < symbols.count; i++) {
        const struct symbol *symbol = &index->symbols[i];
        uint64_t size = min_u64(max_u64(symbol->size, 1), UINT64_MAX - symbol->address);
        range_map_add(&ranges, (struct range){symbol->address, symbol->address + size}, i);
    }
    index->ranges = range_map_build(&ranges, FIRST_ADDED_WINS, work);
    arena_rewind(&work->scratch, mark);
    return index;
}

/* Enters only the symbols that can win: those that start nearest, and those that hold it. */
static void enter_from_index(struct contest *contest, const struct symbol_index *index)
{
    const struct range_map *ranges = &index->ranges;
    const struct range_entry *entries = ranges->entries;
    size_t started = count_at_most(entries, ranges->count, sizeof *entries, contest->address);
    size_t i = started;
    for (; i > 0 && entries[i - 1].start == entries[started - 1].start; i--)
        enter_contest(contest, &index->symbols[entries[i - 1].value]);
    if (contest->sized.name || started == 0)
        return;
    for (const struct range_entry *holder = &entries[i];
         (holder = range_map_next(ranges, holder, contest->address));)
        enter_contest(contest, &index->symbols[holder->value]);
}

bool module_symbol_at(struct clew_module *module, uint64_t address, struct workspace *work,
                      struct symbol *symbol)
{
    struct contest contest = {.address = address};
    if (module->symbol_scans < SCANS_BEFORE_INDEX) {
        module->symbol_scans++;
        module_each_symbol(module, enter_contest, &contest, work);
        return contest_winner(&contest, symbol);
    }
    if (once_begin(&module->symbols_once)) {
        module->symbols = build_index(module, work);
        once_end(&module->symbols_once);
    }
    if (module->symbols)
        enter_from_index(&contest, module->symbols);
    return contest_winner(&contest, symbol);
}
