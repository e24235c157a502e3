/* Types and their layouts. A type is a DIE, and <clew/dwarf.h>'s rules apply. No DIE is void. */
#ifndef CLEW_DWARF_TYPES_H
#define CLEW_DWARF_TYPES_H

#include <clew/dwarf.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The first definition of `name`, or else its first declaration. The name may be qualified, and may
 * start with struct, class, union or enum.
 */
CLEW_API clew_die clew_dwarf_find_type(clew_dwarf *dwarf, const char *name);

/* A search for all types that go by such a name. It borrows `name`. */
CLEW_API clew_search clew_type_search(const char *name);

/* The type of a variable, member or result; or the one that a type points to, names or holds. */
CLEW_API clew_die clew_die_type(clew_die die);

/* Without its typedefs and qualifiers. */
CLEW_API clew_die clew_type_strip(clew_die type);

/*
 * For a declaration, the definition of the same qualified name in any unit; otherwise, and if there
 * is none, `type`. The first call for a name may read every unit.
 */
CLEW_API clew_die clew_type_definition(clew_die type);

/* In bytes. False if it is not stated, or is known only at run time. */
CLEW_API bool clew_type_size(clew_die type, uint64_t *size);

typedef struct clew_member {
    const char *name; /* NULL for a base, and for an anonymous struct or union */
    clew_die type;
    uint64_t bit_offset; /* from the start of the object, in the target's order of bits */
    uint64_t bit_size;   /* 0 unless it is a bit field */
    bool has_offset;     /* a static member has none, and a virtual base only at run time */
    bool is_base;
    bool is_static;
} clew_member;

/* These three read a child of a type, and are false for a child of another kind. */
CLEW_API bool clew_die_member(clew_die child, clew_member *member);

typedef struct clew_enumerator {
    const char *name;
    uint64_t value; /* an int64_t if `is_signed` */
    bool is_signed;
    uint64_t upper; /* bits 64 to 127 of one that `value` cannot hold; else 0 */
} clew_enumerator;

CLEW_API bool clew_die_enumerator(clew_die child, clew_enumerator *enumerator);

/* One of an array's dimensions, outermost first. */
typedef struct clew_dimension {
    uint64_t length;
    bool has_length; /* a flexible or variable-length array has none */
} clew_dimension;

CLEW_API bool clew_die_dimension(clew_die child, clew_dimension *dimension);

/*
 * Writes how C would declare `name`, which may be NULL, to be of that type: `int (*name)[4]`. Names
 * are as the file has them. False if `sink` failed.
 */
CLEW_API bool clew_type_write_name(clew_die type, const char *name, clew_write_function *sink,
                                   void *context);

/* Writes its definition with offsets, sizes and holes, as text that is safe on a terminal. */
CLEW_API bool clew_type_write_layout(clew_die type, clew_write_function *sink, void *context);

#ifdef __cplusplus
}
#endif

#endif
