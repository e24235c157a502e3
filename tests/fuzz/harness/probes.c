/* Questions about addresses, for any kind of file. */
#include <clew/index.h>

#include "harness.h"
#include "module/module.h"

#define PROBES_PER_SECTION 12

static void add_probe(struct probes *probes, uint64_t address)
{
    if (probes->count < MOST_PROBES)
        probes->addresses[probes->count++] = address;
}

static void probe_symbol(void *probes, const struct symbol *symbol)
{
    touch_string(symbol->name);
    touch_string(symbol->file);
    add_probe(probes, symbol->address);
}

struct probes choose_probes(clew_module *module)
{
    struct probes probes = {0};
    const struct object *program = &module->program->object;
    for (size_t i = 0; i < program->section_count; i++) {
        const struct object_section *section = &program->sections[i];
        uint64_t count = section->is_code && !section->holds_stubs ? PROBES_PER_SECTION : 1;
        for (uint64_t k = 0; (section->is_code || section->holds_stubs) && k <= count; k++)
            add_probe(&probes, section->address + section->size * k / count);
        if (strcmp(section->name, ".bss") == 0)
            add_probe(&probes, section->address + section->size / 2);
    }
    object_each_symbol(program, probe_symbol, &probes);
    return probes;
}

static void touch_declaration(const clew_declaration *declaration)
{
    touch_string(declaration->name);
    touch_string(declaration->file);
}

static void ask_for_details(clew_locations *locations, size_t index)
{
    const clew_function *functions = clew_location_functions(locations, index);
    for (size_t i = 0; functions && i < locations->items[index].frame_count; i++) {
        touch_declaration(&functions[i].declaration);
        touch_string(functions[i].compiled_in);
    }
    size_t count = 0;
    const clew_variable *variables = clew_location_variables(locations, index, &count);
    for (size_t i = 0; variables && i < count; i++)
        touch_declaration(&variables[i].declaration);
    const clew_global *global = clew_location_global(locations, index);
    if (global)
        touch_declaration(&global->declaration);
}

/* A section that cannot be decompressed for want of memory costs only its own answers. */
static bool had_memory(const clew_module *module)
{
    const clew_error *problem = clew_module_problem(module);
    return !problem || problem->status != CLEW_ERROR_NO_MEMORY;
}

static void read_and_free(clew_module *module, clew_locations *locations)
{
    uint64_t digest = 0;
    for (size_t i = 0; locations && i < locations->count; i++) {
        const clew_location *location = &locations->items[i];
        for (size_t k = 0; k < location->frame_count; k++) {
            digest_string(&digest, location->frames[k].function);
            digest_string(&digest, location->frames[k].file);
            digest += location->frames[k].line;
        }
        if (i % 4 == 1)
            ask_for_details(locations, i);
    }
    require_whole(locations && had_memory(module), digest);
    clew_locations_free(locations);
}

void symbolize_probes(clew_module *module)
{
    struct probes probes = choose_probes(module);
    uint64_t middle = probes.addresses[probes.count / 2];
    /* The first few look-ups scan what later ones index. */
    read_and_free(module, clew_symbolize(module, &middle, 1, CLEW_PREFER_SYMBOLS, NULL));
    read_and_free(
        module, clew_symbolize(module, probes.addresses, probes.count, CLEW_SKIP_LINE_ZERO, NULL));
    read_and_free(module, clew_symbolize_folded(module, middle, 0, NULL));
    clew_symbol symbol;
    clew_find_symbols(module, "main", 0, &symbol, 1);
    clew_index_summary summary = {0};
    bool is_indexed = clew_write_index(module, "/dev/null", 0, &summary, NULL);
    require_whole(is_indexed && had_memory(module), summary.size);
    touch_error(clew_module_problem(module));
}

void symbolize_input(void)
{
    clew_error error;
    clew_module *module = clew_module_open(INPUT_PATH, NULL, &error);
    if (module)
        symbolize_probes(module);
    else
        touch_error(&error);
    clew_module_close(module);
}
