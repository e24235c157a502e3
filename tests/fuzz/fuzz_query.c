/* DWARF as a tree: every DIE dumped and asked about, searches, line tables, and the verifier. */
#include "harness/harness.h"

/* Each question may cost as much as the unit, so only so many DIEs are asked them. */
#define MOST_QUESTIONED 64

static bool touch_row(void *context, const clew_line_row *row)
{
    (void)context;
    touch_string(row->file);
    return true;
}

static void touch_flaw(void *context, const clew_error *flaw)
{
    (void)context;
    touch_error(flaw);
}

static bool question(void *count, clew_die die, size_t depth)
{
    (void)depth;
    uint64_t number;
    touch_string(clew_die_linkage_name(die));
    clew_die_write_qualified_name(die, discard, NULL);
    clew_die_address(die, &number);
    clew_die_sibling(clew_die_child(die));
    clew_die type = clew_die_type(die);
    clew_type_size(type, &number);
    clew_type_write_name(type, clew_die_name(die), discard, NULL);
    clew_type_write_layout(clew_type_definition(clew_type_strip(type)), discard_text, NULL);
    return ++*(size_t *)count < MOST_QUESTIONED;
}

static void search(clew_dwarf *dwarf)
{
    static const clew_search searches[] = {
        {.name = "tally"},
        {.name = "shapes::Polygon<3>", .definitions_only = true, .outer_only = true},
        {.name = "Tallies", .match = CLEW_MATCH_SIMILAR},
        {.name = "add", .placed_only = true},
    };
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        clew_dies *dies = clew_dwarf_find(dwarf, &searches[i], NULL);
        require_whole(dies, dies ? dies->count : 0);
        clew_dies_free(dies);
    }
    clew_dwarf_index_names(dwarf);
    clew_die_dump(clew_dwarf_find_type(dwarf, "struct tally"), CLEW_DUMP_PARENTS, discard_text,
                  NULL);
    clew_dwarf_line_addresses(dwarf, "tally.c", 12, touch_row, NULL);
}

static void read_dwarf(clew_module *module, clew_dwarf *dwarf)
{
    size_t questioned = 0;
    clew_unit unit = {0};
    clew_dwarf_unit(dwarf, 0, &unit);
    uint64_t digest = 0;
    bool is_dumped =
        unit.root.tag && clew_die_dump(unit.root, CLEW_DUMP_CHILDREN, discard, &digest);
    require_whole(is_dumped, digest);
    search(dwarf);
    for (size_t i = 0; clew_dwarf_unit(dwarf, i, &unit); i++) {
        clew_die_dump(unit.root, CLEW_DUMP_CHILDREN | CLEW_DUMP_FORMS, discard_text, NULL);
        clew_unit_lines(unit.root, touch_row, NULL);
        clew_die_walk(unit.root, question, &questioned);
    }
    struct probes probes = choose_probes(module);
    for (size_t i = 0; i < probes.count; i += 4)
        clew_dies_free(clew_scope_variables(clew_dwarf_scope_at(dwarf, probes.addresses[i])));
    clew_dwarf_die_at(dwarf, 0x40);
    clew_dwarf_verify(dwarf, touch_flaw, NULL);
}

void fuzz(struct span input)
{
    (void)input;
    clew_module *module = clew_module_open(INPUT_PATH, NULL, NULL);
    clew_dwarf *dwarf = module ? clew_dwarf_open(module, 0, NULL) : NULL;
    if (dwarf)
        read_dwarf(module, dwarf);
    clew_dwarf_close(dwarf);
    clew_module_close(module);
}
