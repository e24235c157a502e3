/* A function's sites: from its DIEs, and from symbols for aliases and for code that has none. */
#include <elf.h>

#include "arch/instructions.h"
#include "debugger/places/sites.h"
#include "debugger/places/spelling.h"
#include "module/go_table.h"
#include "query/query.h"
#include "symbolize/demangle.h"
#include "value/memory.h"

struct function_search {
    struct site_search *sites;
    const char *wanted; /* NULL for a regular expression */
    const char *stem;
    const char *word; /* that a mangled name must hold; may be empty */
    regex_t regex;
};

static bool is_wanted(struct function_search *search, const char *name)
{
    if (!name)
        return false;
    struct arena *scratch = &search->sites->scratch;
    struct arena_mark mark = arena_mark(scratch);
    const char *readable = demangle(name, scratch, DEMANGLE_ALL);
    bool matches = search->wanted ? strcmp(name, search->wanted) == 0 ||
                                        function_matches(readable, search->wanted, scratch)
                                  : regexec(&search->regex, readable, 0, NULL, 0) == 0;
    arena_rewind(scratch, mark);
    return matches;
}

static bool is_wanted_die(struct function_search *search, clew_die die)
{
    char qualified[KIB];
    struct writer writer = writer_to_string(qualified, sizeof qualified);
    write_qualified_name(&writer, die);
    const char *linkage_name = clew_die_linkage_name(die);
    /* A function that is local to its file may have no linkage name to tell its parameters. */
    if (search->wanted && !linkage_name && names_parameters(search->wanted))
        write_string(&writer, strrchr(search->wanted, '('));
    /* Go wraps a method for each other way of calling it, and the wrapper has its name. */
    return (is_wanted(search, writer_string(&writer)) || is_wanted(search, linkage_name)) &&
           !clew_die_own_attribute(die, DW_AT_trampoline).number;
}

/* `call` is an inlined one; or else no DIE, and the address is a function's. */
static void add_entry(struct site_search *search, uint64_t entry, clew_die call, const char *name)
{
    struct nest nest = nest_at(search->known, entry);
    uint64_t start;
    if (!call.tag && clew_die_address(nest_call(&nest, 0), &start) && start == entry)
        nest = nest_at(search->known, end_of_prologue(search->known, nest_call(&nest, 0), entry));
    /* A call may be said to start where none of its instructions is. */
    uint32_t depth = call.tag ? nest_depth_of(&nest, call) : 0;
    depth = depth == UINT32_MAX ? nest_entered_depth(&nest) : depth;
    struct source_line line =
        nest_line(&nest, depth, statement_at(search->known, nest.address).line);
    clew_die function = call.tag ? call : nest_call(&nest, 0);
    if (is_wanted_file(search, line.file) ||
        is_wanted_file(search, clew_die_attribute(function, DW_AT_decl_file).string))
        add_site(search, &nest, depth, line, name);
}

static void add_dies(struct function_search *search)
{
    static const unsigned tags[] = {DW_TAG_subprogram, DW_TAG_inlined_subroutine};
    struct site_search *sites = search->sites;
    if (!sites->known->dwarf || (search->wanted && !may_mention(sites, search->stem, false)))
        return;
    clew_search wanted = {
        .name = search->wanted ? search->stem : sites->place->regex,
        .match = search->wanted ? CLEW_MATCH_STEM : CLEW_MATCH_REGEX,
        .tags = tags,
        .tag_count = COUNT_OF(tags),
        .placed_only = true,
    };
    clew_dies *dies = clew_dwarf_find(dwarf_to_search(sites->known->values), &wanted, NULL);
    sites->scratch.exhausted |= !dies;
    for (size_t i = 0; dies && i < dies->count; i++) {
        clew_die die = dies->items[i];
        uint64_t entry;
        if (clew_die_address(die, &entry) &&
            (is_wanted_die(search, die) ||
             (!search->wanted && is_wanted(search, clew_die_name(die)))))
            add_entry(sites, entry, die.tag == DW_TAG_subprogram ? (clew_die){0} : die, NULL);
    }
    clew_dies_free(dies);
}

