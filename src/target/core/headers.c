/* A core's ELF header and program headers. They are read in order, so that a stream will do. */
#include "base/error.h"
#include "base/sort.h"
#include "object/elf.h"
#include "target/core/core.h"

/* Larger than the usual stack: a segment of this size is most likely heap. */
#define LEAST_BULK (16 * MIB)

bool core_read_header(struct core_input *input, struct core_header *header, clew_error *error)
{
    uint8_t bytes[sizeof(Elf64_Ehdr)];
    struct span start = {bytes, input_read(input, 0, bytes, sizeof bytes)};
    if (start.size < sizeof bytes && input_problem(input))
        return fail_with(error, *input_problem(input));
    if (!span_starts_with(start, ELFMAG))
        return fail(error, CLEW_ERROR_FORMAT, start.size ? "not a core" : "is empty");

    struct cursor cursor = cursor_at(start, EI_CLASS, false);
    struct object *identity = &header->identity;
    size_t word = identity->address_size = cursor_u8(&cursor) == ELFCLASS64 ? 8 : 4;
    identity->big_endian = cursor_u8(&cursor) == ELFDATA2MSB;
    cursor = cursor_at(start, EI_NIDENT, identity->big_endian);
    uint16_t type = cursor_u16(&cursor);
    identity->machine = cursor_u16(&cursor);
    cursor_skip(&cursor, 4 + word); /* version, entry */
    header->table_offset = cursor_uint(&cursor, word);
    cursor_skip(&cursor, word + 4 + 2); /* the sections' offset, flags, header size */
    header->entry_size = cursor_u16(&cursor);
    header->entry_count = cursor_u16(&cursor);
    cursor_skip(&cursor, 2);
    header->has_sections = cursor_u16(&cursor) > 1;
    if (!cursor.failed && type != ET_CORE)
        return fail(error, CLEW_ERROR_FORMAT, "an ELF file, but not a core");
    return (!cursor.failed &&
            header->entry_size == (word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr))) ||
           fail(error, CLEW_ERROR_CORRUPT, "the ELF header is damaged");
}

static void add_segment(struct core *core, const struct object_segment *stated)
{
    struct range offsets = {stated->file_offset, stated->file_offset + stated->file_size};
    struct core_segment segment = {
        .start = stated->address,
        .end = stated->address + stated->memory_size,
        .offset = stated->file_offset,
        .saved_size = min_u64(stated->file_size, stated->memory_size),
        .is_executable = stated->is_executable,
        .is_writable = stated->is_writable,
    };
    if (offsets.end < offsets.start)
        return;
    if (stated->file_size && offsets.end > core->input->size)
        core_note_early_end(core);
    if (stated->type == PT_NOTE)
        VECTOR_PUSH(&core->note_areas, offsets);
    if (stated->type != PT_LOAD || segment.end <= segment.start)
        return;
    VECTOR_PUSH(&core->segments, segment);
    if (core->input->spool && segment.is_writable && segment.saved_size >= LEAST_BULK)
        spool_pass_over(core->input->spool, offsets);
}

/*
 * A count that is too large for the header stands at the very end of the core, where a stream
 * reaches it last and a cut loses it first. But the table also ends where the contents begin.
 */
void core_read_segments(struct core *core, const struct core_header *header)
{
    struct arena *arena = &core->space->arena;
    core->segments = vector_in(arena);
    core->note_areas = vector_in(arena);
    bool is_counted = header->entry_count != PN_XNUM;
    uint64_t offset = header->table_offset;
    uint64_t contents = UINT64_MAX;
    for (size_t i = 0;
         is_counted ? i < header->entry_count : offset + header->entry_size <= contents;
         i++, offset += header->entry_size) {
        uint8_t bytes[sizeof(Elf64_Phdr)];
        struct span entry = {bytes, input_read(core->input, offset, bytes, header->entry_size)};
        if (entry.size < header->entry_size) {
            core_note_early_end(core);
            break;
        }
        struct object_segment segment =
            elf_read_segment(&header->identity, cursor_over(entry, core->big_endian));
        if (!is_counted && segment.type == PT_NULL)
            break;
        contents = segment.file_size ? min_u64(contents, segment.file_offset) : contents;
        add_segment(core, &segment);
    }
    if (!sort_by_key(core->segments.items, core->segments.count, sizeof(struct core_segment),
                     &core->space->visit))
        core->segments.count = 0;
}
