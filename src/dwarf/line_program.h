/* The line-number state machine. Its state is a small value, so a run can stop and be resumed. */
#pragma once

#include "dwarf/line_header.h"

struct line_row {
    uint64_t address;
    uint32_t file;
    uint32_t line;
    uint32_t column;
    uint32_t discriminator;
};

#define FIRST_LINE_ROW ((struct line_row){.file = 1, .line = 1})

/* The rest of the state, which symbolizing has no use for. */
struct line_marks {
    bool is_statement;
    bool starts_block;
    bool ends_prologue;
    bool starts_epilogue;
};

enum line_event {
    LINE_ROW,
    LINE_SEQUENCE_END, /* `address` is past the sequence; go on from FIRST_LINE_ROW */
    LINE_PROGRAM_END,
};

/* What each special opcode adds, so that the loop does not divide. */
struct line_advances {
    uint16_t address[256];
    uint32_t line[256]; /* wraps around to go back */
};

void line_advances_init(struct line_advances *advances, const struct line_header *header);

/* True if it ends the sequence. */
static ALWAYS_INLINE bool line_run_extended(struct cursor *program, struct line_row *row)
{
    struct cursor operands = cursor_take(program, cursor_uleb(program));
    uint8_t opcode = cursor_u8(&operands);
    if (opcode == DW_LNE_set_discriminator)
        row->discriminator = (uint32_t)cursor_uleb(&operands);
    else if (opcode == DW_LNE_set_address)
        row->address = cursor_uint(&operands, cursor_left(&operands));
    return opcode == DW_LNE_end_sequence;
}

static ALWAYS_INLINE void line_mark(struct line_marks *marks, uint8_t opcode)
{
    if (!marks)
        return;
    marks->is_statement ^= opcode == DW_LNS_negate_stmt;
    marks->starts_block |= opcode == DW_LNS_set_basic_block;
    marks->ends_prologue |= opcode == DW_LNS_set_prologue_end;
    marks->starts_epilogue |= opcode == DW_LNS_set_epilogue_begin;
}

/* Runs up to the next row. `row` and `marks`, unless that is NULL, hold the one before. */
static ALWAYS_INLINE enum line_event line_run_marked(const struct line_header *header,
                                                     const struct line_advances *advances,
                                                     struct cursor *program, struct line_row *row,
                                                     struct line_marks *marks)
{
    row->discriminator = 0;
    if (marks)
        *marks = (struct line_marks){.is_statement = marks->is_statement};
    while (!cursor_at_end(program)) {
        uint8_t opcode = cursor_u8(program);
        if (opcode >= header->opcode_base) {
            row->address += advances->address[opcode];
            row->line += advances->line[opcode];
            return LINE_ROW;
        }
        switch (opcode) {
        case DW_LNS_extended:
            if (line_run_extended(program, row))
                return LINE_SEQUENCE_END;
            break;
        case DW_LNS_copy:
            return LINE_ROW;
        case DW_LNS_advance_pc:
            row->address += cursor_uleb(program) * header->instruction_size;
            break;
        case DW_LNS_advance_line:
            row->line += (uint32_t)cursor_sleb(program);
            break;
        case DW_LNS_set_file:
            row->file = (uint32_t)cursor_uleb(program);
            break;
        case DW_LNS_set_column:
            row->column = (uint32_t)cursor_uleb(program);
            break;
        case DW_LNS_negate_stmt:
        case DW_LNS_set_prologue_end:
            line_mark(marks, opcode);
            break;
        case DW_LNS_const_add_pc:
            row->address += advances->address[UINT8_MAX];
            break;
        case DW_LNS_fixed_advance_pc:
            row->address += cursor_u16(program);
            break;
        default:
            line_mark(marks, opcode);
            for (unsigned i = 0; i < header->operand_counts[opcode - 1]; i++)
                cursor_uleb(program);
        }
    }
    return LINE_PROGRAM_END;
}

static ALWAYS_INLINE enum line_event line_run(const struct line_header *header,
                                              const struct line_advances *advances,
                                              struct cursor *program, struct line_row *row)
{
    return line_run_marked(header, advances, program, row, NULL);
}
