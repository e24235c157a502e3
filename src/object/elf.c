/* The file header, the two header tables, and notes. */
#include "object/elf.h"

#include "base/error.h"
#include "object/elf_tables.h"

struct header_table {
    uint64_t offset;
    uint64_t count;
    uint16_t entry_size;
};

struct file_header {
    struct header_table segments;
    struct header_table sections;
    uint32_t names_index;
};

struct section_header {
    uint32_t name, type, link, info;
    uint64_t flags, address, offset, size, alignment;
};

static bool is_elf(struct span bytes)
{
    return span_starts_with(bytes, ELFMAG);
}

static bool read_file_header(struct object *object, struct file_header *header)
{
    struct cursor cursor = cursor_at(object->bytes, EI_CLASS, false);
    uint8_t class = cursor_u8(&cursor);
    uint8_t byte_order = cursor_u8(&cursor);
    if ((class != ELFCLASS32 && class != ELFCLASS64) ||
        (byte_order != ELFDATA2LSB && byte_order != ELFDATA2MSB))
        return false;
    object->address_size = class == ELFCLASS64 ? 8 : 4;
    object->big_endian = byte_order == ELFDATA2MSB;

    cursor = cursor_at(object->bytes, EI_NIDENT, object->big_endian);
    object->is_relocatable = cursor_u16(&cursor) == ET_REL;
    object->machine = cursor_u16(&cursor);
    cursor_skip(&cursor, 4 + object->address_size); /* version, entry */
    header->segments.offset = cursor_uint(&cursor, object->address_size);
    header->sections.offset = cursor_uint(&cursor, object->address_size);
    cursor_skip(&cursor, 4 + 2); /* flags, header size */
    header->segments.entry_size = cursor_u16(&cursor);
    header->segments.count = cursor_u16(&cursor);
    header->sections.entry_size = cursor_u16(&cursor);
    header->sections.count = cursor_u16(&cursor);
    header->names_index = cursor_u16(&cursor);
    return !cursor.failed;
}

/* Returns how many entries can be read: all or none. */
static size_t check_table(struct object *object, const char *name, struct header_table table,
                          size_t least_size)
{
    size_t room = span_from(object->bytes, table.offset).size;
    if (table.count && table.entry_size < least_size)
        object_note_damage(object, name, 0, "the entries are too small");
    else if (table.count && table.count > min_u64(room / table.entry_size, UINT32_MAX))
        object_note_damage(object, name, room, PAST_THE_END);
    else
        return table.count;
    return 0;
}

static struct cursor table_entry(const struct object *object, struct header_table table,
                                 size_t index)
{
    return cursor_at(object->bytes, table.offset + index * table.entry_size, object->big_endian);
}

static struct section_header read_section_header(const struct object *object,
                                                 struct header_table table, size_t index)
{
    struct cursor cursor = table_entry(object, table, index);
    struct section_header header;
    header.name = cursor_u32(&cursor);
    header.type = cursor_u32(&cursor);
    header.flags = cursor_uint(&cursor, object->address_size);
    header.address = cursor_uint(&cursor, object->address_size);
    header.offset = cursor_uint(&cursor, object->address_size);
    header.size = cursor_uint(&cursor, object->address_size);
    header.link = cursor_u32(&cursor);
    header.info = cursor_u32(&cursor);
    header.alignment = cursor_uint(&cursor, object->address_size);
    return header;
}

/* Numbers too large for the file header stand in the first section header. */
static void read_large_numbers(const struct object *object, struct file_header *header)
{
    if (header->sections.offset == 0) {
        header->sections.count = 0;
        return;
    }
    struct section_header first = read_section_header(object, header->sections, 0);
    if (header->sections.count == 0)
        header->sections.count = first.size;
    if (header->names_index == SHN_XINDEX)
        header->names_index = first.link;
    if (header->segments.count == PN_XNUM)
        header->segments.count = first.info;
}

static void take_build_id(struct object *object, uint64_t offset, uint64_t size, uint64_t alignment)
{
    struct span notes = span_slice(object->bytes, offset, size);
    if (object->build_id.size == 0)
        object->build_id = elf_build_id_in(cursor_over(notes, object->big_endian), alignment);
}

struct object_segment elf_read_segment(const struct object *object, struct cursor cursor)
{
    size_t word = object->address_size;
    struct object_segment segment = {.type = cursor_u32(&cursor)};
    uint32_t flags = word == 8 ? cursor_u32(&cursor) : 0;
    segment.file_offset = cursor_uint(&cursor, word);
    segment.address = cursor_uint(&cursor, word);
    cursor_skip(&cursor, word); /* physical address */
    segment.file_size = cursor_uint(&cursor, word);
    segment.memory_size = cursor_uint(&cursor, word);
    if (word == 4)
        flags = cursor_u32(&cursor);
    segment.alignment = cursor_uint(&cursor, word);
    segment.is_executable = flags & PF_X;
    segment.is_writable = flags & PF_W;
    return segment;
}

static bool read_segments(struct object *object, struct header_table table, struct arena *arena)
{
    size_t least_size = object->address_size == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    table.count = check_table(object, "program headers", table, least_size);
    object->segments = ARENA_ARRAY(arena, struct object_segment, table.count);
    if (!object->segments)
        return false;
    object->segment_count = table.count;
    for (size_t i = 0; i < table.count; i++)
        object->segments[i] = elf_read_segment(object, table_entry(object, table, i));
    return true;
}

