#include "module/symbol_tables.h"

#include <elf.h>

#include "module/debug_info.h"
#include "object/contents.h"
#include "object/unpacker.h"

#define MINI_SECTION ".gnu_debugdata"

static const struct object *object_with_symbols(struct clew_module *module, struct workspace *work)
{
    const struct object *program = &module->program->object;
    if (program->has_all_symbols)
        return program;
    module_find_debug_info(module, work);
    const struct module_file *debug_file = module->debug_file;
    return debug_file && debug_file->object.has_all_symbols ? &debug_file->object : program;
}

static const struct object *unpack_mini_debug_info(struct clew_module *module,
                                                   struct workspace *work)
{
    const struct object_section *packed =
        object_find_section(&module->program->object, MINI_SECTION);
    struct object *mini = packed ? ARENA_NEW(&work->keep, struct object) : NULL;
    if (!mini)
        return NULL;
    struct span bytes = packed->bytes;
    clew_error error = {.status = CLEW_ERROR_CORRUPT};
    error.what = unpack_file(&bytes, &work->keep);
    if (!error.what && object_open(mini, bytes, &work->keep, &error))
        return mini;
    error.path = module->path;
    error.section = MINI_SECTION;
    problem_note(&module->problems, error);
    return NULL;
}

/* From the program, since a debug file leaves their bytes out. */
static void load_descriptors(struct symbol_tables *tables, const struct object *program,
                             struct arena *arena)
{
    const struct object_section *stored = object_find_section(program, ".opd");
    if (!stored)
        return;
    object_read_section(program, ".opd", arena, &tables->descriptors);
    tables->descriptors_address = stored->address;
    tables->big_endian = program->big_endian;
}

static const struct symbol_tables *find_tables(struct clew_module *module, struct workspace *work)
{
    struct symbol_tables *tables = ARENA_NEW(&work->keep, struct symbol_tables);
    if (!tables)
        return NULL;
    tables->main = object_with_symbols(module, work);
    if (!tables->main->has_all_symbols)
        tables->mini = unpack_mini_debug_info(module, work);
    if (module->program->object.machine == EM_PPC64)
        load_descriptors(tables, &module->program->object, &work->keep);
    return tables;
}

const struct symbol_tables *module_symbol_tables(struct clew_module *module, struct workspace *work)
{
    if (once_begin(&module->symbol_tables_once)) {
        module->symbol_tables = find_tables(module, work);
        once_end(&module->symbol_tables_once);
    }
    return module->symbol_tables;
}

struct relay {
    const struct symbol_tables *tables;
    symbol_visitor *visit;
    void *context;
};

static void relay_through_descriptor(void *context, const struct symbol *symbol)
{
    const struct relay *relay = context;
    const struct symbol_tables *tables = relay->tables;
    struct cursor descriptor = cursor_at(
        tables->descriptors, symbol->address - tables->descriptors_address, tables->big_endian);
    uint64_t code_address = cursor_u64(&descriptor);
    struct symbol moved = *symbol;
    if (symbol->kind == SYMBOL_FUNCTION && !descriptor.failed)
        moved.address = code_address;
    relay->visit(relay->context, &moved);
}

void symbol_tables_visit(const struct symbol_tables *tables, symbol_visitor *visit, void *context)
{
    if (!tables)
        return;
    struct relay relay = {tables, visit, context};
    if (tables->descriptors.size) {
        visit = relay_through_descriptor;
        context = &relay;
    }
    if (tables->mini)
        object_each_symbol(tables->mini, visit, context);
    object_each_symbol(tables->main, visit, context);
}

bool symbol_tables_visit_around(const struct symbol_tables *tables, uint64_t address,
                                symbol_visitor *visit, void *context)
{
    if (!tables || tables->mini || tables->descriptors.size ||
        !tables->main->format->each_symbol_around)
        return false;
    tables->main->format->each_symbol_around(tables->main, address, visit, context);
    return true;
}
