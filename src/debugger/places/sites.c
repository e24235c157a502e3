#include "debugger/places/sites.h"

#include "debugger/places/spelling.h"
#include "module/go_table.h"
#include "module/symbol_tables.h"
#include "module/symbols.h"
#include "query/query.h"
#include "symbolize/demangle.h"
#include "symbolize/source_map.h"

bool place_is_valid(const clew_place *place, clew_error *error)
{
    regex_t regex;
    if (place->regex && regcomp(&regex, place->regex, REG_EXTENDED | REG_NOSUB) != 0)
        return fail(error, CLEW_ERROR_ARGUMENT, "the regular expression is invalid");
    if (place->regex)
        regfree(&regex);
    return place->regex || place->function || (place->file && place->line) || place->address ||
           fail(error, CLEW_ERROR_ARGUMENT,
                "a place needs a function, a file and a line, or an address");
}

static const char *name_of(clew_die function, struct arena *arena)
{
    const char *linkage_name = clew_die_linkage_name(function);
    if (linkage_name && name_is_mangled(linkage_name))
        return arena_strdup(arena, demangle(linkage_name, arena, DEMANGLE_ALL));
    char buffer[KIB];
    struct writer writer = writer_to_string(buffer, sizeof buffer);
    write_qualified_name(&writer, function);
    return arena_strdup(arena, writer_string(&writer));
}

static clew_site make_site(clew_loaded_module loaded, const struct nest *nest, uint32_t depth,
                           struct source_line line, struct arena *arena)
{
    const clew_options *options = loaded.module ? &loaded.module->options : &(clew_options){0};
    return (clew_site){
        .address = nest->address + loaded.bias,
        .module = loaded.module,
        .function = nest_call(nest, depth).tag ? name_of(nest_call(nest, depth), arena) : NULL,
        .file = map_source_path(arena_strdup(arena, line.file), options, arena),
        .line = line.number,
        .inline_depth = depth,
    };
}

void add_site(struct site_search *search, const struct nest *nest, uint32_t depth,
              struct source_line line, const char *name)
{
    if (table_get(&search->taken, nest->address))
        return;
    table_put(&search->taken, nest->address, search, &search->scratch);
    struct arena *arena = search->sites->arena;
    clew_site site = make_site(search->loaded, nest, depth, line, arena);
    site.function = site.function ? site.function : arena_strdup(arena, name);
    VECTOR_PUSH(search->sites, site);
}

clew_site site_at_address(struct clew_target *target, uint64_t address, struct arena *arena)
{
    struct region region = space_region_at(target->space, address);
    clew_loaded_module loaded = {.module = region.module, .bias = region.module ? region.bias : 0};
    struct module_knowledge *known = knowledge_of(target, region.module);
    struct nest nest = nest_at(known, address - loaded.bias);
    return make_site(loaded, &nest, nest.depth, statement_at(known, nest.address).line, arena);
}

bool is_wanted_file(struct site_search *search, const char *path)
{
    const char *wanted = search->place->file;
    const char *mapped = map_source_path(path, &search->loaded.module->options, &search->scratch);
    return !wanted || file_matches(mapped, wanted, &search->scratch) ||
           (mapped != path && file_matches(path, wanted, &search->scratch));
}

static bool section_holds(struct dwarf *file, enum dwarf_section section, const char *text)
{
    struct span bytes = file ? section_whole(&file->sections[section]) : (struct span){0};
    return bytes.size && memmem(bytes.data, bytes.size, text, strlen(text));
}

/* A compiler of C, C++ or Rust keeps a name in its DIE only if an offset would be no shorter. */
static bool is_surely_shared(const struct site_search *search, struct dwarf *file, const char *name)
{
    clew_unit first;
    return file->sections[DEBUG_STR].size && !module_find_go_table(search->loaded.module) &&
           clew_dwarf_unit(search->known->dwarf, 0, &first) && strlen(name) >= first.offset_size;
}

