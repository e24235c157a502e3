#include "module/symbols.h"

#include "base/sort.h"
#include "module/debug_info.h"
#include "module/symbol_tables.h"

/*
 * In passes that look only for a symbol that holds an address: what a pass over all symbols costs,
 * and about what building the index does, which takes memory too.
 */
#define FULL_SCAN_COST 8
#define INDEX_COST 40

struct symbol_index {
    const struct symbol *symbols;
    struct range_map ranges; /* values index `symbols` */
};

bool module_has_all_symbols(struct clew_module *module, struct workspace *work)
{
    const struct symbol_tables *tables = module_symbol_tables(module, work);
    return tables && (tables->main->has_all_symbols || tables->mini);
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

/* `symbols` is in `work->keep`. */
static const struct symbol_index *build_index(struct vector symbols, struct workspace *work)
{
    struct symbol_index *index = ARENA_NEW(&work->keep, struct symbol_index);
    if (!index)
        return NULL;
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

static const struct symbol_index *index_tables(const struct symbol_tables *tables,
                                               struct workspace *work)
{
    size_t count = 0;
    symbol_tables_visit(tables, count_symbol, &count);
    struct vector symbols = vector_in(&work->keep);
    if (!vector_reserve(&symbols, count, sizeof(struct symbol)))
        return NULL;
    symbol_tables_visit(tables, collect_symbol, &symbols);
    return build_index(symbols, work);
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

static void enter_from_tables(struct contest *contest, struct clew_module *module,
                              struct workspace *work)
{
    const struct symbol_tables *tables = module_symbol_tables(module, work);
    if (module->symbol_scans < INDEX_COST) {
        module->symbol_scans++;
        if (symbol_tables_visit_around(tables, contest->address, enter_contest, contest) &&
            contest->sized.name)
            return;
        module->symbol_scans += FULL_SCAN_COST;
        symbol_tables_visit(tables, enter_contest, contest);
        return;
    }
    if (once_begin(&module->symbols_once)) {
        module->symbols = index_tables(tables, work);
        once_end(&module->symbols_once);
    }
    if (module->symbols)
        enter_from_index(contest, module->symbols);
}

static const char *callee_of(const struct stub *stub, struct clew_module *module,
                             struct workspace *work)
{
    if (stub->callee)
        return stub->callee;
    struct contest contest = {.address = stub->resolver};
    enter_from_tables(&contest, module, work);
    return contest.nearest.address == stub->resolver ? contest.nearest.name : NULL;
}

static const struct symbol_index *index_stubs(struct clew_module *module, struct workspace *work)
{
    const struct object *program = &module->program->object;
    struct arena_mark mark = arena_mark(&work->scratch);
    struct vector listed = vector_in(&work->scratch);
    if (program->format->list_stubs)
        program->format->list_stubs(program, &listed);
    const struct stub *stubs = listed.items;
    struct vector symbols = vector_in(&work->keep);
    vector_reserve(&symbols, listed.count, sizeof(struct symbol));
    for (size_t i = 0; i < listed.count; i++) {
        const char *callee = callee_of(&stubs[i], module, work);
        struct symbol symbol = {
            .name = callee ? ARENA_CONCAT(&work->keep, callee, "@plt") : NULL,
            .address = stubs[i].code.start,
            .size = stubs[i].code.end - stubs[i].code.start,
            .section_end = stubs[i].code.end,
            .kind = SYMBOL_FUNCTION,
        };
        if (symbol.name)
            VECTOR_PUSH(&symbols, symbol);
    }
    arena_rewind(&work->scratch, mark);
    return build_index(symbols, work);
}

static const struct symbol_index *stubs_of(struct clew_module *module, struct workspace *work)
{
    if (once_begin(&module->stubs_once)) {
        module->stubs = index_stubs(module, work);
        once_end(&module->stubs_once);
    }
    return module->stubs;
}

static bool is_among_stubs(const struct object *program, uint64_t address)
{
    const struct object_section *section =
        program->is_relocatable ? NULL : object_section_at(program, address);
    return section && section->holds_stubs;
}

/* In a stripped file, a symbol with no size must not lend its name to the functions after it. */
static bool is_in_later_function(struct clew_module *module, const struct symbol *symbol,
                                 uint64_t address, struct workspace *work)
{
    const struct object *program = &module->program->object;
    if (symbol->size || !program->format->list_function_starts)
        return false;
    if (once_begin(&module->function_starts_once)) {
        module->function_starts = vector_in(&work->keep);
        program->format->list_function_starts(program, &module->function_starts);
        once_end(&module->function_starts_once);
    }
    const uint64_t *starts = module->function_starts.items;
    size_t started = count_at_most(starts, module->function_starts.count, sizeof *starts, address);
    return started && starts[started - 1] > symbol->address;
}

bool module_symbol_at(struct clew_module *module, uint64_t address, struct workspace *work,
                      struct symbol *symbol)
{
    struct contest contest = {.address = module_place_address(module, address, work)};
    enter_from_tables(&contest, module, work);
    if (!contest.sized.name && is_among_stubs(&module->program->object, address) &&
        stubs_of(module, work))
        enter_from_index(&contest, module->stubs);
    if (!contest_winner(&contest, symbol) ||
        is_in_later_function(module, symbol, contest.address, work))
        return false;
    symbol->address -= contest.address - address;
    symbol->section_end -= contest.address - address;
    return true;
}

bool module_own_symbol_at(struct clew_module *module, uint64_t address, struct workspace *work,
                          struct symbol *symbol)
{
    const struct symbol_tables *tables = module_symbol_tables(module, work);
    if (!tables || tables->main == &module->program->object)
        return module_symbol_at(module, address, work, symbol);
    if (once_begin(&module->exports_once)) {
        struct symbol_tables own = *tables;
        own.main = &module->program->object;
        module->exports = index_tables(&own, work);
        once_end(&module->exports_once);
    }
    struct contest contest = {.address = address};
    if (module->exports)
        enter_from_index(&contest, module->exports);
    *symbol = contest.sized;
    return symbol->name != NULL;
}

void module_each_symbol(struct clew_module *module, symbol_visitor *visit, void *context,
                        struct workspace *work)
{
    symbol_tables_visit(module_symbol_tables(module, work), visit, context);
    const struct symbol_index *stubs = stubs_of(module, work);
    for (size_t i = 0; stubs && i < stubs->ranges.count; i++)
        visit(context, &stubs->symbols[stubs->ranges.entries[i].value]);
}
