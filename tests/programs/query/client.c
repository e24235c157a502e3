/* Prints what the library says about records.c, with and without an index of names. */
#define CLEW_DWARF_CONSTANTS
#include <clew/clew.h>
#include <inttypes.h>
#include <stdio.h>

static bool print_variables(void *dwarf, const clew_line_row *row)
{
    clew_die scope = clew_dwarf_scope_at(dwarf, row->address);
    printf("%s in %s:", clew_die_name(scope),
           clew_die_name(clew_dwarf_function_at(dwarf, row->address)));
    clew_dies *variables = clew_scope_variables(scope);
    for (size_t i = 0; i < variables->count; i++) {
        clew_attribute location = clew_die_attribute(variables->items[i], DW_AT_location);
        clew_expression expression;
        if (clew_attribute_location_at(&location, row->address, &expression))
            printf(" %s", clew_die_name(variables->items[i]));
    }
    putchar('\n');
    clew_dies_free(variables);
    return true;
}

static void print_answers(clew_dwarf *dwarf)
{
    uint64_t function = 0;
    uint64_t variable = 0;
    uint64_t size;
    clew_dwarf_address_of(dwarf, "main", &function);
    clew_dwarf_address_of(dwarf, "record", &variable);
    clew_search search = {.name = "hidden", .tags = &(unsigned){DW_TAG_member}, .tag_count = 1};
    clew_type_size(clew_die_type(clew_die_type(clew_dwarf_find_first(dwarf, &search))), &size);
    clew_dies *copies = clew_dwarf_find(dwarf, &(clew_search){.name = "scale"}, NULL);
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %zu\n", function, variable, size, copies->count);
    clew_dies_free(copies);
}

int main(int argc, char **argv)
{
    clew_module *module = clew_module_open(argv[argc - 1], NULL, NULL);
    clew_dwarf *dwarf = clew_dwarf_open(module, CLEW_USE_THREADS, NULL);
    clew_module_close(module);
    print_answers(dwarf);
    if (clew_dwarf_index_names(dwarf))
        print_answers(dwarf);
    clew_dwarf_line_addresses(dwarf, "records.c", 30, print_variables, dwarf);
    clew_dwarf_close(dwarf);
    return 0;
}