static void add_section(struct object *object, struct section_header header, struct span names)
{
    const char *name = span_string(names, header.name);
    struct object_section *section = &object->sections[object->section_count++];
    *section = (struct object_section){
        .name = name ? name : "",
        .address = header.address,
        .size = header.size,
        .is_loaded = header.flags & SHF_ALLOC,
        .is_code = header.flags & SHF_EXECINSTR,
        .type = header.type,
        .link = header.link,
        .info = header.info,
    };
    if (header.type == SHT_NOBITS || header.type == SHT_NULL)
        return;
    object_store_section(object, section, header.offset, header.size);
    if (header.flags & SHF_COMPRESSED)
        section->packing = PACKING_ELF;
    section->holds_stubs = section->is_code && (string_starts_with(section->name, ".plt") ||
                                                strcmp(section->name, ".iplt") == 0);
    if (header.type == SHT_NOTE)
        take_build_id(object, header.offset, header.size, header.alignment);
    object->has_all_symbols |= header.type == SHT_SYMTAB;
}

/* These sections name the one that they serve, and readers need the way back. */
static void link_companions(struct object *object)
{
    for (uint32_t i = 0; i < object->section_count; i++) {
        const struct object_section *section = &object->sections[i];
        bool relocates =
            object->is_relocatable && (section->type == SHT_REL || section->type == SHT_RELA ||
                                       section->type == SECTION_TYPE_CREL);
        uint32_t served = relocates ? section->info : section->link;
        if ((relocates || section->type == SHT_SYMTAB_SHNDX) && served < object->section_count) {
            object->sections[served].companion = i;
            object->sections[served].has_relocations = relocates;
        }
    }
}

static struct span find_names(struct object *object, struct header_table table, uint32_t index)
{
    if (index == SHN_UNDEF)
        return (struct span){0};
    struct section_header header = read_section_header(object, table, index);
    if (index < table.count && span_holds(object->bytes, header.offset, header.size))
        return span_slice(object->bytes, header.offset, header.size);
    object_note_damage(object, "section headers", (uint64_t)index * table.entry_size,
                       "the names of the sections are not there");
    return (struct span){0};
}

static bool read_sections(struct object *object, const struct file_header *header,
                          struct arena *arena)
{
    struct header_table table = header->sections;
    size_t least_size = object->address_size == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    table.count = check_table(object, "section headers", table, least_size);
    if (table.count == 0)
        return elf_infer_sections(object, arena);

    object->sections = ARENA_ARRAY(arena, struct object_section, table.count);
    if (!object->sections)
        return false;
    struct span names = find_names(object, table, header->names_index);
    for (size_t i = 0; i < table.count; i++)
        add_section(object, read_section_header(object, table, i), names);
    link_companions(object);
    return true;
}

static bool open_elf(struct object *object, struct span bytes, struct arena *arena,
                     clew_error *error)
{
    *object = (struct object){.format = &elf_format, .bytes = bytes};
    struct file_header header;
    if (!is_elf(bytes) || !read_file_header(object, &header))
        return fail(error, CLEW_ERROR_CORRUPT, "the ELF header is damaged");
    read_large_numbers(object, &header);
    if (!read_segments(object, header.segments, arena) || !read_sections(object, &header, arena))
        return fail_no_memory(error);
    /* Sections go first: a separate debug file keeps segments whose offsets mean nothing. */
    for (size_t i = 0; i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        if (segment->type == PT_NOTE)
            take_build_id(object, segment->file_offset, segment->file_size, segment->alignment);
    }
    return true;
}

const struct object_format elf_format = {
    .recognizes = is_elf,
    .open = open_elf,
    .each_symbol = elf_each_symbol,
    .each_symbol_around = elf_each_symbol_around,
    .list_stubs = elf_list_stubs,
    .relocate = elf_relocate,
};

static void skip_padding(struct cursor *notes, const uint8_t *start, uint64_t alignment)
{
    size_t used = (size_t)(notes->at - start);
    cursor_skip(notes, min_u64(align_up(used, alignment) - used, cursor_left(notes)));
}

bool elf_next_note(struct cursor *notes, uint64_t alignment, struct elf_note *note)
{
    /* Only GNU's property notes are aligned to 8, whatever the ELF class. */
    alignment = alignment == 8 ? 8 : 4;
    const uint8_t *start = notes->at;
    uint32_t owner_size = cursor_u32(notes);
    uint32_t contents_size = cursor_u32(notes);
    note->type = cursor_u32(notes);
    note->owner = cursor_bytes(notes, owner_size);
    while (note->owner.size && note->owner.data[note->owner.size - 1] == 0)
        note->owner.size--;
    skip_padding(notes, start, alignment);
    note->contents = cursor_bytes(notes, contents_size);
    skip_padding(notes, start, alignment);
    return !notes->failed;
}

struct span elf_build_id_in(struct cursor notes, uint64_t alignment)
{
    for (struct elf_note note; elf_next_note(&notes, alignment, &note);) {
        if (note.type == NT_GNU_BUILD_ID && span_equal(note.owner, span_of_string("GNU")))
            return note.contents;
    }
    return (struct span){0};
}
