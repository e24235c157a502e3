/* Where one build of Go's runtime keeps things, as its DWARF tells. */
#pragma once

#include "target/target.h"

/* A number in one of the runtime's structs. */
struct go_field {
    uint32_t offset;
    uint32_t size; /* 0 if this release lacks it */
};

/* No g or m is larger, and no field is looked for further in. */
#define LARGEST_GO_RECORD (4 * KIB)

struct go_g_layout {
    uint32_t size; /* enough for the fields below */
    struct go_field id, parent_id, status, wait_reason, creator_pc, start_pc;
    struct go_field stack_low, stack_high, m;
    struct go_field sp, pc, link, frame_pointer, syscall_sp, syscall_pc;
};

struct go_m_layout {
    uint32_t size;
    struct go_field next, thread_id, system_g, signal_g, user_g, locked_g;
};

/* Addresses are the module's own. */
struct module_go {
    const char *unknown; /* the first thing that goroutines need and the DWARF lacks; or NULL */
    uint64_t all_gs;
    uint64_t all_ms;
    uint64_t wait_reasons; /* an array of strings; 0 where a g holds the string itself */
    uint64_t wait_reason_count;
    struct go_g_layout g;
    struct go_m_layout m;
    struct go_types *types; /* for values, on first need */
};

/* NULL if the module is not Go's, if it has no DWARF, and without memory. */
struct module_go *go_layout_of(struct clew_target *target, clew_module *module);

/* A variable or constant by its full name. */
clew_die go_find_global(clew_dwarf *dwarf, const char *name);

/* Holds a g or an m. */
struct go_record {
    struct span bytes;
    bool big_endian;
    uint8_t buffer[LARGEST_GO_RECORD];
};

bool go_record_read(struct clew_target *target, uint64_t address, uint32_t size,
                    struct go_record *record);

/* 0 for a field that is absent. */
static inline uint64_t go_record_number(const struct go_record *record, struct go_field field)
{
    struct cursor cursor = cursor_at(record->bytes, field.offset, record->big_endian);
    return field.size ? cursor_uint(&cursor, field.size) : 0;
}

static inline struct range go_record_stack(const struct go_record *g,
                                           const struct module_go *layout)
{
    return (struct range){go_record_number(g, layout->g.stack_low),
                          go_record_number(g, layout->g.stack_high)};
}
