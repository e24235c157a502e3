/* Asks a module a little of everything, and sums up the answers. */
#include <clew/clew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), exit(1)))
#define PROBES 64
#define QUESTION_COUNT 6

static bool add_text(void *sum, const char *bytes, size_t size)
{
    for (size_t i = 0; bytes && i < size; i++)
        *(uint64_t *)sum = *(uint64_t *)sum * 31 + (unsigned char)bytes[i];
    return true;
}

static void add_string(uint64_t *sum, const char *string)
{
    add_text(sum, string, string ? strlen(string) : 0);
}

static bool add_cfi_row(void *sum, const clew_cfi_row *row)
{
    *(uint64_t *)sum += row->start + row->rule_count;
    return true;
}

static bool add_line(void *sum, const clew_line_row *row)
{
    add_string(sum, row->file);
    return true;
}

static void add_flaw(void *sum, const clew_error *flaw)
{
    add_string(sum, flaw->what);
}

static void symbolize(clew_module *module, uint64_t *sum)
{
    uint64_t start, size, addresses[PROBES];
    REQUIRE(clew_module_section_address(module, ".text", &start, &size));
    for (size_t i = 0; i < PROBES; i++)
        addresses[i] = start + size * i / PROBES;
    clew_locations *found = clew_symbolize(module, addresses, PROBES, CLEW_DEMANGLE, NULL);
    REQUIRE(found);
    for (size_t i = 0; i < PROBES; i++) {
        for (size_t k = 0; k < found->items[i].frame_count; k++) {
            add_string(sum, found->items[i].frames[k].function);
            add_string(sum, found->items[i].frames[k].file);
        }
        size_t count = 0;
        REQUIRE(clew_location_variables(found, i, &count) && clew_location_global(found, i));
        *sum += count + clew_module_cfi_at(module, addresses[i], add_cfi_row, sum);
    }
    clew_locations_free(found);
}

static uint64_t ask(clew_module *module, clew_dwarf *dwarf, int question)
{
    uint64_t sum = 0;
    clew_unit unit;
    clew_index_summary summary;
    if (question == 0) {
        symbolize(module, &sum);
    } else if (question == 1) {
        for (size_t i = 0; clew_dwarf_unit(dwarf, i, &unit); i++) {
            REQUIRE(clew_die_dump(unit.root, CLEW_DUMP_CHILDREN, add_text, &sum));
            clew_unit_lines(unit.root, add_line, &sum);
        }
    } else if (question == 2) {
        REQUIRE(clew_type_write_layout(clew_dwarf_find_type(dwarf, "tally"), add_text, &sum));
    } else if (question == 3) {
        REQUIRE(clew_dwarf_index_names(dwarf));
        sum = clew_dwarf_find_first(dwarf, &(clew_search){.name = "add"}).offset;
    } else if (question == 4) {
        REQUIRE(clew_write_index(module, "/dev/null", CLEW_USE_THREADS, &summary, NULL));
        sum = summary.size;
    } else {
        clew_dwarf_verify(dwarf, add_flaw, &sum);
        clew_module_cfi(module, add_cfi_row, &sum);
    }
    REQUIRE(sum && clew_module_memory(module));
    return sum;
}

struct handles {
    clew_module *module;
    clew_dwarf *dwarf;
};

static struct handles open_handles(const char *path, const clew_options *options)
{
    clew_module *module = clew_module_open(path, options, NULL);
    REQUIRE(module);
    clew_dwarf *dwarf = clew_dwarf_open(module, CLEW_USE_THREADS, NULL);
    REQUIRE(dwarf);
    return (struct handles){module, dwarf};
}

static void close_handles(struct handles handles)
{
    clew_module_close(handles.module);
    clew_dwarf_close(handles.dwarf);
}
