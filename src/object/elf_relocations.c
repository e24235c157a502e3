/* Reading relocations, and applying them. */
#include "object/elf_tables.h"

/* The low bits of a compact table's header. The rest is its count. */
enum {
    COMPACT_SHIFT_BITS = 3,
    COMPACT_HAS_ADDENDS = 4,
    COMPACT_ONE_ENTRY = 8,
};

struct elf_relocations elf_relocations_in(const struct object *object,
                                          const struct object_section *section)
{
    struct elf_relocations relocations = {
        .entries = cursor_over(section->bytes, object->big_endian),
        .symbols = elf_symbol_table_at(object, section->link),
        .has_addends = section->type == SHT_RELA,
        .is_compact = section->type == SECTION_TYPE_CREL,
    };
    if (relocations.is_compact) {
        uint64_t header = cursor_uleb(&relocations.entries);
        relocations.has_addends = header & COMPACT_HAS_ADDENDS;
        relocations.offset_shift = header & COMPACT_SHIFT_BITS;
        relocations.left = header / COMPACT_ONE_ENTRY;
    }
    return relocations;
}

/* An entry is its distance from the last, over a flag for each member that differs from the last's.
 */
static bool next_compact(struct elf_relocations *relocations, struct elf_relocation *relocation)
{
    if (relocations->left == 0)
        return false;
    relocations->left--;
    struct cursor *entries = &relocations->entries;
    struct elf_relocation *last = &relocations->last;
    unsigned flag_count = relocations->has_addends ? 3 : 2;
    /* The number may be wider than 64 bits, so its first byte is read apart. */
    uint8_t first = cursor_u8(entries);
    uint64_t distance = (first & 0x7fU) >> flag_count;
    if (first & 0x80)
        distance |= cursor_uleb(entries) << (7 - flag_count);
    last->offset += distance << relocations->offset_shift;
    last->offset &= all_ones(relocations->symbols.object->address_size);
    if (first & 1)
        last->symbol_index += (uint32_t)cursor_sleb(entries);
    if (first & 2)
        last->type += (uint32_t)cursor_sleb(entries);
    if (first & 4 && relocations->has_addends)
        last->addend += (uint64_t)cursor_sleb(entries);
    *relocation = *last;
    return !entries->failed;
}

bool elf_next_relocation(struct elf_relocations *relocations, struct elf_relocation *relocation)
{
    if (relocations->is_compact)
        return next_compact(relocations, relocation);
    const struct object *object = relocations->symbols.object;
    struct cursor *entries = &relocations->entries;
    relocation->offset = cursor_uint(entries, object->address_size);
    if (object->address_size == 4) {
        uint32_t info = cursor_u32(entries);
        relocation->symbol_index = ELF32_R_SYM(info);
        relocation->type = ELF32_R_TYPE(info);
    } else if (object->machine == EM_MIPS) { /* five fields, whatever the byte order */
        relocation->symbol_index = cursor_u32(entries);
        cursor_skip(entries, 3); /* special symbol, third and second types */
        relocation->type = cursor_u8(entries);
    } else {
        uint64_t info = cursor_u64(entries);
        relocation->symbol_index = (uint32_t)ELF64_R_SYM(info);
        relocation->type = (uint32_t)ELF64_R_TYPE(info);
    }
    relocation->addend =
        relocations->has_addends ? (uint64_t)cursor_int(entries, object->address_size) : 0;
    return !entries->failed;
}

const char *elf_relocate(const struct object *object, const struct object_section *section,
                         const struct section_copy *copy)
{
    const struct fixup_list *list = elf_fixups_for(object->machine);
    if (!list)
        return UNKNOWN_RELOCATIONS;
    const struct object_section *table = &object->sections[section->companion];
    if (table->packing != PACKING_NONE)
        return "its relocations are compressed, which clew does not read";
    if (table->bytes.size != table->size)
        return RELOCATIONS_OUTSIDE_FILE;
    struct elf_relocations relocations = elf_relocations_in(object, table);
    for (struct elf_relocation next; elf_next_relocation(&relocations, &next);) {
        const struct fixup *fixup = fixup_of_type(list, next.type);
        if (!fixup) /* such as the offset of a thread's variable */
            continue;
        uint64_t value = elf_symbol_address(&relocations.symbols, next.symbol_index) + next.addend;
        fixup_apply(fixup, copy, next.offset, value, !relocations.has_addends);
    }
    return relocations.is_compact && relocations.entries.failed ? "its relocations are cut short"
                                                                : NULL;
}
