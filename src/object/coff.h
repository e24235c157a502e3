/* PE images and COFF objects, as MinGW makes them. */
#pragma once

#include "base/table.h"
#include "object/fixup.h"
#include "object/object.h"

extern const struct object_format coff_format;

/* For the files of the COFF reader. */
struct coff_tables {
    bool is_big; /* -mbig-obj: a symbol's section number has 32 bits */
    struct span symbols;
    struct span names;
    /* A name of exactly 8 bytes has no NUL in the file. These are copies, by symbol index. */
    struct table full_names;
    struct range exports;
};

static inline size_t coff_symbol_size(const struct coff_tables *tables)
{
    return tables->is_big ? 20 : 18;
}

#define COFF_SHORT_NAME_SIZE 8
#define COFF_RELOCATION_SIZE 10

void coff_copy_full_names(struct coff_tables *tables, struct arena *arena);
void coff_each_symbol(const struct object *object, symbol_visitor *visit, void *context);
void coff_list_function_starts(const struct object *object, struct vector *addresses);
const char *coff_relocate(const struct object *object, const struct object_section *section,
                          const struct section_copy *copy);
