/*
 * A test for a compiler's debug info: CALLEE was inlined into CALLER, was declared in FILE, and has
 * these parameters there.
 *
 *     cc check_inlining.c $(pkg-config --cflags --libs clew) -o check_inlining
 *     ./check_inlining PROGRAM CALLER CALLEE FILE [PARAMETER]...
 */
#define CLEW_DWARF_CONSTANTS
#include <clew/clew.h>
#include <stdio.h>
#include <string.h>

static bool is_named(clew_die die, const char *name)
{
    return clew_die_name(die) && strcmp(clew_die_name(die), name) == 0;
}

static clew_die find_inlined_call(clew_dwarf *dwarf, const char *caller, const char *callee)
{
    const unsigned tag = DW_TAG_inlined_subroutine;
    clew_search search = {.name = callee, .tags = &tag, .tag_count = 1};
    clew_dies *calls = clew_dwarf_find(dwarf, &search, NULL);
    clew_die found = {0};
    for (size_t i = 0; calls && i < calls->count && !found.tag; i++) {
        clew_die function = calls->items[i];
        while (function.tag && function.tag != DW_TAG_subprogram)
            function = clew_die_parent(function);
        if (is_named(function, caller))
            found = calls->items[i];
    }
    clew_dies_free(calls);
    return found;
}

static bool has_parameter(clew_die call, const char *name)
{
    clew_die child = clew_die_child(call);
    while (child.tag && !(child.tag == DW_TAG_formal_parameter && is_named(child, name)))
        child = clew_die_sibling(child);
    return child.tag != 0;
}

/* Returns what is wrong, or NULL. */
static const char *check(clew_die call, const char *file, char **parameters)
{
    if (!call.tag)
        return "the call was not inlined";
    const char *declared_in = clew_die_attribute(call, DW_AT_decl_file).string;
    if (!declared_in || !strstr(declared_in, file))
        return "the function was declared in another file";
    for (; *parameters; parameters++) {
        if (!has_parameter(call, *parameters))
            return "a parameter is missing";
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return 2;
    char message[512];
    clew_error error;
    clew_module *module = clew_module_open(argv[1], NULL, &error);
    clew_dwarf *dwarf = module ? clew_dwarf_open(module, 0, &error) : NULL;
    const char *problem = dwarf
                              ? check(find_inlined_call(dwarf, argv[2], argv[3]), argv[4], argv + 5)
                              : clew_error_format(&error, message, sizeof message);
    puts(problem ? problem : "ok");
    clew_dwarf_close(dwarf);
    clew_module_close(module);
    return problem != NULL;
}
