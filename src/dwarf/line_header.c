#include "dwarf/line_header.h"

#include "base/path.h"
#include "dwarf/die.h"

/* Many files may lie in one folder with a huge name. No system opens a longer path than this. */
#define LONGEST_FREE_PATH (4 * KIB)

/* A content type and a form, as LEB128 numbers of 32 bits. */
#define LONGEST_COLUMN 10

/* Before version 5, entry 0 of both tables is implied, and each table ends with an empty name. */
static void read_version_4_table(struct cursor *cursor, struct vector *table, bool of_files)
{
    struct line_file entry = {0};
    VECTOR_PUSH(table, entry);
    for (const char *name; *(name = cursor_string(cursor));) {
        entry.name = (struct value){.class = VALUE_STRING, .data = (const uint8_t *)name};
        if (of_files) {
            entry.directory = cursor_uleb(cursor);
            cursor_uleb(cursor); /* time */
            cursor_uleb(cursor); /* size */
        }
        VECTOR_PUSH(table, entry);
    }
}

static void read_version_5_table(struct cursor *cursor, struct vector *table,
                                 const struct form_table *forms)
{
    uint8_t column_count = cursor_u8(cursor);
    const struct cursor columns = *cursor;
    /* Entries that take no room, or whose columns are padded, would cost more than their size. */
    bool is_sound = column_count > 0;
    for (unsigned i = 0; i < column_count; i++) {
        const uint8_t *start = cursor->at;
        cursor_uleb(cursor);
        is_sound &= form_lookup(forms, cursor_uleb(cursor)).layout > 0 &&
                    cursor->at - start <= LONGEST_COLUMN;
    }
    uint64_t count = cursor_uleb(cursor);
    if (count > cursor_left(cursor) || (count && !is_sound))
        cursor_fail(cursor);
    for (; count && !cursor->failed; count--) {
        struct line_file entry = {0};
        struct cursor column = columns;
        for (unsigned i = 0; i < column_count; i++) {
            uint64_t content = cursor_uleb(&column);
            struct value value = form_read(cursor, form_lookup(forms, cursor_uleb(&column)), forms);
            if (content == DW_LNCT_path)
                entry.name = value;
            else if (content == DW_LNCT_directory_index)
                entry.directory = value.number;
        }
        VECTOR_PUSH(table, entry);
    }
}

static struct line_file *read_table(const struct line_header *header, struct cursor *cursor,
                                    bool of_files, size_t *count, struct workspace *work)
{
    struct arena_mark mark = arena_mark(&work->scratch);
    struct vector table = vector_in(&work->scratch);
    if (header->encoding.version < 5) {
        read_version_4_table(cursor, &table, of_files);
    } else {
        struct form_table forms;
        form_table_init(&forms, header->encoding);
        read_version_5_table(cursor, &table, &forms);
    }
    struct line_file *entries = VECTOR_FREEZE(&table, struct line_file, &work->keep);
    *count = entries ? table.count : 0;
    arena_rewind(&work->scratch, mark);
    return entries;
}

static bool read_header(struct line_header *header, struct workspace *work)
{
    const struct unit *unit = header->unit;
    struct section *section = &unit->dwarf->sections[DEBUG_LINE];
    struct encoding *encoding = &header->encoding;
    struct cursor cursor = section_cursor(section, unit->lines_offset);
    uint64_t length = read_initial_length(&cursor, &encoding->offset_size);
    cursor = section_slice(section, section_offset_of(section, cursor.at), length);

    uint16_t version = cursor_u16(&cursor);
    if (version < 2 || version > 5)
        return false;
    encoding->version = (uint8_t)version;
    encoding->address_size = unit->encoding.address_size;
    if (version == 5)
        cursor_skip(&cursor, 2); /* sizes of addresses and selectors: the opcodes restate them */
    uint64_t header_length = cursor_uint(&cursor, encoding->offset_size);
    header->program = cursor;
    cursor_skip(&header->program, header_length);

    header->instruction_size = cursor_u8(&cursor);
    cursor_skip(&cursor, version >= 4); /* operations per VLIW instruction */
    header->default_is_statement = cursor_u8(&cursor) != 0;
    header->line_base = (int8_t)cursor_u8(&cursor);
    header->line_range = cursor_u8(&cursor);
    header->opcode_base = cursor_u8(&cursor);
    if (header->line_range == 0 || header->opcode_base == 0)
        return false;
    header->operand_counts = cursor_bytes(&cursor, header->opcode_base - 1U).data;
    header->directories = read_table(header, &cursor, false, &header->directory_count, work);
    header->files = read_table(header, &cursor, true, &header->file_count, work);
    dwarf_charge(unit->dwarf, DEBUG_LINE, unit->lines_offset,
                 section_read_since(section, unit->lines_offset, &cursor));
    return !cursor.failed && !header->program.failed;
}

