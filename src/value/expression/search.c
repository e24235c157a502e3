/* A target's symbols: by regular expression, by name and by address. */
#include <clew/evaluate.h>
#include <regex.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/table.h"
#include "module/symbols.h"
#include "symbolize/demangle.h"
#include "value/symbols.h"

struct symbol_search {
    clew_target *target;
    clew_symbol_kind kind;
    regex_t regex;
    const char *hint; /* matches the last part of every name that `regex` does, or its encoding */
    const clew_loaded_module *home;
    struct arena scratch;
    struct table addresses; /* that are taken */
    struct vector found;    /* of clew_target_symbol */
};

static void take_symbol(struct symbol_search *search, clew_target_symbol symbol)
{
    if (regexec(&search->regex, symbol.name, 0, NULL, 0) != 0)
        return;
    symbol.kind = search->kind;
    symbol.module = search->home->module;
    symbol.name = arena_strdup(value_arena(search->target), symbol.name);
    if (symbol.die.tag) {
        const char *file = clew_die_attribute(symbol.die, DW_AT_decl_file).string;
        symbol.file = file ? file : clew_die_name(clew_die_unit(symbol.die).root);
        symbol.line = (uint32_t)clew_die_attribute(symbol.die, DW_AT_decl_line).number;
    }
    if (symbol.die.tag && symbol.address)
        table_put(&search->addresses, symbol.address, search, &search->scratch);
    if (symbol.name)
        VECTOR_PUSH(&search->found, symbol);
}

static void take_die(struct symbol_search *search, clew_die die)
{
    clew_target_symbol symbol = {.die = die};
    if (search->kind != CLEW_SYMBOL_TYPE && clew_die_address(die, &symbol.address))
        symbol.address += search->home->bias;
    else if (search->kind != CLEW_SYMBOL_TYPE && !clew_die_attribute(die, DW_AT_location).kind)
        return;
    char buffer[MOST_NAME_SIZE];
    struct writer writer = writer_to_string(buffer, sizeof buffer);
    write_qualified_name(&writer, die);
    symbol.name = writer_string(&writer);
    take_symbol(search, symbol);
}

static void search_dwarf(struct symbol_search *search)
{
    static const unsigned function_tag = DW_TAG_subprogram;
    static const unsigned variable_tag = DW_TAG_variable;
    clew_search wanted = clew_type_search("");
    if (search->kind != CLEW_SYMBOL_TYPE) {
        wanted.tags = search->kind == CLEW_SYMBOL_FUNCTION ? &function_tag : &variable_tag;
        wanted.tag_count = 1;
    }
    wanted.name = search->hint;
    wanted.match = CLEW_MATCH_REGEX;
    wanted.definitions_only = wanted.outer_only = true;
    struct module_values *module = values_of_module(search->target, search->home->module);
    clew_dies *found =
        module && module->dwarf ? clew_dwarf_find(module->dwarf, &wanted, NULL) : NULL;
    for (size_t i = 0; found && i < found->count; i++)
        take_die(search, found->items[i]);
    clew_dies_free(found);
}

static void take_if_undescribed(void *context, const struct symbol *symbol)
{
    struct symbol_search *search = context;
    uint64_t address = symbol->address + search->home->bias;
    if (symbol->kind != (search->kind == CLEW_SYMBOL_FUNCTION ? SYMBOL_FUNCTION : SYMBOL_DATA) ||
        table_get(&search->addresses, address))
        return;
    struct arena_mark mark = arena_mark(&search->scratch);
    const char *name = demangle(symbol->name, &search->scratch, DEMANGLE_ALL);
    take_symbol(search, (clew_target_symbol){.name = name, .address = address});
    arena_rewind(&search->scratch, mark);
}

static void search_symbol_tables(struct symbol_search *search)
{
    clew_module *module = search->home->module;
    struct workspace *work = module_borrow_workspace(module);
    if (work) {
        module_each_symbol(module, take_if_undescribed, search, work);
        module_return_workspace(module, work);
    }
}

static int compare_symbols(const void *first, const void *second)
{
    const clew_target_symbol *a = first;
    const clew_target_symbol *b = second;
    int by_address = (a->address > b->address) - (a->address < b->address);
    int order = a->file && b->file   ? strcmp(a->file, b->file)
                : a->file || b->file ? !a->file - !b->file
                                     : by_address;
    if (order == 0)
        order = strcmp(a->name, b->name);
    return order ? order : by_address;
}

/* Every unit that includes a header has its types. */
static size_t sort_and_merge(clew_target_symbol *symbols, size_t count)
{
    size_t kept = 0;
    if (count)
        qsort(symbols, count, sizeof *symbols, compare_symbols);
    for (size_t i = 0; i < count; i++) {
        if (!kept || compare_symbols(&symbols[kept - 1], &symbols[i]) != 0 ||
            symbols[kept - 1].die.tag != symbols[i].die.tag)
            symbols[kept++] = symbols[i];
    }
    return kept;
}

/* DWARF is searched by names without their scopes. Only a plain word is sure to be seen there. */
static const char *hint_for(const char *regex, clew_symbol_kind kind)
{
    const char *word = regex + (regex[0] == '^');
    bool is_plain = word[0] && !strpbrk(word, ":.[]()|*+?{}\\^$<>, ");
    return is_plain && kind != CLEW_SYMBOL_TYPE ? word : ".";
}

bool clew_target_search(clew_target *target, clew_symbol_kind kind, const char *regex,
                        const clew_target_symbol **symbols, size_t *count, clew_error *error)
{
    struct symbol_search search = {target, kind, .hint = hint_for(regex, kind)};
    if (regcomp(&search.regex, regex[0] ? regex : "^", REG_EXTENDED | REG_NOSUB) != 0)
        return fail(error, CLEW_ERROR_ARGUMENT, "the regular expression is invalid");
    struct arena list = {0};
    search.found = vector_in(&list);
    size_t module_count;
    const clew_loaded_module *modules = clew_target_modules(target, &module_count);
    for (size_t i = 0; i < module_count; i++) {
        search.home = &modules[i];
        search_dwarf(&search);
        if (kind != CLEW_SYMBOL_TYPE)
            search_symbol_tables(&search);
    }
    *count = search.found.count = sort_and_merge(search.found.items, search.found.count);
    *symbols =
        *count ? VECTOR_FREEZE(&search.found, clew_target_symbol, value_arena(target)) : NULL;
    bool is_whole = !list.exhausted && (*symbols || !*count);
    regfree(&search.regex);
    arena_release(&search.scratch);
    arena_release(&list);
    return is_whole || fail_no_memory(error);
}

bool clew_target_address_of(clew_target *target, const char *name, uint64_t *address)
{
    return clew_value_address(clew_target_find(target, NULL, name), address);
}

const char *clew_target_symbol_at(clew_target *target, uint64_t address, uint64_t *offset)
{
    struct symbol symbol;
    if (!target_symbol_at(target, address, &symbol))
        return NULL;
    if (offset)
        *offset = address - symbol.address;
    return demangle(symbol.name, value_arena(target), DEMANGLE_ALL);
}
