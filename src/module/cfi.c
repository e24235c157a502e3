#include "module/cfi.h"

#include <elf.h>

static struct cfi_section cfi_section_of(const struct object *object, struct span bytes,
                                         uint64_t address)
{
    const struct object_section *text = object_find_section(object, ".text");
    const struct object_section *got = object_find_section(object, ".got.plt");
    return (struct cfi_section){
        .bytes = bytes,
        .address = address,
        .text_base = text ? text->address : 0,
        .data_base = got ? got->address : 0,
        .address_size = object->address_size,
        .big_endian = object->big_endian,
    };
}

static void build_index(const struct object *object, struct cfi_table *table,
                        struct workspace *work)
{
    struct range_map code = object_code_ranges(object, work);
    cfi_table_build_index(table, &code, work);
}

void object_eh_frame(const struct object *object, struct cfi_table *table, struct workspace *work)
{
    *table = (struct cfi_table){0};
    uint64_t address = 0;
    const struct object_segment *header = object_find_segment(object, PT_GNU_EH_FRAME);
    if (header)
        address = cfi_table_read_header(
            table,
            cfi_section_of(object, object_bytes_at(object, header->address), header->address));
    const struct object_section *section = object_find_section(object, ".eh_frame");
    if (section)
        table->frames = cfi_section_of(object, section->bytes, section->address);
    else if (address)
        table->frames = cfi_section_of(object, object_bytes_at(object, address), address);
    if (table->frames.bytes.size && !table->search_count)
        build_index(object, table, work);
}

void object_unlinked_eh_frame(const struct object *object, struct span bytes,
                              struct cfi_table *table, struct workspace *work)
{
    const struct object_section *section = object_find_section(object, ".eh_frame");
    *table =
        (struct cfi_table){.frames = cfi_section_of(object, bytes, section ? section->address : 0)};
    build_index(object, table, work);
}

struct cfi_section object_debug_frame_section(const struct object *object, struct span bytes)
{
    struct cfi_section frames = cfi_section_of(object, bytes, 0);
    frames.is_debug_frame = true;
    return frames;
}

void object_debug_frame(const struct object *object, struct span bytes, struct cfi_table *table,
                        struct workspace *work)
{
    *table = (struct cfi_table){.frames = object_debug_frame_section(object, bytes)};
    if (bytes.size)
        build_index(object, table, work);
}
