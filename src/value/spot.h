/* What DWARF says of one address in the code. It is worked out once, a part at a time. */
#pragma once

#include "value/memory.h"

struct spot;

struct expression {
    clew_die owner;
    struct span bytes; /* empty if there is none at the address */
};

struct expression expression_at(clew_die die, unsigned attribute, uint64_t address);

/* Of a variable. `spot` may be NULL for one that is always in the same place. */
struct expression location_at(clew_die variable, const struct spot *spot);

/* What the unit's compiler calls itself, or "". */
const char *die_producer(clew_die die);

struct variable {
    clew_die die;
    const char *name;
    bool is_escaped;   /* Go moved it to the heap, and describes a pointer to it */
    struct type *type; /* NULL until it and the location are first needed */
    struct expression location;
};

/* A function, or a call that is inlined in it. */
struct call {
    clew_die function;
    clew_die scope;
    const struct language *language;
    bool is_listed;
    struct variable *variables; /* locals, innermost first, and then arguments */
    size_t local_count;
    size_t count;
    struct table globals; /* of struct global, by the hash of the name that found it */
    struct table types;   /* likewise */
    struct table misses;  /* see call_has_missed */
};

struct spot {
    struct module_values *module;
    uint64_t address;
    struct call *calls; /* innermost first */
    size_t call_count;
    struct expression frame_base;
    bool is_entry; /* of the function */
    bool is_from_gcc;
    const clew_location *location; /* see spot_location */
    bool knows_call_site;
    clew_die call_site; /* that returns to just after the address */
    bool knows_tail_calls;
    bool may_reenter; /* the function, by tail calls */
};

/* NULL without memory. */
struct spot *spot_at(struct module_values *module, uint64_t address);
const clew_location *spot_location(struct spot *spot);

/* Fills in the call's variables. */
void spot_list_variables(struct spot *spot, struct call *call);

/* A copy, with all that it points to but its module. NULL without memory. */
const clew_location *location_copy(const clew_location *location, struct arena *arena);

/* The function that has the frame; no DIE if DWARF knows of none. */
static inline clew_die spot_function(const struct spot *spot)
{
    return spot && spot->call_count ? spot->calls[spot->call_count - 1].function : (clew_die){0};
}
