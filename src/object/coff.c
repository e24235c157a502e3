/* The headers and the section table. */
#include "object/coff.h"

#include <elf.h>

#include "base/cursor.h"
#include "base/error.h"

enum {
    PE_OFFSET_AT = 0x3c,
    PE32_PLUS_MAGIC = 0x20b,
    SECTION_HEADER_SIZE = 40,

    SCN_CNT_CODE = 0x20,
    SCN_LNK_REMOVE = 0x800,
    SCN_LNK_NRELOC_OVFL = 0x1000000,
    SCN_MEM_EXECUTE = 0x20000000,
};

#define BIG_OBJECT_ID "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
#define BIG_OBJECT_ID_AT 12

struct file_header {
    uint16_t machine; /* EM_* */
    bool is_image;
    bool is_big;
    uint32_t section_count;
    uint32_t symbols_offset;
    uint32_t symbol_count;
    struct cursor optional_header;
    struct cursor sections;
};

static uint16_t read_machine(struct cursor *cursor)
{
    switch (cursor_u16(cursor)) {
    case 0x8664:
        return EM_X86_64;
    case 0x14c:
        return EM_386;
    case 0xaa64:
        return EM_AARCH64;
    case 0x1c4:
        return EM_ARM;
    default:
        return EM_NONE;
    }
}

static struct file_header read_big_header(struct span bytes)
{
    struct cursor cursor = cursor_at(bytes, 6, false); /* signatures, version */
    struct file_header header = {.is_big = true, .machine = read_machine(&cursor)};
    cursor_skip(&cursor, 4 + 16 + 4 * 4); /* time, id, unused */
    header.section_count = cursor_u32(&cursor);
    header.symbols_offset = cursor_u32(&cursor);
    header.symbol_count = cursor_u32(&cursor);
    header.sections = cursor_take(&cursor, (uint64_t)header.section_count * SECTION_HEADER_SIZE);
    return header;
}

static struct file_header read_file_header(struct span bytes)
{
    if (span_starts_with(span_from(bytes, BIG_OBJECT_ID_AT), BIG_OBJECT_ID))
        return read_big_header(bytes);
    struct file_header header = {0};
    struct cursor cursor = cursor_over(bytes, false);
    if (span_starts_with(bytes, "MZ")) {
        cursor_skip(&cursor, PE_OFFSET_AT);
        cursor = cursor_at(bytes, cursor_u32(&cursor), false);
        header.is_image = cursor_u32(&cursor) == ('P' | 'E' << 8);
    }
    header.machine = read_machine(&cursor);
    header.section_count = cursor_u16(&cursor);
    cursor_skip(&cursor, 4); /* time */
    header.symbols_offset = cursor_u32(&cursor);
    header.symbol_count = cursor_u32(&cursor);
    uint16_t optional_size = cursor_u16(&cursor);
    cursor_skip(&cursor, 2); /* flags */
    header.optional_header = cursor_take(&cursor, optional_size);
    header.sections = cursor_take(&cursor, (uint64_t)header.section_count * SECTION_HEADER_SIZE);
    return header;
}

/* An object has no magic number, only a header that makes sense. */
static bool is_coff(struct span bytes)
{
    struct file_header header = read_file_header(bytes);
    return header.is_image || (header.machine != EM_NONE && !header.sections.failed &&
                               cursor_at_end(&header.optional_header));
}

static void read_optional_header(struct object *object, struct coff_tables *tables,
                                 struct cursor header)
{
    size_t word = cursor_u16(&header) == PE32_PLUS_MAGIC ? 8 : 4;
    object->address_size = (uint8_t)word;
    cursor_skip(&header, 30 - word);
    object->image_base = cursor_uint(&header, word);
    cursor_skip(&header, 40 + 4 * word + 8); /* to the directories, of which exports are first */
    tables->exports.start = object->image_base + cursor_u32(&header);
    tables->exports.end = tables->exports.start + cursor_u32(&header);
}

