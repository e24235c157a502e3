/* An index opened in the place of its program. */
#include "base/error.h"
#include "module/gsym_index.h"

static bool open_gsym(struct object *object, struct span bytes, struct arena *arena,
                      clew_error *error)
{
    struct gsym gsym;
    if (!gsym_open(&gsym, bytes, error))
        return false;
    *object = (struct object){
        .format = &gsym_format,
        .bytes = bytes,
        .big_endian = gsym.big_endian,
        .has_all_symbols = true,
        .address_size = 8, /* an index does not say */
        .build_id = gsym.uuid,
        .sections = ARENA_NEW(arena, struct object_section),
        .section_count = gsym.function_count > 0,
    };
    if (!object->sections)
        return fail_no_memory(error);
    if (object->section_count) {
        uint64_t start = gsym_function(&gsym, 0).range.start;
        uint64_t end = gsym_function(&gsym, gsym.function_count - 1).range.end;
        object->sections[0] = (struct object_section){.name = ".text",
                                                      .address = start,
                                                      .size = end - start,
                                                      .is_loaded = true,
                                                      .is_code = true};
    }
    return true;
}

static void each_function(const struct object *object, symbol_visitor *visit, void *context)
{
    struct gsym gsym;
    if (!gsym_open(&gsym, object->bytes, NULL))
        return;
    for (uint32_t i = 0; i < gsym.function_count; i++) {
        struct gsym_function function = gsym_function(&gsym, i);
        struct symbol symbol = {
            .name = function.name,
            .address = function.range.start,
            .size = function.range.end - function.range.start,
            .kind = SYMBOL_FUNCTION,
        };
        if (symbol.name && symbol.size)
            visit(context, &symbol);
    }
}

const struct object_format gsym_format = {
    .recognizes = gsym_recognizes, .open = open_gsym, .each_symbol = each_function};
