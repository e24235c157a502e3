/* What the files about types share. */
#pragma once

#include "query/query.h"

/* Types inside types; more is a cycle. */
#define MOST_TYPE_DEPTH 64

/* Whether a DIE of that tag is a type that can be found by name. */
bool is_type_tag(unsigned tag);

/* "struct " and the like, or NULL. */
const char *type_keyword(unsigned tag);

/* "const" and the like, or NULL. */
const char *type_qualifier(unsigned tag);

/* Whether a definition can be told by the name, which with -gsimple-template-names it cannot. */
bool is_named_in_full(clew_die declaration);

/* Whether an array's own bytes only say where its elements are, as in Fortran and Ada. */
static inline bool is_descriptor(clew_die array)
{
    return clew_die_own_attribute(array, DW_AT_data_location).kind;
}

/* How C would declare `name`, which may be NULL. */
void write_declaration(struct writer *writer, clew_die type, const char *name);

/* The same with `long` for `long int`, where the caller knows the language and the unit may not. */
void write_as_in_source(struct writer *writer, clew_die type, const char *name, bool is_c);

/* As write_declaration, but for the name of the innermost type, which the caller has written out in
 * full. */
void write_declarator(struct writer *writer, clew_die type, const char *name);

/* For a dump, which may name millions: it reads no more DIEs than a label has characters. */
#define LONGEST_LABEL 512
void write_type_label(struct query *query, struct writer *writer, clew_die type);
