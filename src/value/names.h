/* Finding what a name means outside a function's own variables. */
#pragma once

#include "value/frame.h"

/* Where a name is used. */
struct viewpoint {
    clew_target *target;
    struct module_values *module; /* or NULL */
    clew_die function;            /* or none */
};

struct viewpoint viewpoint_of(clew_target *target, clew_frame *frame);

/* Whether a search from there has failed, with the modules that are now loaded. */
bool call_has_missed(clew_frame *frame, uint64_t key);
void call_note_miss(clew_frame *frame, uint64_t key);

/* The variable, enumerator or function that the name most likely means; at worst a declaration. */
clew_die global_die_named(const struct viewpoint *from, const char *name);