static void find_symbols(struct object *object, struct coff_tables *tables,
                         const struct file_header *header)
{
    if (!header->symbols_offset)
        return;
    struct cursor cursor = cursor_at(object->bytes, header->symbols_offset, false);
    tables->symbols = cursor_bytes(&cursor, header->symbol_count * coff_symbol_size(tables));
    struct cursor size = cursor; /* it counts itself */
    tables->names = cursor_bytes(&cursor, cursor_u32(&size));
    object->has_all_symbols = tables->symbols.size > 0;
    if (cursor.failed)
        object_note_damage(object, "symbol table",
                           span_from(object->bytes, header->symbols_offset).size, PAST_THE_END);
}

/* A long name is given by its offset among the strings: "/" and decimal, or "//" and base 64. */
static const char *section_name(const struct coff_tables *tables, struct span field,
                                struct arena *arena)
{
    const char *name = arena_string(arena, field);
    if (!name || name[0] != '/')
        return name;
    const char *digits = name[1] == '/'
                             ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
                             : "0123456789";
    uint64_t offset = 0;
    for (const char *at = name + (name[1] == '/' ? 2 : 1); *at && strchr(digits, *at); at++)
        offset = offset * strlen(digits) + (uint64_t)(strchr(digits, *at) - digits);
    return span_string(tables->names, offset);
}

static void read_section(struct object *object, struct cursor *header, struct arena *arena)
{
    const char *name =
        section_name(object->tables, cursor_bytes(header, COFF_SHORT_NAME_SIZE), arena);
    struct object_section *section = &object->sections[object->section_count++];
    section->name = name ? name : "";
    uint32_t memory_size = cursor_u32(header);
    section->address = object->image_base + cursor_u32(header);
    uint32_t stored_size = cursor_u32(header); /* padded, in an image */
    uint32_t offset = cursor_u32(header);
    section->link = cursor_u32(header);
    cursor_skip(header, 4); /* line numbers */
    section->info = cursor_u16(header);
    cursor_skip(header, 2);
    uint32_t flags = cursor_u32(header);

    section->size = object->is_relocatable || !memory_size ? stored_size : memory_size;
    if (offset)
        object_store_section(object, section, offset, min_u64(stored_size, section->size));
    section->is_code = flags & (SCN_CNT_CODE | SCN_MEM_EXECUTE);
    section->is_loaded = !(flags & SCN_LNK_REMOVE) && section->packing == PACKING_NONE &&
                         !string_starts_with(section->name, ".debug");
    section->has_relocations = object->is_relocatable && section->info;
    if (flags & SCN_LNK_NRELOC_OVFL) { /* the count is in the first, which does nothing else */
        struct cursor first = cursor_at(object->bytes, section->link, false);
        section->info = cursor_u32(&first);
    }
    if (section->is_loaded && !object->is_relocatable)
        object->segments[object->segment_count++] = (struct object_segment){
            .type = PT_LOAD,
            .is_executable = section->is_code,
            .address = section->address,
            .memory_size = section->size,
            .file_offset = offset,
            .file_size = section->bytes.size,
        };
}

static bool open_coff(struct object *object, struct span bytes, struct arena *arena,
                      clew_error *error)
{
    struct file_header header = read_file_header(bytes);
    if (header.sections.failed)
        return fail(error, CLEW_ERROR_CORRUPT, "the PE header is cut short");
    struct coff_tables *tables = ARENA_NEW(arena, struct coff_tables);
    *object = (struct object){
        .format = &coff_format,
        .bytes = bytes,
        .is_relocatable = !header.is_image,
        .address_size = header.machine == EM_386 || header.machine == EM_ARM ? 4 : 8,
        .machine = header.machine,
        .segments = ARENA_ARRAY(arena, struct object_segment, header.section_count),
        .sections = ARENA_ARRAY(arena, struct object_section, header.section_count),
        .tables = tables,
    };
    if (!tables || !object->segments || !object->sections)
        return fail_no_memory(error);
    tables->is_big = header.is_big;
    if (header.is_image)
        read_optional_header(object, tables, header.optional_header);
    find_symbols(object, tables, &header);
    coff_copy_full_names(tables, arena);
    for (uint32_t i = 0; i < header.section_count; i++)
        read_section(object, &header.sections, arena);
    return !arena->exhausted || fail_no_memory(error);
}

const struct object_format coff_format = {
    .recognizes = is_coff,
    .open = open_coff,
    .each_symbol = coff_each_symbol,
    .list_function_starts = coff_list_function_starts,
    .relocate = coff_relocate,
};
