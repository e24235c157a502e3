/* The handle, its list of units, and the bridge between public DIEs and the reader's. */
#pragma once

#include <clew/dwarf_code.h>
#include <clew/dwarf_types.h>

#include "base/sort.h"
#include "dwarf/declaration.h"
#include "module/module.h"

struct clew_dwarf {
    struct arena arena;
    struct clew_module *module;
    struct dwarf *main;
    unsigned worker_count;

    struct lock lock;         /* of `arena` and the two tables */
    struct table definitions; /* of clew_die, by the hash of a qualified name */
    struct table scope_maps;  /* by the place of a function */

    struct once others_once;
    struct vector others; /* of struct unit *: those that come after .debug_info's */

    struct once index_once;
    const struct name_index *index;
};

/* A borrowed workspace, whose scratch memory is rewound at the end. */
struct query {
    clew_dwarf *dwarf;
    struct workspace *work;
    struct arena_mark mark;

    /* A pass over all units keeps the parents of only the one that it is in. */
    const struct unit *passing_unit;
    struct families passing_families;
};

/* False for a NULL handle, and when there is no memory. */
bool query_begin(struct query *query, clew_dwarf *dwarf);
void query_end(struct query *query);

/*
 * Borrowing takes a lock, which costs more than reading most DIEs does. A query may therefore start
 * with only its `dwarf` set, and call this before each use of `work`.
 */
bool query_borrow(struct query *query);

static ALWAYS_INLINE bool read_die(clew_die from, struct die *die)
{
    return from.tag && loaded_die_at(from.unit, from.offset, die);
}

/* As value_die. Within a unit it borrows nothing. */
static ALWAYS_INLINE bool follow_reference(struct query *query, struct unit *unit,
                                           struct value reference, struct die *target)
{
    if (LIKELY(reference.class == VALUE_UNIT_REFERENCE))
        return loaded_die_at(unit, unit->offset + reference.number, target);
    return reference.class != VALUE_NONE && query_borrow(query) &&
           value_die(unit, reference, query->work, target);
}

/* As query_begin, and reads the DIE. */
bool query_begin_at(struct query *query, clew_die from, struct die *die);

/* False past the last unit. `*unit` is loaded, or NULL if it is damaged. */
bool query_unit(struct query *query, size_t index, struct unit **unit);

/*
 * Calls `task` for each unit that can be read, on the handle's workers, starting them in order. No
 * more are started once a task returns false. With no task, only opens them. False if memory ran
 * out.
 */
typedef bool unit_task(void *context, struct query *query, struct unit *unit, size_t index,
                       unsigned worker);
bool for_each_unit(clew_dwarf *dwarf, unit_task *task, void *context);

/* Call after reading all of a unit, or a pass over every unit ends with the whole file resident. */
void release_pages(const struct unit *unit);

static inline clew_die public_die(clew_dwarf *dwarf, const struct die *die)
{
    return (clew_die){dwarf, die->unit, die->offset, die->abbreviation->tag,
                      die->abbreviation->has_children};
}

/* No DIE if the entry at `offset` ends a list of children. */
clew_die loaded_public_die_at(clew_dwarf *dwarf, struct unit *unit, uint64_t offset);
clew_die public_die_at(struct query *query, struct unit *unit, uint64_t offset);

static inline bool dies_are_same(clew_die a, clew_die b)
{
    return a.unit == b.unit && a.offset == b.offset;
}

static inline struct module_dwarf *file_of(const struct unit *unit)
{
    return CONTAINER_OF(unit->dwarf, struct module_dwarf, dwarf);
}

/* A list that is being gathered, and then belongs to the caller. */
struct die_list {
    clew_dies public;
    struct arena arena;
    struct vector dies; /* of clew_die */
};

struct die_list *die_list_new(void);

/* NULL, and the list is freed, if memory ran out. */
clew_dies *die_list_finish(struct die_list *list);

/* As clew_die_attributes. Returns the end of the values that were visited, or NULL on damage. */
const uint8_t *visit_attributes(struct query *query, const struct die *owner,
                                clew_attribute_visitor *visit, void *context);

static inline struct value stored_value(const clew_attribute *attribute)
{
    return (struct value){attribute->storage, attribute->stored, attribute->bytes};
}

static inline bool is_constant(const clew_attribute *attribute)
{
    return attribute->kind == CLEW_ATTRIBUTE_UNSIGNED || attribute->kind == CLEW_ATTRIBUTE_SIGNED;
}

static inline bool is_declaration(clew_die die)
{
    return clew_die_own_attribute(die, DW_AT_declaration).number != 0;
}

static inline bool has_code(clew_die scope)
{
    return clew_die_own_attribute(scope, DW_AT_low_pc).kind ||
           clew_die_own_attribute(scope, DW_AT_ranges).kind;
}

static inline bool is_block_tag(unsigned tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* Longer names are cut. Those of deeply nested templates do reach this. */
#define MOST_NAME_SIZE (16 * KIB)

/* Scopes around a name; more is a cycle of specifications. */
#define MOST_SCOPES 64

/* The namespace or type whose name comes before the DIE's in a qualified name, if any. */
clew_die qualifier_of(clew_die die);

void write_qualified_name(struct writer *writer, clew_die die);
void write_declared_name(struct query *query, struct writer *writer,
                         const struct declaration *declared);

/* A writer to a caller's sink. */
struct sink_writer {
    struct writer writer;
    char buffer[4 * KIB];
};

static inline struct writer *sink_writer_open(struct sink_writer *out, clew_write_function *sink,
                                              void *context)
{
    out->writer = writer_to_sink(out->buffer, sizeof out->buffer, sink, context);
    return &out->writer;
}

/* A writer that passes text to `to`, made safe for a terminal. Flush it at the end. */
struct writer *escaping_writer(struct sink_writer *escaper, struct writer *to);
