#include "object/elf_tables.h"

struct raw_symbol {
    uint32_t name;
    uint8_t info;
    uint32_t section_index;
    uint64_t value;
    uint64_t size;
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

/* $a, $d, $t and $x mark where code and data begin on Arm and RISC-V; the rest are local labels. */
static bool is_assembler_mark(const char *name)
{
    return !name[0] || (name[0] == '$' && name[1] && strchr("adtx", name[1])) ||
           string_starts_with(name, ".L") || string_starts_with(name, "L0\1");
}

/* The section that the symbol at `index` is in, or NULL. */
static ALWAYS_INLINE const struct object_section *section_of(const struct elf_symbol_table *table,
                                                             struct raw_symbol raw, size_t index)
{
    const struct object *object = table->object;
    if (raw.section_index == SHN_XINDEX) {
        struct cursor large = cursor_at(table->large_indices, 4 * index, object->big_endian);
        raw.section_index = cursor_u32(&large);
    } else if (raw.section_index == SHN_UNDEF || raw.section_index >= SHN_LORESERVE) {
        return NULL;
    }
    return raw.section_index < object->section_count ? &object->sections[raw.section_index] : NULL;
}

/* Sets where the symbol is. False if that is not in the program's memory. */
static bool place_symbol(const struct elf_symbol_table *table, struct raw_symbol raw, size_t index,
                         struct symbol *symbol)
{
    const struct object *object = table->object;
    symbol->address = raw.value;
    symbol->size = raw.size;
    /* The low bit selects Thumb or microMIPS. */
    if (symbol->kind == SYMBOL_FUNCTION &&
        (object->machine == EM_ARM || object->machine == EM_MIPS))
        symbol->address = align_down(symbol->address, 2);
    /* HWAddressSanitizer tags the top byte of a global. */
    if (object->machine == EM_AARCH64)
        symbol->address = (uint64_t)((int64_t)(symbol->address << 8) >> 8);
    if (object->sections_are_inferred) {
        symbol->section_end = symbol->address + 1;
        return raw.section_index != SHN_UNDEF && raw.section_index < SHN_LORESERVE;
    }
    const struct object_section *section = section_of(table, raw, index);
    if (!section || !section->is_loaded)
        return false;
    if (object->is_relocatable)
        symbol->address += section->address;
    /* Linkers put __ehdr_start in the first section, though it lies before it. */
    symbol->section_end =
        symbol->address < section->address ? symbol->address : section->address + section->size;
    return true;
}

/* By its value as stated, which place_symbol changes only in the lowest bit and the top byte. */
static ALWAYS_INLINE bool surely_misses(struct raw_symbol raw, uint64_t address)
{
    return (address - raw.value + 1) << 8 >> 8 > (raw.size | 1) &&
           ELF64_ST_TYPE(raw.info) != STT_FILE;
}

/* `around` is an address, or NULL for all symbols. */
static ALWAYS_INLINE void visit_table(const struct object *object, size_t address_size,
                                      bool big_endian, const uint64_t *around,
                                      symbol_visitor *visit, void *context)
{
    uint32_t type = object->has_all_symbols ? SHT_SYMTAB : SHT_DYNSYM;
    size_t section = 0;
    while (section < object->section_count && object->sections[section].type != type)
        section++;
    struct elf_symbol_table table = elf_symbol_table_at(object, section);
    struct cursor cursor = cursor_over(table.entries, big_endian);
    const char *file = NULL;
    for (size_t index = 0;; index++) {
        struct raw_symbol raw = read_symbol(&cursor, address_size);
        if (cursor.failed)
            return;
        if (around && surely_misses(raw, *around))
            continue;
        struct symbol symbol = {
            .name = raw.name ? span_string(table.names, raw.name) : NULL,
            .file = ELF64_ST_BIND(raw.info) == STB_LOCAL ? file : NULL,
            .is_local = ELF64_ST_BIND(raw.info) == STB_LOCAL,
            .is_indirect = ELF64_ST_TYPE(raw.info) == STT_GNU_IFUNC,
            .is_weak = ELF64_ST_BIND(raw.info) == STB_WEAK,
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
        if (symbol.name && place_symbol(&table, raw, index, &symbol))
            visit(context, &symbol);
    }
}

struct elf_symbol_table elf_symbol_table_at(const struct object *object, size_t section_index)
{
    struct elf_symbol_table table = {.object = object};
    if (section_index >= object->section_count)
        return table;
    const struct object_section *section = &object->sections[section_index];
    table.entries = section->bytes;
    table.large_indices = object->sections[section->companion].bytes;
    if (section->link < object->section_count)
        table.names = object->sections[section->link].bytes;
    return table;
}

void elf_each_symbol(const struct object *object, symbol_visitor *visit, void *context)
{
    visit_table(object, object->address_size, object->big_endian, NULL, visit, context);
}

void elf_each_symbol_around(const struct object *object, uint64_t address, symbol_visitor *visit,
                            void *context)
{
    /* With the usual layout known, a symbol that misses costs a few instructions. */
    if (object->is_relocatable) /* its values count from their sections */
        elf_each_symbol(object, visit, context);
    else if (object->address_size == 8 && !object->big_endian)
        visit_table(object, 8, false, &address, visit, context);
    else
        visit_table(object, object->address_size, object->big_endian, &address, visit, context);
}

static ALWAYS_INLINE struct raw_symbol symbol_at(const struct elf_symbol_table *table,
                                                 uint64_t index)
{
    const struct object *object = table->object;
    size_t size = object->address_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    struct cursor cursor = cursor_at(table->entries, index * size, object->big_endian);
    return read_symbol(&cursor, object->address_size);
}

const char *elf_symbol_name(const struct elf_symbol_table *table, uint32_t index)
{
    uint32_t name = symbol_at(table, index).name;
    return name ? span_string(table->names, name) : NULL;
}

uint64_t elf_symbol_address(const struct elf_symbol_table *table, uint32_t index)
{
    struct raw_symbol raw = symbol_at(table, index);
    const struct object_section *section = section_of(table, raw, index);
    return raw.value + (section && table->object->is_relocatable ? section->address : 0);
}
