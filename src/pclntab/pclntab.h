/*
 * Go's pclntab: the table by which the runtime names and walks its own stacks, and which therefore
 * outlasts stripping. It borrows the program's bytes, and does not change once open.
 */
#pragma once

#include "base/range_map.h"
#include "pclntab/image.h"

/* Each is named for the release that brought it. */
enum go_layout {
    GO_LAYOUT_1_2,
    GO_LAYOUT_1_16, /* separate subtables; files are numbered within each package */
    GO_LAYOUT_1_18, /* offsets in place of pointers */
    GO_LAYOUT_1_20, /* functions state their first line; inlined calls are placed by a pc */
};

struct go_table {
    const struct go_image *image;
    enum go_layout layout;
    uint8_t instruction_size; /* the unit of pc steps */
    uint32_t function_count;
    struct span functions; /* by address, and followed by the end of the last */
    struct span records;
    struct span names;
    struct span file_offsets;
    struct span file_names;
    struct span pc_tables;

    /* From 1.18, what offsets count from. The runtime's moduledata has them: see discover.h. */
    uint64_t text_address;
    struct span text_sections; /* if the linker may have put stubs between several */
    uint64_t funcdata_address; /* 0 if it is not known */
};

/* Reads the header at the start of `bytes`. False if it is not one. */
bool go_table_open(struct go_table *table, const struct go_image *image, struct span bytes);

/* A quick test of a header's first four bytes. */
static inline bool go_may_be_magic(uint32_t word)
{
    return word >= 0xfffffff0 && word <= 0xfffffffb;
}

/* Where function `index` starts; for `function_count`, where the last one ends. */
uint64_t go_function_address(const struct go_table *table, uint32_t index);

/* How many functions start at or before the address, with the end of the last counting as one. */
uint32_t go_functions_started(const struct go_table *table, uint64_t address);

enum {
    GO_WRITES_SP = 1 << 1
};

struct go_function {
    struct range range; /* with the padding after it */
    const char *name;
    uint8_t flags;

    /* Offsets of pc tables, or 0. */
    uint32_t sp_table; /* how far the stack pointer is below its place at entry */
    uint32_t file_table;
    uint32_t line_table;

    uint32_t first_file; /* of its package */
    struct span pcdata;  /* more pc tables */
    struct span funcdata;
};

/* False if its record is damaged. `range` is set all the same. */
bool go_function(const struct go_table *table, uint32_t index, struct go_function *function);

/* Each gives 0 or NULL for one that is absent. */
uint32_t go_pcdata_table(const struct go_table *table, const struct go_function *function,
                         unsigned index);
struct span go_funcdata(const struct go_table *table, const struct go_function *function,
                        unsigned index);
const char *go_name(const struct go_table *table, uint32_t offset);
const char *go_file_name(const struct go_table *table, const struct go_function *function,
                         int32_t number);

static inline struct cursor go_cursor(const struct go_table *table, struct span bytes,
                                      uint64_t offset)
{
    return cursor_at(bytes, offset, table->image->big_endian);
}
