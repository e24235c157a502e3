/*
 * Types, decoded once from their DIEs and kept with their module; or made up, and kept with values.
 * Every function accepts a NULL type, and gives NULL when there is no memory.
 */
#pragma once

#include <clew/dwarf_types.h>
#include <clew/value.h>

#include "base/writer.h"

/* A typedef or qualified type is a copy of the type under it, with a `die` of its own. */
struct type {
    clew_value_kind kind; /* how it is stored: CLEW_KIND_UNION at most */
    const struct language *language;
    const struct view *view; /* what the language makes of it, or NULL */
    void *layout;            /* the view's own notes */
    clew_die die;            /* none if it was made up */
    struct type *bare;       /* without typedefs and qualifiers; may be itself */
    const char *name;        /* of `bare`, without its scope; "" if it has none */
    uint64_t size;
    uint64_t length; /* of an array */
    bool is_signed;
    bool is_swapped; /* its bytes are not in the target's order */
    uint8_t
        precision; /* if not 0, an integer has only so many bits, and the rest may be anything */
    bool is_vector;
    bool has_length;
    bool is_variable;      /* an array whose size only a frame can tell */
    bool is_incomplete;    /* declared, and defined nowhere */
    bool points_to_record; /* known without the search that type_target may need */
    clew_die bound;        /* the subrange of an array */

    /* Filled in `bare` on first need. */
    struct type *target;
    struct members *members;
};

struct member {
    clew_member stated;
    clew_die die;
    struct type *type; /* see member_type */
};

struct members {
    struct member *items;
    size_t count;
    const clew_enumerator *enumerators;
    size_t enumerator_count;
    clew_die variant_part;
};

/* No DIE is void. A declaration is replaced by its definition from any module. */
struct type *type_from_die(clew_target *target, clew_die die);

/* The same where the DIE's unit may name no language, as those that dwz makes do not. */
struct type *type_in_language(clew_target *target, clew_die die, const struct language *language);

/* A pointer's pointee, an array's element, a function's result, or a part of a complex number. */
struct type *type_target(clew_target *target, struct type *type);

/* Never NULL. */
const struct members *type_members(clew_target *target, struct type *type);
struct type *member_type(clew_target *target, const struct type *owner, struct member *member);

/* One of its own, and not a base's. */
struct member *type_member(clew_target *target, struct type *type, const char *name);

/* Argument `index` among those of a template or generic that are types. */
struct type *type_argument(clew_target *target, struct type *type, size_t index);

/* A type by name, which may start with struct, class, union or enum. `frame` may be NULL. */
struct type *type_find(clew_target *target, clew_frame *frame, const char *name);

/* The first definition of that name: in `first`, which may be NULL, or else in any module. */
clew_die type_die_named(clew_target *target, clew_module *first, const char *name);

/* C's, with the target's sizes. */
enum basic_type {
    BASIC_VOID,
    BASIC_BOOL,
    BASIC_CHAR,
    BASIC_SIGNED_CHAR,
    BASIC_UNSIGNED_CHAR,
    BASIC_SHORT,
    BASIC_UNSIGNED_SHORT,
    BASIC_INT,
    BASIC_UNSIGNED_INT,
    BASIC_LONG,
    BASIC_UNSIGNED_LONG,
    BASIC_LONG_LONG,
    BASIC_UNSIGNED_LONG_LONG,
    BASIC_INT128,
    BASIC_UNSIGNED_INT128,
    BASIC_FLOAT,
    BASIC_DOUBLE,
    BASIC_LONG_DOUBLE,
};

struct type *type_basic(clew_target *target, enum basic_type which);
struct type *type_pointer_to(clew_target *target, struct type *pointee);
struct type *type_array_of(clew_target *target, struct type *element, uint64_t length);

/* Any other, such as Go's `int32`: the caller sets kind, name, size, sign and language. */
struct type *type_make(clew_target *target, struct type model);

/* The same type, for as long as the target lasts. */
struct type *type_keep(clew_target *target, struct type *type);

/* As its language spells it, not yet made safe for a terminal. */
void write_type_name(struct writer *writer, const struct type *type);

/* False for a variable-length array whose bounds are lost, and for one that states none. */
static inline bool type_has_size(const struct type *type)
{
    return !type->is_incomplete && (type->kind != CLEW_KIND_ARRAY || type->has_length) &&
           !type->is_variable;
}

static inline bool kind_is_integral(clew_value_kind kind)
{
    return kind >= CLEW_KIND_BOOLEAN && kind <= CLEW_KIND_ENUM;
}

static inline bool kind_is_address(clew_value_kind kind)
{
    return kind == CLEW_KIND_POINTER || kind == CLEW_KIND_REFERENCE;
}

static inline bool kind_is_record(clew_value_kind kind)
{
    return kind == CLEW_KIND_STRUCT || kind == CLEW_KIND_UNION;
}
