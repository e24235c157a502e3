/* What a language adds to the types that DWARF describes. Any function in these may be NULL. */
#pragma once

#include "value/value.h"

struct printer;

/* Returns false to stop. Only a member has a name, and only a map's entry a key. */
typedef bool child_visitor(void *context, clew_child child);

struct visit {
    uint64_t skipped; /* how many children are still to be passed over */
    bool keeps_none;  /* so a child may be released once the visitor has asked for the next */
    child_visitor *visitor;
    void *context;
};

/* False when the walk should stop. */
static inline bool visit_child(struct visit *visit, clew_child child)
{
    if (visit->skipped) {
        visit->skipped--;
        return true;
    }
    return child.value && visit->visitor(visit->context, child);
}

/* Hands on what is at an address: an element, or a pair whose fields are a key and a value. */
bool visit_item(struct visit *visit, clew_target *target, struct type *type, uint64_t address,
                const char *key_name, const char *value_name);

/* No walk through links or buckets takes more steps, whatever a damaged container claims. */
#define MOST_LINKS ((uint64_t)1 << 22)

/* How a type that is stored as a struct or pointer is to be seen. */
struct view {
    clew_value_kind kind;

    /* A string or sequence that is in one piece needs only this: see type_array_of. */
    clew_value *(*as_array)(clew_value *value);

    /* Others have these two. One that can jump takes what it passes from `visit->skipped`. */
    bool (*count)(clew_value *value, uint64_t *count);
    void (*each_child)(clew_value *value, struct visit *visit);

    /* What a holder holds, or NULL. */
    clew_value *(*content)(clew_value *value);

    /* False, with nothing written, to have it written as it is stored. */
    bool (*print)(struct printer *printer, clew_value *value);

    /* Of a smart pointer, the plain one. */
    clew_value *(*pointer)(clew_value *value);

    /* A holder that cannot be empty, such as an atomic, is as true as what it holds. */
    bool is_never_empty;
};

struct language {
    clew_language id;
    bool calls_keep_no_registers;

    /*
     * Sets `view` and `layout`, once for each DIE, typedefs too. `arena` lasts as long as the type.
     * Members may be looked at, but the types that they lead back to are not yet whole.
     */
    void (*recognize)(clew_target *target, struct type *type, struct arena *arena);

    /* For a value that no view has printed. False, with nothing written, for C's way. */
    bool (*print)(struct printer *printer, clew_value *value);

    /*
     * What to show for a local or an argument, or NULL to hide it. One that DWARF calls `&name` has
     * already been dereferenced and renamed.
     */
    clew_value *(*adjust_variable)(clew_frame *frame, clew_die variable, clew_value *value);

    /* What DWARF would call the global that is `name` in the frame's function; or NULL. */
    const char *(*global_name)(clew_frame *frame, const char *name);

    /* See clew_frame_returned. Without it the CPU's convention for C holds. */
    clew_value_list (*returned)(clew_frame *frame, clew_die function);
};

extern const struct language language_c;
extern const struct language language_cxx;
extern const struct language language_rust;
extern const struct language language_go;

/* That of the DIE's unit, or `otherwise` if the unit names none. */
const struct language *language_of(clew_die die, const struct language *otherwise);

/* The children of any value, through its view if it has one. Nothing is released meanwhile. */
void value_each_child(clew_value *value, struct visit *visit);

/* Its elements or members, whatever its view. */
void value_each_stored_child(clew_value *value, struct visit *visit);