bool may_mention(const struct site_search *search, const char *name, bool is_of_file)
{
    struct query query;
    if (!query_begin(&query, search->known->dwarf))
        return false;
    struct dwarf *file = query.dwarf->main;
    bool may = !file->sections[DEBUG_INFO].source;
    if (is_of_file)
        may = may || section_holds(file, DEBUG_LINE_STR, name) ||
              section_holds(file, DEBUG_LINE, name);
    else
        may =
            may || !is_surely_shared(search, file, name) || section_holds(file, DEBUG_STR, ".dwo");
    may = may || section_holds(file, DEBUG_STR, name) ||
          section_holds(file->links->supplement(file, query.work), DEBUG_STR, name);
    query_end(&query);
    return may;
}

struct function_filter {
    symbol_visitor *visit;
    void *context;
    const struct object *program;
};

static void pass_if_code(void *context, const struct symbol *symbol)
{
    const struct function_filter *filter = context;
    const struct object_section *section =
        symbol->kind == SYMBOL_LABEL ? object_section_at(filter->program, symbol->address) : NULL;
    if (symbol->kind == SYMBOL_FUNCTION || (section && section->is_code))
        filter->visit(filter->context, symbol);
}

void module_each_function(clew_module *module, symbol_visitor *visit, void *context)
{
    struct workspace *work = module_borrow_workspace(module);
    if (!work)
        return;
    struct function_filter filter = {visit, context, &module->program->object};
    symbol_tables_visit(module_symbol_tables(module, work), pass_if_code, &filter);
    const struct go_table *table =
        module_has_all_symbols(module, work) ? NULL : module_go_table(module, work);
    for (uint32_t i = 0; table && i < table->function_count; i++) {
        struct go_function function;
        if (go_function(table, i, &function) && function.name)
            visit(context,
                  &(struct symbol){.name = function.name, .address = function.range.start});
    }
    module_return_workspace(module, work);
}

void find_sites_in(struct clew_target *target, const clew_loaded_module *module,
                   const clew_place *place, struct vector *sites)
{
    if (place_is_address(place))
        return;
    struct site_search search = {.target = target,
                                 .place = place,
                                 .sites = sites,
                                 .loaded = *module,
                                 .known = knowledge_of(target, module->module)};
    size_t first = sites->count;
    if (search.known)
        (place->function || place->regex ? find_function_sites : find_line_sites)(&search);
    if (sites->count > first)
        sort_by_key((clew_site *)sites->items + first, sites->count - first, sizeof(clew_site),
                    &search.scratch);
    sites->arena->exhausted |= !search.known || search.scratch.exhausted;
    arena_release(&search.scratch);
}

bool clew_target_find_sites(clew_target *target, const clew_place *place, const clew_site **sites,
                            size_t *count, clew_error *error)
{
    if (!place_is_valid(place, error))
        return false;
    size_t module_count;
    const clew_loaded_module *modules = clew_target_modules(target, &module_count);
    struct vector found = vector_in(&target->arena);
    for (size_t i = 0; i < module_count; i++)
        find_sites_in(target, &modules[i], place, &found);
    if (place_is_address(place)) {
        clew_site site = site_at_address(target, place->address, &target->arena);
        VECTOR_PUSH(&found, site);
    }
    *sites = found.items;
    *count = found.count;
    return !target->arena.exhausted || fail_no_memory(error);
}

/* Rust has a `main` without lines, which calls the user's `crate::main`. */
static int rank_as_main(const clew_site *site)
{
    const char *scope = site->function ? strstr(site->function, "::") : NULL;
    if (!site->file)
        return scope ? 0 : 2;
    return !scope ? 4 : strstr(scope + 2, "::") ? 1 : 3;
}

bool clew_target_find_main(clew_target *target, clew_site *site)
{
    size_t count = 0;
    const clew_loaded_module *modules = target ? clew_target_modules(target, &count) : NULL;
    if (!count)
        return false;
    clew_place place = {.function = module_find_go_table(modules->module) ? "main.main" : "main"};
    const clew_site *sites;
    if (!clew_target_find_sites(target, &place, &sites, &count, NULL))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || rank_as_main(&sites[i]) > rank_as_main(site))
            *site = sites[i];
    }
    return count > 0;
}