/*
 * Type units and partial units share tables, and so do all the units of an LTO build that went
 * through an assembler. Their paths are the same only if they were compiled in one folder.
 */
static uint64_t sharing_key(const struct unit *unit)
{
    struct value folder = unit->directory;
    uint64_t key = hash_word(hash_word(0, folder.class), folder.number ^ (uintptr_t)folder.data);
    return hash_word(hash_word(key, unit->string_offsets_base), unit->lines_offset);
}

static struct line_header *find_header(struct unit *unit, struct workspace *work)
{
    struct dwarf *dwarf = unit->dwarf;
    struct line_header *header =
        dwarf_shared_entry(dwarf, &dwarf->line_headers, sharing_key(unit), sizeof *header, work);
    if (header && once_begin(&header->read_once)) {
        header->unit = unit;
        header->is_valid = !dwarf->is_overdrawn && read_header(header, work);
        if (!header->is_valid && !dwarf->is_overdrawn)
            dwarf_complain(dwarf, DEBUG_LINE, unit->lines_offset,
                           "the line table's header is damaged");
        once_end(&header->read_once);
    }
    return header && header->is_valid ? header : NULL;
}

struct line_header *unit_line_header(struct unit *unit, struct workspace *work)
{
    unit = unit_home(unit);
    if (once_begin(&unit->files_once)) {
        unit->line_header = unit->lines_offset == NO_OFFSET ? NULL : find_header(unit, work);
        once_end(&unit->files_once);
    }
    return unit->line_header;
}

struct shared_path {
    _Atomic(const char *) path;
};

static const char *keep_path(struct unit *unit, const char *base, const char *directory,
                             const char *name, struct workspace *work)
{
    if (unit->dwarf->is_overdrawn)
        return name;
    const char *path = PATH_JOIN(&work->keep, base, directory, name);
    size_t size = path ? strlen(path) : 0;
    if (size > LONGEST_FREE_PATH)
        dwarf_charge(unit->dwarf, DEBUG_LINE, unit->lines_offset, size);
    return path;
}

static const char *join_path(const struct line_header *header, const struct line_file *file,
                             struct workspace *work)
{
    struct unit *unit = header->unit;
    const char *name = value_string(unit, file->name, work);
    if (!name)
        return NULL;
    const char *directory =
        file->directory < header->directory_count
            ? value_string(unit, header->directories[file->directory].name, work)
            : NULL;
    /* Directory 0 is the compilation directory itself, even when it is relative. */
    bool is_complete = file->directory == 0 && directory && directory[0];
    struct value base = unit->directory;
    /* Type units and partial units need not state it, but a table of version 5 does. */
    if (base.class == VALUE_NONE && header->directory_count)
        base = header->directories[0].name;
    const char *root = is_complete ? NULL : value_string(unit, base, work);
    if (file->name.class == VALUE_STRING)
        return keep_path(unit, root, directory, name, work);

    /* Every unit names the same headers, and the linker has merged their strings. */
    uint64_t key =
        hash_word(hash_word(hash_word(0, (uintptr_t)root), (uintptr_t)directory), (uintptr_t)name);
    struct shared_path *shared =
        dwarf_shared_entry(unit->dwarf, &unit->dwarf->paths, key, sizeof *shared, work);
    if (shared && !shared->path)
        shared->path = keep_path(unit, root, directory, name, work);
    return shared ? shared->path : NULL;
}

const char *unit_file_path(struct unit *unit, uint64_t number, struct workspace *work)
{
    const struct line_header *header = unit_line_header(unit, work);
    if (!header || number >= header->file_count)
        return NULL;
    struct line_file *file = &header->files[number];
    const char *path = atomic_load_explicit(&file->path, memory_order_acquire);
    if (!path) {
        /* Two threads may both join it; either result serves. */
        path = join_path(header, file, work);
        atomic_store_explicit(&file->path, path, memory_order_release);
    }
    return path;
}
