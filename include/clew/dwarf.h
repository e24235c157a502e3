/*
 * A module's DWARF as a tree: units, DIEs, attributes, and search by name.
 *
 * Every call is thread-safe. None is meant for a signal handler. DIEs, strings and bytes live until
 * the handle is closed. Damage costs only the answers that depend on it: they come back absent, and
 * clew_module_problem says why. Tags and attribute names are DWARF's own numbers, which
 * <clew/dwarf_constants.h> declares on request.
 */
#ifndef CLEW_DWARF_H
#define CLEW_DWARF_H

#include <clew/dwarf_constants.h>
#include <clew/symbolize.h>
#include <clew/text.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clew_dwarf clew_dwarf;

/*
 * Finds the module's debug info, and keeps the module alive. A .dwo or .dwp file can be read alone,
 * without addresses. With CLEW_USE_THREADS in `flags`, searches start threads for their length.
 * NULL if there is no DWARF. The caller closes the result.
 */
CLEW_API clew_dwarf *clew_dwarf_open(clew_module *module, unsigned flags, clew_error *error);

/* Accepts NULL. */
CLEW_API void clew_dwarf_close(clew_dwarf *dwarf);

/*
 * Opens each member of a static library in turn, or any other file once. Start with `*position` 0.
 * At the end the result is NULL and the status CLEW_OK. After any other failure, go on. The caller
 * closes each result.
 */
CLEW_API clew_module *clew_module_open_next(const char *path, uint64_t *position,
                                            const clew_options *options, clew_error *error);

/*
 * A small value that owns nothing. A `tag` of 0 means no DIE. Every call accepts that and answers
 * with nothing, so calls can be chained and checked once.
 */
typedef struct clew_die {
    clew_dwarf *dwarf;
    void *unit;      /* opaque; DIEs are the same if this and `offset` are */
    uint64_t offset; /* in its unit's section */
    unsigned tag;
    bool has_children;
} clew_die;

typedef struct clew_unit {
    clew_die root;     /* no DIE if the unit is empty or damaged */
    clew_die skeleton; /* the root of the unit that stands for a split one in the program */
    const char *path;  /* of the file that holds it */
    const char *section;
    uint64_t offset;
    uint64_t size;
    uint64_t signature; /* of a type unit */
    unsigned type;      /* DW_UT_*, for older versions too */
    unsigned language;
    uint8_t version;
    uint8_t address_size;
    uint8_t offset_size;
} clew_unit;

/*
 * Unit `index`; false past the last. Those of .debug_info come first, each split unit in the place
 * of its skeleton, then the other type units, then those of a supplementary file.
 */
CLEW_API bool clew_dwarf_unit(clew_dwarf *dwarf, size_t index, clew_unit *unit);
CLEW_API clew_unit clew_die_unit(clew_die die);

/*
 * The DIE that starts at `offset`, or the root of the unit that does. Sections and files each count
 * from 0, so the program's .debug_info is tried first, and then each unit in order.
 */
CLEW_API clew_die clew_dwarf_die_at(clew_dwarf *dwarf, uint64_t offset);

CLEW_API clew_die clew_die_child(clew_die die);
CLEW_API clew_die clew_die_sibling(clew_die die);

/* The first call for a unit reads all of it. */
CLEW_API clew_die clew_die_parent(clew_die die);

/* Visits `die`, at depth 0, and all below it in order. False if a visitor stopped it with false. */
typedef bool clew_die_visitor(void *context, clew_die die, size_t depth);
CLEW_API bool clew_die_walk(clew_die die, clew_die_visitor *visit, void *context);

typedef enum clew_attribute_kind {
    CLEW_ATTRIBUTE_ABSENT,
    CLEW_ATTRIBUTE_UNSIGNED,       /* `number` */
    CLEW_ATTRIBUTE_SIGNED,         /* `number`, as an int64_t */
    CLEW_ATTRIBUTE_FLAG,           /* `number` */
    CLEW_ATTRIBUTE_ADDRESS,        /* `number`; DW_AT_high_pc is one, however it is stored */
    CLEW_ATTRIBUTE_STRING,         /* `string` */
    CLEW_ATTRIBUTE_FILE,           /* `string` is the path; NULL if file 0 stands for none */
    CLEW_ATTRIBUTE_DIE,            /* `die` */
    CLEW_ATTRIBUTE_BLOCK,          /* `number` `bytes` */
    CLEW_ATTRIBUTE_EXPRESSION,     /* `number` `bytes` */
    CLEW_ATTRIBUTE_LOCATION_LIST,  /* see clew_attribute_locations */
    CLEW_ATTRIBUTE_RANGE_LIST,     /* see clew_attribute_ranges */
    CLEW_ATTRIBUTE_SECTION_OFFSET, /* `number` */
    CLEW_ATTRIBUTE_UNREADABLE,     /* what it points to is damaged, or in a missing file */
} clew_attribute_kind;