/* The compiler names the parts of a function `parse.cold` and `parse.part.0`; Go's are whole. */
static bool is_part(const struct function_search *search, const char *name)
{
    return (!search->wanted || strcmp(name, search->wanted) != 0) &&
           (strstr(name, ".cold") || strstr(name, ".part.")) &&
           !module_find_go_table(search->sites->loaded.module);
}

/* What adjusts `this`, or Go's arguments, and jumps on: a hit there would be a second one. */
static bool is_thunk(const struct function_search *search, const struct symbol *symbol)
{
    struct go_code code;
    return string_starts_with(symbol->name, "_ZT") ||
           (module_go_code(search->sites->loaded.module, 0, symbol->address, &code) &&
            code.is_wrapper && (!search->wanted || strcmp(symbol->name, search->wanted) != 0));
}

/* An IFUNC's symbol is for its resolver, which returns one of the functions that it points to. */
static bool add_implementations(struct site_search *sites, const struct symbol *resolver,
                                const char *name)
{
    const struct object *program = &sites->loaded.module->program->object;
    struct span code = object_bytes_at(program, resolver->address);
    bool has_any = false;
    for (uint64_t at = 0; program->machine == EM_X86_64 && at < resolver->size &&
                          span_holds(code, at, CODE_WINDOW);) {
        struct instruction instruction =
            x86_64_instructions.decode(code.data + at, resolver->address + at);
        const struct object_section *section = instruction.kind == INSTRUCTION_ADDRESS
                                                   ? object_section_at(program, instruction.target)
                                                   : NULL;
        if (section && section->is_code) {
            add_entry(sites, instruction.target, (clew_die){0}, name);
            has_any = true;
        }
        at += instruction.size ? instruction.size : resolver->size;
    }
    return has_any;
}

static void add_symbol(void *context, const struct symbol *symbol)
{
    struct function_search *search = context;
    if (!strstr(symbol->name, search->word))
        return;
    struct arena *scratch = &search->sites->scratch;
    const char *name = symbol->name;
    if (strchr(name, '@'))
        name = arena_string(scratch, (struct span){(const uint8_t *)name, strcspn(name, "@")});
    if (!is_wanted(search, name) || is_part(search, name) || is_thunk(search, symbol))
        return;
    name = demangle(name, scratch, DEMANGLE_ALL);
    if (!symbol->is_indirect || !add_implementations(search->sites, symbol, name))
        add_entry(search->sites, symbol->address, (clew_die){0}, name);
}

static void add_named(struct site_search *sites, const char *wanted)
{
    struct function_search search = {
        sites, wanted, function_stem(wanted, &sites->scratch), "", {0}};
    search.word = strcmp(search.stem, "operator") == 0 ? "" : search.stem + (search.stem[0] == '~');
    add_dies(&search);
    module_each_function(sites->loaded.module, add_symbol, &search);
}

void find_function_sites(struct site_search *sites)
{
    const clew_place *place = sites->place;
    if (!place->function) {
        struct function_search search = {.sites = sites, .word = ""};
        if (regcomp(&search.regex, place->regex, REG_EXTENDED | REG_NOSUB) != 0)
            return;
        add_dies(&search);
        module_each_function(sites->loaded.module, add_symbol, &search);
        regfree(&search.regex);
        return;
    }
    /* In Go a bare name is first the program's own. */
    size_t count = sites->sites->count;
    const char *own = ARENA_CONCAT(&sites->scratch, "::main.", place->function);
    if (own && !strchr(place->function, '.') && module_find_go_table(sites->loaded.module))
        add_named(sites, own);
    if (sites->sites->count == count)
        add_named(sites, place->function);
}
