/* COFF's symbols, a stripped image's exports, and relocations. */
#include <elf.h>

#include "base/cursor.h"
#include "object/coff.h"

enum {
    CLASS_EXTERNAL = 2,
    CLASS_STATIC = 3,
    TYPE_FUNCTION = 0x20,
    UNWIND_IS_CHAINED = 0x20, /* to that of the function of which this is a part */
};

struct raw_symbol {
    struct span name_field;
    uint32_t value;
    uint32_t section_number; /* from 1 */
    uint16_t type;
    uint8_t class;
    uint8_t auxiliary_count; /* of the entries after it that are not symbols */
};

static ALWAYS_INLINE bool read_symbol(const struct coff_tables *tables, uint64_t index,
                                      struct raw_symbol *symbol)
{
    struct cursor cursor = cursor_at(tables->symbols, index * coff_symbol_size(tables), false);
    symbol->name_field = cursor_bytes(&cursor, COFF_SHORT_NAME_SIZE);
    symbol->value = cursor_u32(&cursor);
    symbol->section_number = cursor_uint(&cursor, tables->is_big ? 4 : 2) & UINT32_MAX;
    symbol->type = cursor_u16(&cursor);
    symbol->class = cursor_u8(&cursor);
    symbol->auxiliary_count = cursor_u8(&cursor);
    return !cursor.failed;
}

/* Each piece of a section that went into the link has a symbol too, such as `.text$x`. */
static bool names_code_or_data(const struct raw_symbol *raw)
{
    bool names_section =
        raw->class == CLASS_STATIC && raw->auxiliary_count && !(raw->type & TYPE_FUNCTION);
    return (raw->class == CLASS_EXTERNAL || raw->class == CLASS_STATIC) && !names_section;
}

void coff_copy_full_names(struct coff_tables *tables, struct arena *arena)
{
    struct raw_symbol raw;
    for (uint64_t index = 0; read_symbol(tables, index, &raw); index += 1U + raw.auxiliary_count) {
        if (!names_code_or_data(&raw) || span_string(raw.name_field, 0))
            continue;
        char *name = arena_string(arena, raw.name_field);
        if (name)
            table_put(&tables->full_names, index, name, arena);
    }
}

static const char *symbol_name(const struct coff_tables *tables, uint64_t index, struct span field)
{
    struct cursor words = cursor_over(field, false);
    if (cursor_u32(&words) == 0)
        return span_string(tables->names, cursor_u32(&words));
    const char *name = span_string(field, 0);
    return name ? name : table_get(&tables->full_names, index);
}

static const struct object_section *section_of(const struct object *object,
                                               const struct raw_symbol *raw)
{
    size_t index = raw->section_number - 1U;
    return index < object->section_count ? &object->sections[index] : NULL;
}

static void visit_in(const struct object_section *section, const char *name, uint64_t address,
                     symbol_visitor *visit, void *context)
{
    struct symbol symbol = {
        .name = name,
        .address = address,
        .section_end = section->address + section->size,
        .kind = section->is_code ? SYMBOL_FUNCTION : SYMBOL_DATA,
    };
    visit(context, &symbol);
}

static struct cursor relative_to_base(const struct object *object, uint64_t offset)
{
    return cursor_over(object_bytes_at(object, object->image_base + offset), false);
}

static void each_export(const struct object *object, symbol_visitor *visit, void *context)
{
    const struct coff_tables *tables = object->tables;
    struct cursor directory = cursor_at(object_bytes_at(object, tables->exports.start), 24, false);
    uint32_t name_count = cursor_u32(&directory);
    uint64_t addresses_at = cursor_u32(&directory);
    struct cursor names = relative_to_base(object, cursor_u32(&directory));
    struct cursor ordinals = relative_to_base(object, cursor_u32(&directory));
    for (uint32_t i = 0; i < name_count && !names.failed && !ordinals.failed; i++) {
        struct cursor text = relative_to_base(object, cursor_u32(&names));
        const char *name = cursor_string(&text);
        struct cursor entry = relative_to_base(object, addresses_at + 4U * cursor_u16(&ordinals));
        uint64_t address = object->image_base + cursor_u32(&entry);
        const struct object_section *section = object_section_at(object, address);
        /* An address inside the directory is the name of another library's function. */
        if (name[0] && section && !range_holds(tables->exports, address))
            visit_in(section, name, address, visit, context);
    }
}