/* The members that its kind does not use are zero. */
typedef struct clew_attribute {
    clew_attribute_kind kind;
    unsigned name;
    unsigned form;
    unsigned storage; /* opaque */
    uint64_t stored;  /* the number in the DIE itself: an index or offset, for some forms */
    uint64_t number;
    const char *string;
    const uint8_t *bytes;
    clew_die die;
    clew_die owner; /* the DIE that has it */
} clew_attribute;

CLEW_API clew_attribute clew_die_own_attribute(clew_die die, unsigned name);

/*
 * Its own, or the nearest through DW_AT_abstract_origin, DW_AT_specification and DW_AT_signature.
 * DW_AT_declaration and DW_AT_sibling are never inherited.
 */
CLEW_API clew_attribute clew_die_attribute(clew_die die, unsigned name);

/* Visits its own attributes in order, until the visitor returns false. */
typedef bool clew_attribute_visitor(void *context, const clew_attribute *attribute);
CLEW_API void clew_die_attributes(clew_die die, clew_attribute_visitor *visit, void *context);

/* Its own or inherited; NULL if it has none. */
CLEW_API const char *clew_die_name(clew_die die);
CLEW_API const char *clew_die_linkage_name(clew_die die);

/* Writes its name after those of the namespaces and types around its declaration, with `::`. */
CLEW_API bool clew_die_write_qualified_name(clew_die die, clew_write_function *sink, void *context);

/* "DW_TAG_member" and the like; NULL for a number that clew does not know. */
CLEW_API const char *clew_dwarf_tag_name(unsigned tag);
CLEW_API const char *clew_dwarf_attribute_name(unsigned name);
CLEW_API const char *clew_dwarf_form_name(unsigned form);
CLEW_API const char *clew_dwarf_unit_type_name(unsigned type);

/* The name of a constant of that attribute, such as "DW_LANG_C11"; or NULL. */
CLEW_API const char *clew_dwarf_constant_name(unsigned attribute, uint64_t value);

enum clew_dump_flags {
    CLEW_DUMP_CHILDREN = 1 << 0,
    CLEW_DUMP_PARENTS = 1 << 1,
    CLEW_DUMP_FORMS = 1 << 2,      /* each attribute's form, and the number that it stores */
    CLEW_DUMP_NO_OFFSETS = 1 << 3, /* nor addresses: what is left can be compared between builds */
};

/* Writes the DIE as text that is safe on a terminal. False if `sink` failed or memory ran out. */
CLEW_API bool clew_die_dump(clew_die die, unsigned flags, clew_write_function *sink, void *context);

typedef enum clew_match {
    CLEW_MATCH_NAME,  /* a name, a linkage name, or the end of a qualified name: `b::c`, `::a::b::c`
                       */
    CLEW_MATCH_REGEX, /* a POSIX extended expression, anywhere in a name or linkage name */
    CLEW_MATCH_SIMILAR, /* but for case, a few typing errors, or template arguments */
    /* The bare identifier: `max` for `max<int>`, `Run` for `main.(*T).Run`, `operator` for any. */
    CLEW_MATCH_STEM,
} clew_match;

/* Start from all zeros. */
typedef struct clew_search {
    const char *name;
    clew_match match;
    const unsigned *tags; /* any of these; with none, any tag */
    size_t tag_count;
    bool definitions_only; /* leave out DIEs with DW_AT_declaration */
    bool placed_only;      /* only those for which clew_die_address has an answer */
    bool outer_only;       /* leave out what is inside functions, and in C inside types */
    size_t limit;          /* stop after so many; 0 for all */
    uint64_t reserved[4];
} clew_search;

/* The caller frees it. Its DIEs outlast it. */
typedef struct clew_dies {
    const clew_die *items;
    size_t count;
} clew_dies;

/*
 * The DIEs whose own or inherited name matches, in the order of the units. Without an index this
 * reads each unit once, and keeps nothing. NULL if the expression is invalid or memory ran out.
 */
CLEW_API clew_dies *clew_dwarf_find(clew_dwarf *dwarf, const clew_search *search,
                                    clew_error *error);

/* Accepts NULL. */
CLEW_API void clew_dies_free(clew_dies *dies);

/* The first that clew_dwarf_find would give. */
CLEW_API clew_die clew_dwarf_find_first(clew_dwarf *dwarf, const clew_search *search);

/*
 * Makes later searches by name or stem cheap, for 8 bytes a name. It pays after some tens of
 * searches. False if memory ran out; searches then work as before.
 */
CLEW_API bool clew_dwarf_index_names(clew_dwarf *dwarf);

/*
 * Reads all DIEs, lists, line programs and unwind tables, and visits each thing that the reader
 * forgave or dropped, up to 100,000 a file. Returns how many.
 */
typedef void clew_flaw_visitor(void *context, const clew_error *flaw);
CLEW_API size_t clew_dwarf_verify(clew_dwarf *dwarf, clew_flaw_visitor *visit, void *context);

#ifdef __cplusplus
}
#endif

#endif
