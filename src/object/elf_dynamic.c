/* Sections for a file that has no section headers, inferred from what the loader reads. */
#include "object/elf.h"

uint64_t elf_dynamic_value(const struct object *object, uint64_t wanted)
{
    const struct object_segment *segment = object_find_segment(object, PT_DYNAMIC);
    if (!segment)
        return 0;
    struct span bytes = span_slice(object->bytes, segment->file_offset, segment->file_size);
    struct cursor cursor = cursor_over(bytes, object->big_endian);
    for (uint64_t tag; (tag = cursor_uint(&cursor, object->address_size)) != DT_NULL;) {
        uint64_t value = cursor_uint(&cursor, object->address_size);
        if (tag == wanted)
            return value;
    }
    return 0;
}

/* The table does not state its size, but the last symbol ends the chain that starts last. */
static uint64_t count_in_gnu_hash(struct cursor table, size_t address_size)
{
    uint32_t bucket_count = cursor_u32(&table);
    uint32_t first_hashed = cursor_u32(&table);
    uint32_t filter_words = cursor_u32(&table);
    cursor_skip(&table, 4 + (uint64_t)filter_words * address_size);
    uint64_t last = 0;
    for (uint32_t i = 0; i < bucket_count && !table.failed; i++)
        last = max_u64(last, cursor_u32(&table));
    if (last < first_hashed)
        return first_hashed;
    cursor_skip(&table, 4 * (last - first_hashed));
    while (!(cursor_u32(&table) & 1) && !table.failed)
        last++;
    return table.failed ? 0 : last + 1;
}

static uint64_t count_symbols(const struct object *object)
{
    uint64_t address = elf_dynamic_value(object, DT_GNU_HASH);
    if (address) {
        struct span table = object_bytes_at(object, address);
        return count_in_gnu_hash(cursor_over(table, object->big_endian), object->address_size);
    }
    if (!(address = elf_dynamic_value(object, DT_HASH)))
        return 0;
    size_t word = object->machine == EM_S390 ? object->address_size : 4; /* as its psABI has it */
    struct cursor table = cursor_at(object_bytes_at(object, address), word, object->big_endian);
    return cursor_uint(&table, word);
}

static struct object_section *infer(struct object *object, const char *name, uint64_t address,
                                    uint64_t size)
{
    struct object_section *section = &object->sections[object->section_count++];
    *section = (struct object_section){
        .name = name,
        .address = address,
        .size = size,
        .bytes = span_slice(object_bytes_at(object, address), 0, size),
        .is_loaded = true,
        .type = SHT_PROGBITS,
    };
    return section;
}

bool elf_infer_sections(struct object *object, struct arena *arena)
{
    object->sections = ARENA_ARRAY(arena, struct object_section, object->segment_count + 2);
    if (!object->sections)
        return false;
    object->sections_are_inferred = true;

    size_t symbol_size = object->address_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    infer(object, ".dynstr", elf_dynamic_value(object, DT_STRTAB),
          elf_dynamic_value(object, DT_STRSZ));
    /* Its link is 0, which is the string table above. */
    infer(object, ".dynsym", elf_dynamic_value(object, DT_SYMTAB),
          count_symbols(object) * symbol_size)
        ->type = SHT_DYNSYM;

    for (size_t i = 0; i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        if (segment->type == PT_LOAD && segment->is_executable)
            infer(object, ".text", segment->address, segment->memory_size)->is_code = true;
        else if (segment->type == PT_GNU_EH_FRAME)
            infer(object, ".eh_frame_hdr", segment->address, segment->file_size);
    }
    return true;
}
