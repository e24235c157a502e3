/* What this layer remembers: of a module for good, and of a target while it holds still. */
#pragma once

#include "query/query.h"
#include "value/value.h"

struct module_values {
    clew_module *module;
    clew_dwarf *dwarf; /* or NULL */
    struct arena *arena;
    struct table types;        /* of struct type, by die_key */
    struct table statics;      /* of clew_die, by their origins; and the units that were searched */
    struct table spots;        /* of struct spot, by address */
    struct table names;        /* of clew_dies, by the hash of the name */
    struct table vtables;      /* of struct vtable, by address */
    struct table symbols;      /* of struct named_symbol, by the hash of the name */
    struct table exports;      /* of uint64_t, likewise */
    struct table implementers; /* of struct implementer, by the address of a Rust vtable */
    bool knows_implementers;
    unsigned symbol_scans;
    unsigned search_count;
    unsigned type_depth; /* of the types that are being decoded */
};

struct target_values {
    struct table innermost; /* of clew_frame *, by thread */
    struct link *links;
    struct linked_module *modules;
};

/* Each is NULL without memory, and the first for no module. */
struct module_values *values_of_module(clew_target *target, clew_module *module);
struct target_values *values_of_target(clew_target *target);

/* NULL if it is no longer loaded. */
const clew_loaded_module *target_loaded_as(clew_target *target, const clew_module *module);

/* Sets a pointer in something older to something just made, until that is released. */
void link_until_release(clew_target *target, void *pointer, void *made);

/* DIEs of one module are in several files, whose offsets overlap. */
static inline uint64_t die_key(clew_die die)
{
    const struct unit *unit = die.unit;
    return (uintptr_t)unit->dwarf->sections[unit->section].data + die.offset;
}

static inline uint64_t name_key(const char *name)
{
    return hash_bytes(0, span_of_string(name));
}

/* The module's DWARF, for a search by name. After many of those it has an index. */
clew_dwarf *dwarf_to_search(struct module_values *module);
