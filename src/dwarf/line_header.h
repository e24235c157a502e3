/* The header of a line program: its parameters and its files. */
#pragma once

#include "dwarf/unit.h"

struct line_file {
    struct value name;
    uint64_t directory;
    _Atomic(const char *) path; /* joined on first need */
};

struct line_header {
    struct unit *unit; /* the first of those that share it */
    struct cursor program;
    struct encoding encoding;
    uint8_t instruction_size;
    bool default_is_statement;
    int8_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;
    const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
    const struct line_file *directories;
    size_t directory_count;
    struct line_file *files; /* by the number that programs and DIEs use */
    size_t file_count;

    struct once read_once;
    bool is_valid;
    struct once index_once;
    const struct line_index *index;
};

/* NULL if the unit has no line program, or its header is damaged. */
struct line_header *unit_line_header(struct unit *unit, struct workspace *work);

/* The path that unit_file_path has given before, which takes no workspace; or NULL. */
static inline const char *unit_known_path(struct unit *unit, uint64_t number)
{
    unit = unit_home(unit);
    const struct line_header *header = once_is_done(&unit->files_once) ? unit->line_header : NULL;
    return header && number < header->file_count
               ? atomic_load_explicit(&header->files[number].path, memory_order_acquire)
               : NULL;
}

/* The path of file `number`, with its folders; NULL if the unit has no such file. */
const char *unit_file_path(struct unit *unit, uint64_t number, struct workspace *work);
