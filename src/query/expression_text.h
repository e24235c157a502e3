/* DWARF expressions, and the registers in them, as text. */
#pragma once

#include "query/query.h"

struct expression_printer {
    struct writer *writer;
    const struct object *object;
    struct unit *unit;  /* NULL in CFI */
    bool hides_offsets; /* and addresses */
};

/* False if an operation is unknown or cut short. The text then says so. */
bool write_expression(const struct expression_printer *printer, struct span expression);

void write_register(struct writer *writer, const struct object *object, uint64_t number);
