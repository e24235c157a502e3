#include "query/expression_text.h"

#include "dwarf/operations.h"

#define MOST_NESTED_EXPRESSIONS 8

static const struct operation {
    const char *name;
    uint8_t operands[2];
} operations[UINT8_MAX + 1] = {
#define AS_ENTRY(name, number, first, second) [name] = {#name, {first, second}},
    DWARF_OPERATIONS(AS_ENTRY)
#undef AS_ENTRY
};

static void write_position(const struct expression_printer *printer, uint64_t position)
{
    if (printer->hides_offsets)
        write_char(printer->writer, '_');
    else
        write_hex(printer->writer, position, 1);
}

static void write_indexed_address(const struct expression_printer *printer, uint64_t index)
{
    uint64_t address;
    struct value value = {.class = VALUE_ADDRESS_INDEX, .number = index};
    if (printer->unit && value_address(printer->unit, value, &address)) {
        write_position(printer, address);
    } else {
        write_string(printer->writer, "index ");
        write_decimal(printer->writer, index);
    }
}

/* 0 stands for the generic type, and not for a DIE. */
static void write_unit_reference(const struct expression_printer *printer, uint64_t offset)
{
    write_position(printer, offset && printer->unit ? printer->unit->offset + offset : offset);
}

static void write_plain_operand(const struct expression_printer *printer, struct cursor *cursor,
                                enum operand_kind kind)
{
    struct writer *writer = printer->writer;
    struct encoding encoding = printer->unit
                                   ? printer->unit->encoding
                                   : (struct encoding){4, printer->object->address_size, 4};
    if (kind <= OPERAND_U8)
        write_decimal(writer, cursor_uint(cursor, (size_t)1 << (kind - OPERAND_U1)));
    else if (kind <= OPERAND_S8)
        write_signed(writer, cursor_int(cursor, (size_t)1 << (kind - OPERAND_S1)));
    else if (kind == OPERAND_ULEB)
        write_decimal(writer, cursor_uleb(cursor));
    else if (kind == OPERAND_SLEB)
        write_signed(writer, cursor_sleb(cursor));
    else if (kind == OPERAND_ADDRESS)
        write_position(printer, cursor_uint(cursor, encoding.address_size));
    else if (kind == OPERAND_ADDRESS_INDEX)
        write_indexed_address(printer, cursor_uleb(cursor));
    else if (kind == OPERAND_REGISTER)
        write_register(writer, printer->object, cursor_uleb(cursor));
    else if (kind == OPERAND_DIE)
        write_unit_reference(printer, cursor_uleb(cursor));
    else if (kind == OPERAND_DIE2 || kind == OPERAND_DIE4)
        write_unit_reference(printer, cursor_uint(cursor, kind == OPERAND_DIE2 ? 2 : 4));
    else if (kind == OPERAND_FILE_DIE)
        write_position(printer,
                       cursor_uint(cursor, form_describe(DW_FORM_ref_addr, encoding).layout));
    else
        write_hex_bytes(writer, cursor_bytes(cursor, kind == OPERAND_BLOCK1 ? cursor_u8(cursor)
                                                                            : cursor_uleb(cursor)));
}

/* Returns the entry that has its operands, or NULL if it is unknown. */
static const struct operation *write_operation(const struct expression_printer *printer,
                                               uint8_t code)
{
    if (code < DW_OP_lit0 || code > DW_OP_breg31) {
        if (!operations[code].name)
            return NULL;
        write_string(printer->writer, operations[code].name);
        return &operations[code];
    }
    unsigned number = (unsigned)(code - DW_OP_lit0) % (DW_OP_reg0 - DW_OP_lit0);
    const struct operation *first = &operations[code - number];
    write_bytes(printer->writer, first->name, strlen(first->name) - 1);
    write_decimal(printer->writer, number);
    if (code >= DW_OP_reg0) {
        write_char(printer->writer, ' ');
        write_register(printer->writer, printer->object, number);
    }
    return first;
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static bool write_nested(const struct expression_printer *printer, struct span bytes,
                         unsigned depth)
{
    struct writer *writer = printer->writer;
    struct cursor cursor = cursor_over(bytes, printer->object->big_endian);
    while (!cursor_at_end(&cursor)) {
        const struct operation *operation = write_operation(printer, cursor_u8(&cursor));
        if (!operation || depth == MOST_NESTED_EXPRESSIONS) {
            cursor_fail(&cursor);
        } else if (operation->operands[0] == OPERAND_EXPRESSION) {
            write_char(writer, '(');
            if (!write_nested(printer, cursor_bytes(&cursor, cursor_uleb(&cursor)), depth + 1))
                return false;
            write_char(writer, ')');
        } else {
            for (size_t i = 0; i < 2 && operation->operands[i] != OPERAND_NONE; i++) {
                write_char(writer, ' ');
                write_plain_operand(printer, &cursor, operation->operands[i]);
            }
        }
        if (!cursor_at_end(&cursor))
            write_string(writer, ", ");
    }
    if (cursor.failed) {
        write_string(writer, "<cannot decode ");
        write_hex_bytes(writer, bytes);
        write_char(writer, '>');
    }
    return !cursor.failed;
}

bool write_expression(const struct expression_printer *printer, struct span expression)
{
    return write_nested(printer, expression, 0);
}

bool clew_expression_write(const clew_expression *expression, clew_die owner, unsigned flags,
                           clew_write_function *sink, void *context)
{
    if (!owner.tag)
        return true;
    struct sink_writer out;
    struct expression_printer printer = {sink_writer_open(&out, sink, context),
                                         &file_of(owner.unit)->file->object, owner.unit,
                                         flags & CLEW_DUMP_NO_OFFSETS};
    write_expression(&printer, (struct span){expression->bytes, expression->size});
    return writer_flush(&out.writer);
}