void coff_each_symbol(const struct object *object, symbol_visitor *visit, void *context)
{
    const struct coff_tables *tables = object->tables;
    if (!tables->symbols.size)
        each_export(object, visit, context);
    struct raw_symbol raw;
    for (uint64_t index = 0; read_symbol(tables, index, &raw); index += 1U + raw.auxiliary_count) {
        const struct object_section *section = section_of(object, &raw);
        if (!section || !section->is_loaded || !names_code_or_data(&raw))
            continue;
        const char *name = symbol_name(tables, index, raw.name_field);
        if (name && name[0] && name[0] != '.')
            visit_in(section, object->machine == EM_386 ? without_c_prefix(name) : name,
                     section->address + raw.value, visit, context);
    }
}

/* From x86-64's unwind table. */
void coff_list_function_starts(const struct object *object, struct vector *addresses)
{
    const struct object_section *table = object_find_section(object, ".pdata");
    if (!table || object->machine != EM_X86_64 || object->is_relocatable)
        return;
    for (struct cursor entries = cursor_over(table->bytes, false); !cursor_at_end(&entries);) {
        uint64_t start = object->image_base + cursor_u32(&entries);
        cursor_skip(&entries, 4); /* end */
        struct cursor unwind = relative_to_base(object, cursor_u32(&entries));
        if (!(cursor_u8(&unwind) & UNWIND_IS_CHAINED) && !entries.failed)
            VECTOR_PUSH(addresses, start);
    }
}

/* ADDR32, ADDR64 and SECREL. A debug section's address is its offset, so the last is no different.
 */
static const struct fixup x86_64[] = {{2, FIXUP_SET, 4}, {1, FIXUP_SET, 8}, {11, FIXUP_SET, 4}};
static const struct fixup x86[] = {{6, FIXUP_SET, 4}, {11, FIXUP_SET, 4}};
static const struct fixup aarch64[] = {{1, FIXUP_SET, 4}, {14, FIXUP_SET, 8}, {8, FIXUP_SET, 4}};
static const struct fixup arm[] = {{1, FIXUP_SET, 4}, {15, FIXUP_SET, 4}};

static const struct fixup_list machines[] = {
    FIXUP_LIST(EM_X86_64, x86_64),
    FIXUP_LIST(EM_386, x86),
    FIXUP_LIST(EM_AARCH64, aarch64),
    FIXUP_LIST(EM_ARM, arm),
};

const char *coff_relocate(const struct object *object, const struct object_section *section,
                          const struct section_copy *copy)
{
    const struct fixup_list *list = fixup_list_for(machines, COUNT_OF(machines), object->machine);
    if (!list)
        return UNKNOWN_RELOCATIONS;
    struct cursor entries = cursor_at(object->bytes, section->link, false);
    entries = cursor_take(&entries, (uint64_t)section->info * COFF_RELOCATION_SIZE);
    while (!cursor_at_end(&entries)) {
        uint32_t offset = cursor_u32(&entries);
        struct raw_symbol raw;
        bool has_symbol = read_symbol(object->tables, cursor_u32(&entries), &raw);
        const struct fixup *fixup = fixup_of_type(list, cursor_u16(&entries));
        const struct object_section *target = has_symbol ? section_of(object, &raw) : NULL;
        if (fixup && target)
            fixup_apply(fixup, copy, offset, target->address + raw.value, true);
    }
    return entries.failed ? RELOCATIONS_OUTSIDE_FILE : NULL;
}
