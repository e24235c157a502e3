/* The `info` commands for symbols and libraries. */
#include <string.h>

#include "cli/debug/sources.h"
#include "cli/debug/type_names.h"
#include "cli/debug/values.h"

const char *symbol_at(clew_target *target, uint64_t address)
{
    uint64_t offset;
    const char *name = target ? clew_target_symbol_at(target, address, &offset) : NULL;
    if (!name)
        return "";
    return offset ? scratch_format("<%s+%" PRIu64 ">", name, offset) : scratch_format("<%s>", name);
}

const char *describe_address(clew_target *target, uint64_t address)
{
    const char *symbol = symbol_at(target, address);
    return scratch_format("0x%" PRIx64 "%s%s", address, *symbol ? " " : "", symbol);
}

bool search_symbols(struct session *session, clew_symbol_kind kind, const char *regex,
                    const clew_target_symbol **symbols, size_t *count)
{
    clew_target *target = need_target(session);
    clew_error error;
    return target &&
           (clew_target_search(target, kind, regex, symbols, count, &error) || fail_with(&error));
}

const char *symbol_declaration(const clew_target_symbol *symbol)
{
    clew_die die = symbol->die;
    if (!die.tag)
        return scratch_format("<function, no debug info> %s", symbol->name);
    if (die.tag == DW_TAG_typedef)
        return scratch_format("typedef %s", declaration(clew_die_type(die), symbol->name));
    if (symbol->kind == CLEW_SYMBOL_TYPE)
        return declaration(die, NULL);
    bool is_static =
        language_of(die) <= CLEW_LANGUAGE_CXX && !clew_die_attribute(die, DW_AT_external).number;
    return scratch_format("%s%s", is_static ? "static " : "",
                          symbol->kind == CLEW_SYMBOL_FUNCTION
                              ? function_declaration(die, symbol->name)
                              : declaration(clew_die_type(die), symbol->name));
}

/* `last` is the one before it, or NULL. */
static void say_symbol(const clew_target_symbol *symbol, const clew_target_symbol *last)
{
    bool starts_group = !last || !last->file != !symbol->file ||
                        (symbol->file && strcmp(last->file, symbol->file) != 0);
    bool is_bare = !symbol->file && symbol->kind != CLEW_SYMBOL_TYPE;
    const char *folder = clew_die_attribute(clew_die_unit(symbol->die).root, DW_AT_comp_dir).string;
    if (starts_group && symbol->file)
        say("\nFile %s:\n", path_in_unit(symbol->file, folder));
    else if (starts_group)
        say(is_bare ? "\nNon-debugging symbols:\n" : "\n");
    if (is_bare) {
        say("0x%016" PRIx64 "  %s\n", symbol->address, symbol->name);
        return;
    }
    if (symbol->line)
        say("%u:", symbol->line);
    say("\t%s%s\n", symbol_declaration(symbol), symbol->die.tag == DW_TAG_base_type ? "" : ";");
}

static bool list_symbols(struct session *session, const char *text, clew_symbol_kind kind,
                         const char *noun)
{
    bool is_quiet = take_flag(&text, "q"), needs_debug_info = take_flag(&text, "n");
    const clew_target_symbol *symbols;
    size_t count;
    if (!search_symbols(session, kind, text, &symbols, &count))
        return false;
    if (!is_quiet && *text)
        say("All %s matching regular expression \"%s\":\n", noun, text);
    else if (!is_quiet)
        say("All defined %s:\n", noun);
    for (size_t i = 0; i < count && (symbols[i].file || !needs_debug_info); i++) {
        if (is_cancelled())
            return false;
        size_t mark = scratch_mark();
        say_symbol(&symbols[i], i ? &symbols[i - 1] : NULL);
        scratch_release(mark);
    }
    return true;
}

bool info_functions(struct session *session, const char *text)
{
    return list_symbols(session, text, CLEW_SYMBOL_FUNCTION, "functions");
}

bool info_variables(struct session *session, const char *text)
{
    return list_symbols(session, text, CLEW_SYMBOL_VARIABLE, "variables");
}

bool info_types(struct session *session, const char *text)
{
    return list_symbols(session, text, CLEW_SYMBOL_TYPE, "types");
}

/* Says nothing of an address in none of the usual sections. */
static void say_section(clew_target *target, uint64_t address)
{
    static const char *const names[] = {".text", ".data", ".bss",  ".rodata",    ".data.rel.ro",
                                        ".plt",  ".init", ".fini", ".noptrdata", ".noptrbss"};
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(target, &count);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < sizeof names / sizeof *names; j++) {
            uint64_t start, size;
            if (clew_module_section_address(modules[i].module, names[j], &start, &size) &&
                address - modules[i].bias - start < size)
                say(" in section %s%s%s", names[j], i ? " of " : "",
                    i ? clew_module_path(modules[i].module) : "");
        }
    }
}

bool info_symbol(struct session *session, const char *text)
{
    uint64_t address, offset;
    if (!*text)
        return fail("Argument required (address).");
    if (!evaluate_address(session, text, &address))
        return false;
    clew_target *target = current_target(session);
    const char *name = clew_target_symbol_at(target, address, &offset);
    if (!name) {
        say("No symbol matches %s.\n", text);
        return true;
    }
    say("%s", name);
    if (offset)
        say(" + %" PRIu64, offset);
    say_section(target, address);
    say("\n");
    return true;
}

bool info_address(struct session *session, const char *text)
{
    if (!*text)
        return fail("Argument required.");
    clew_value *value = evaluate_type(session, text, NULL) ? evaluate(session, text) : NULL;
    if (!value)
        return false;
    uint64_t address;
    say("Symbol \"%s\" is ", text);
    if (clew_value_state_of(value) == CLEW_VALUE_OPTIMIZED_OUT)
        say("optimized out.\n");
    else if (!clew_value_address(value, &address))
        say("not in memory.\n");
    else
        say("%s at address 0x%" PRIx64 ".\n",
            clew_value_kind_of(value) == CLEW_KIND_FUNCTION ? "a function"
            : *symbol_at(current_target(session), address)  ? "static storage"
                                                            : "a variable",
            address);
    return true;
}

static bool has_debug_info(clew_module *module)
{
    clew_dwarf *dwarf = clew_dwarf_open(module, 0, NULL);
    bool has_any = dwarf;
    clew_dwarf_close(dwarf);
    return has_any;
}

bool info_libraries(struct session *session, const char *text)
{
    size_t count = 0;
    const clew_loaded_module *modules =
        session->thread ? clew_target_modules(current_target(session), &count) : NULL;
    bool has_any = false, lacks_any = false;
    for (size_t i = 1; i < count; i++) {
        const char *path = clew_module_path(modules[i].module);
        if (*path == '[' || !strstr(path, text))
            continue;
        if (!has_any)
            say("From                To                  Syms Read   Shared Object Library\n");
        uint64_t start = modules[i].start, size = modules[i].end - start;
        if (clew_module_section_address(modules[i].module, ".text", &start, &size))
            start += modules[i].bias;
        bool is_described = has_debug_info(modules[i].module);
        say("0x%016" PRIx64 "  0x%016" PRIx64 "  %-11s %s\n", start, start + size,
            is_described ? "Yes" : "Yes (*)", path);
        has_any = true;
        lacks_any |= !is_described;
    }
    if (lacks_any)
        say("(*): Shared library is missing debugging information.\n");
    if (!has_any)
        say(*text ? "No shared libraries matched.\n"
                  : "No shared libraries loaded at this time.\n");
    return true;
}
