/* Mach-O's one symbol table, which also holds the debug map and the names of stubs. */
#include <elf.h>

#include "base/cursor.h"
#include "object/macho.h"

enum {
    N_STAB = 0xe0, /* any of these bits make the whole type one of the debug map's */
    N_TYPE = 0x0e,
    N_SECT = 0x0e,
    N_FUN = 0x24,
    N_OSO = 0x66,
};

struct raw_symbol {
    const char *name; /* NULL if it is empty */
    uint8_t type;
    uint8_t section_number; /* from 1 */
    uint64_t value;
};

static ALWAYS_INLINE bool read_symbol(const struct object *object, uint64_t index,
                                      struct raw_symbol *symbol)
{
    const struct macho_tables *tables = object->tables;
    struct cursor cursor =
        cursor_at(tables->symbols, index * (8U + object->address_size), object->big_endian);
    uint32_t name_offset = cursor_u32(&cursor);
    const char *name = name_offset ? span_string(tables->names, name_offset) : NULL;
    symbol->name = name && name[0] ? name : NULL;
    symbol->type = cursor_u8(&cursor);
    symbol->section_number = cursor_u8(&cursor);
    cursor_skip(&cursor, 2); /* description */
    symbol->value = cursor_uint(&cursor, object->address_size);
    return !cursor.failed;
}

void macho_each_symbol(const struct object *object, symbol_visitor *visit, void *context)
{
    struct raw_symbol raw;
    for (uint64_t index = 0; read_symbol(object, index, &raw); index++) {
        /* The assembler marks the start of each section with an ltmp. */
        if ((raw.type & (N_STAB | N_TYPE)) != N_SECT || !raw.name ||
            raw.section_number - 1U >= object->section_count ||
            string_starts_with(raw.name, "ltmp"))
            continue;
        const struct object_section *section = &object->sections[raw.section_number - 1];
        struct symbol symbol = {
            .name = without_c_prefix(raw.name),
            .address = raw.value,
            .section_end = section->address + section->size,
            .kind = section->is_code ? SYMBOL_FUNCTION : SYMBOL_DATA,
        };
        visit(context, &symbol);
    }
}

static void list_stubs_in(const struct object *object, const struct object_section *section,
                          struct vector *stubs)
{
    const struct macho_tables *tables = object->tables;
    uint64_t first_index = section->link;
    uint64_t size = section->info;
    struct cursor indices =
        cursor_at(tables->indirect_symbols, 4 * first_index, object->big_endian);
    for (uint64_t offset = 0; size && offset < section->size; offset += size) {
        uint32_t index = cursor_u32(&indices);
        struct raw_symbol callee;
        if (indices.failed)
            return;
        if (!read_symbol(object, index, &callee) || !callee.name)
            continue;
        uint64_t start = section->address + offset;
        struct stub stub = {{start, start + size}, without_c_prefix(callee.name), 0};
        VECTOR_PUSH(stubs, stub);
    }
}

void macho_list_stubs(const struct object *object, struct vector *stubs)
{
    for (size_t i = 0; i < object->section_count; i++) {
        if (object->sections[i].holds_stubs)
            list_stubs_in(object, &object->sections[i], stubs);
    }
}

/* Each is a distance from the one before, and the first from the segment that has the header. */
void macho_list_function_starts(const struct object *object, struct vector *addresses)
{
    const struct macho_tables *tables = object->tables;
    uint64_t address = 0;
    for (size_t i = 0; i < object->segment_count; i++) {
        if (object->segments[i].file_offset == 0 && object->segments[i].file_size)
            address = object->segments[i].address;
    }
    struct cursor distances = cursor_over(tables->function_starts, object->big_endian);
    for (uint64_t distance; (distance = cursor_uleb(&distances));) {
        address += distance;
        uint64_t start = object->machine == EM_ARM ? align_down(address, 2) : address; /* Thumb */
        VECTOR_PUSH(addresses, start);
    }
}

void macho_list_debug_map(const struct object *object, struct vector *entries)
{
    struct debug_map_entry entry = {0};
    struct raw_symbol raw;
    for (uint64_t index = 0; read_symbol(object, index, &raw); index++) {
        if (raw.type == N_OSO) {
            entry = (struct debug_map_entry){
                .object_id = index, .object_path = raw.name, .modified_at = raw.value};
        } else if (raw.type == N_FUN && raw.name) {
            entry.function = without_c_prefix(raw.name);
            entry.code.start = raw.value;
        } else if (raw.type == N_FUN && entry.function && entry.object_path) {
            /* A second, nameless one has the size. */
            entry.code.end = entry.code.start + raw.value;
            VECTOR_PUSH(entries, entry);
            entry.function = NULL;
        }
    }
}
