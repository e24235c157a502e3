#include "value/symbols.h"

#include "module/symbols.h"
#include "object/elf_tables.h"

/* Each reads the whole table. After so many, all names are hashed. */
#define MOST_SYMBOL_SCANS 8

struct named_symbol {
    struct symbol symbol;
    bool is_ambiguous;
};

struct symbol_scan {
    struct module_values *module;
    const char *name; /* NULL for all */
    size_t size;
};

static uint64_t key_without_version(const char *name)
{
    return hash_bytes(0, (struct span){(const uint8_t *)name, strcspn(name, "@")});
}

static void remember(void *context, const struct symbol *symbol)
{
    const struct symbol_scan *scan = context;
    struct module_values *module = scan->module;
    if (scan->name &&
        (symbol->name[0] != scan->name[0] || strncmp(symbol->name, scan->name, scan->size) != 0))
        return;
    uint64_t key = key_without_version(symbol->name);
    struct named_symbol *known = table_get(&module->symbols, key);
    if (!known && (known = ARENA_NEW(module->arena, struct named_symbol)))
        table_put(&module->symbols, key, known, module->arena);
    if (known && (!known->symbol.name || (known->symbol.file && !symbol->file)))
        *known = (struct named_symbol){*symbol, false};
    else if (known && known->symbol.file && known->symbol.address != symbol->address)
        known->is_ambiguous = true;
}

static void scan_symbols(struct module_values *module, const char *name)
{
    struct workspace *work = module_borrow_workspace(module->module);
    if (!work)
        return;
    struct symbol_scan scan = {module, ++module->symbol_scans < MOST_SYMBOL_SCANS ? name : NULL,
                               strlen(name)};
    module_each_symbol(module->module, remember, &scan, work);
    module_return_workspace(module->module, work);
}

const struct symbol *symbol_named(struct module_values *module, const char *name)
{
    if (!module || !name || !name[0])
        return NULL;
    const struct named_symbol *known = table_get(&module->symbols, name_key(name));
    if (!known && module->symbol_scans < MOST_SYMBOL_SCANS) {
        scan_symbols(module, name);
        known = table_get(&module->symbols, name_key(name));
    }
    return known && !known->is_ambiguous ? &known->symbol : NULL;
}

bool function_symbol_address(struct module_values *module, const char *name, uint64_t *address)
{
    const struct symbol *symbol = symbol_named(module, name);
    *address = symbol ? symbol->address : 0;
    return symbol && symbol->kind == SYMBOL_FUNCTION;
}

static uint64_t scan_exports(const struct object *object, const char *name)
{
    size_t section = 0;
    while (section < object->section_count && object->sections[section].type != SHT_DYNSYM)
        section++;
    struct elf_symbol_table table = elf_symbol_table_at(object, section);
    size_t count =
        table.entries.size / (object->address_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
    uint64_t address = 0;
    for (uint32_t i = 0; !address && i < min_u64(count, UINT32_MAX); i++) {
        const char *own = elf_symbol_name(&table, i);
        address = own && strcmp(own, name) == 0 ? elf_symbol_address(&table, i) : 0;
    }
    return address;
}

bool exported_address(clew_target *target, clew_module *module, const char *name, uint64_t *address)
{
    struct module_values *values = values_of_module(target, module);
    uint64_t *kept = values ? table_get(&values->exports, name_key(name)) : NULL;
    *address = kept ? *kept : scan_exports(&module->program->object, name);
    if (values && !kept && (kept = arena_copy(values->arena, address, sizeof *address)))
        table_put(&values->exports, name_key(name), kept, values->arena);
    return *address != 0;
}

static bool loads(const clew_loaded_module *loaded, uint64_t address)
{
    const struct object *object = &loaded->module->program->object;
    for (size_t i = 0; i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        if (segment->type == PT_LOAD &&
            address - loaded->bias - segment->address < segment->memory_size)
            return true;
    }
    return false;
}

const clew_loaded_module *target_module_at(clew_target *target, uint64_t address)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(target, &count);
    for (size_t i = 0; i < count; i++) {
        if (loads(&modules[i], address))
            return &modules[i];
    }
    return NULL;
}

bool target_symbol_at(clew_target *target, uint64_t address, struct symbol *symbol)
{
    const clew_loaded_module *loaded = address ? target_module_at(target, address) : NULL;
    struct workspace *work = loaded ? module_borrow_workspace(loaded->module) : NULL;
    if (!work)
        return false;
    bool is_found = module_symbol_at(loaded->module, address - loaded->bias, work, symbol);
    module_return_workspace(loaded->module, work);
    symbol->address += is_found ? loaded->bias : 0;
    return is_found;
}
