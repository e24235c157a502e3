#include "object/elf.h"

struct raw_symbol {
    uint32_t name;
    uint8_t info;
    uint32_t section_index;
    uint64_t value;
    uint64_t size;
};

struct symbol_table {
    const struct object *object;
    struct span names;
    struct span large_indices;                /* SHT_SYMTAB_SHNDX */
    const struct object_section *descriptors; /* PowerPC 64's .opd, in the first ABI */
};

static ALWAYS_INLINE struct raw_symbol read_symbol(struct cursor *cursor, size_t address_size)
{
    struct raw_symbol symbol = {.name = cursor_u32(cursor)};
    if (address_size == 4) {
        symbol.value = cursor_u32(cursor);
        symbol.size = cursor_u32(cursor);
    }
    symbol.info = cursor_u8(cursor);
    cursor_skip(cursor, 1); /* visibility */
    symbol.section_index = cursor_u16(cursor);
    if (address_size == 8) {
        symbol.value = cursor_u64(cursor);
        symbol.size = cursor_u64(cursor);
    }
    return symbol;
}

/* $a, $d, $t and $x mark where code and data begin on Arm and RISC-V; .L is a local label. */
static bool is_assembler_mark(const char *name)
{
    return !name[0] || (name[0] == '$' && name[1] && strchr("adtx", name[1])) ||
           string_starts_with(name, ".L");
}

static uint64_t function_address(const struct symbol_table *table, uint64_t value)
{
    const struct object_section *descriptors = table->descriptors;
    if (descriptors && value - descriptors->address < descriptors->size) {
        struct cursor descriptor =
            cursor_at(descriptors->bytes, value - descriptors->address, table->object->big_endian);
        return cursor_u64(&descriptor);
    }
    /* The low bit selects Thumb or microMIPS. */
    bool has_mode_bit = table->object->machine == EM_ARM || table->object->machine == EM_MIPS;
    return has_mode_bit ? align_down(value, 2) : value;
}

/* Sets where the symbol is. False if that is not in the program's memory. */
static bool place_symbol(const struct symbol_table *table, struct raw_symbol raw, size_t index,
                         struct symbol *symbol)
{
    const struct object *object = table->object;
    if (raw.section_index == SHN_XINDEX) {
        struct cursor large = cursor_at(table->large_indices, 4 * index, object->big_endian);
        raw.section_index = cursor_u32(&large);
    } else if (raw.section_index == SHN_UNDEF || raw.section_index >= SHN_LORESERVE) {
        return false;
    }
    symbol->address = raw.value;
    symbol->size = raw.size;
    symbol->section_end = raw.value + 1;
    if (!object->sections_are_inferred) {
        if (raw.section_index >= object->section_count)
            return false;
        const struct object_section *section = &object->sections[raw.section_index];
        if (!section->is_loaded)
            return false;
        if (object->is_relocatable)
            symbol->address += section->address;
        symbol->section_end = section->address + section->size;
    }
    if (symbol->kind == SYMBOL_FUNCTION)
        symbol->address = function_address(table, symbol->address);
    return true;
}

static void visit_table(const struct symbol_table *table, struct span bytes, symbol_visitor *visit,
                        void *context)
{
    struct cursor cursor = cursor_over(bytes, table->object->big_endian);
    const char *file = NULL;
    for (size_t index = 0;; index++) {
        struct raw_symbol raw = read_symbol(&cursor, table->object->address_size);
        if (cursor.failed)
            return;
        struct symbol symbol = {
            .name = raw.name ? span_string(table->names, raw.name) : NULL,
            .file = ELF64_ST_BIND(raw.info) == STB_LOCAL ? file : NULL,
        };
        switch (ELF64_ST_TYPE(raw.info)) {
        case STT_FILE:
            file = symbol.name && symbol.name[0] ? symbol.name : NULL;
            continue;
        case STT_FUNC:
        case STT_GNU_IFUNC:
            symbol.kind = SYMBOL_FUNCTION;
            break;
        case STT_OBJECT:
            symbol.kind = SYMBOL_DATA;
            break;
        case STT_NOTYPE:
            if (symbol.name && is_assembler_mark(symbol.name))
                continue;
            symbol.kind = SYMBOL_LABEL;
            break;
        default:
            continue;
        }
        if (symbol.name && place_symbol(table, raw, index, &symbol))
            visit(context, &symbol);
    }
}

static const struct object_section *section_of_type(const struct object *object, uint32_t type)
{
    for (size_t i = 0; i < object->section_count; i++) {
        if (object->sections[i].type == type)
            return &object->sections[i];
    }
    return NULL;
}

void elf_each_symbol(const struct object *object, symbol_visitor *visit, void *context)
{
    const struct object_section *symbols =
        section_of_type(object, object->has_all_symbols ? SHT_SYMTAB : SHT_DYNSYM);
    if (!symbols || symbols->link >= object->section_count)
        return;
    const struct object_section *large_indices = section_of_type(object, SHT_SYMTAB_SHNDX);
    struct symbol_table table = {
        .object = object,
        .names = object->sections[symbols->link].bytes,
        .large_indices = large_indices ? large_indices->bytes : (struct span){0},
        .descriptors = object->machine == EM_PPC64 ? object_find_section(object, ".opd") : NULL,
    };
    visit_table(&table, symbols->bytes, visit, context);
}
