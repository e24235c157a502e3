/* Types in C's syntax, where part of a type comes before the declared name and part after it. */
#include "dwarf/type_size.h"
#include "dwarf/walk.h"
#include "query/types.h"

/* Bounds the text of types that refer to themselves through several parameters. */
#define MOST_STEPS 4096

struct speller {
    struct query *query;
    struct writer *writer;
    bool skips_innermost;
    bool shortens;
    bool omits_keywords;
    bool passes_body; /* of the function that is being declared, however long */
    bool after_word;
    bool has_suffix; /* as the prefix found; most types have none, and need no second pass */
    unsigned depth;
    unsigned steps_left;
};

/* A DIE with all that is asked of it, read in one pass. */
struct type {
    unsigned tag; /* 0 for void */
    struct die die;
    const char *name;
    struct declaration declared;
};

static void read_type(const struct speller *speller, const struct die *die, struct type *type)
{
    type->tag = die ? die->abbreviation->tag : 0;
    type->name = NULL;
    if (!die)
        return;
    type->die = (struct die){die->unit, die->abbreviation, die->offset, die->values};
    declaration_read(&type->declared, die, speller->query->work);
    type->name = inherited_string(type->declared.name, speller->query->work);
}

/* What its DW_AT_type refers to. `inner` may be `outer`. */
static void read_inner(const struct speller *speller, const struct type *outer, struct type *inner)
{
    const struct inherited *type = &outer->declared.type;
    struct die die;
    bool has_one = outer->tag && follow_reference(speller->query, type->unit, type->value, &die);
    read_type(speller, has_one ? &die : NULL, inner);
}

static clew_attribute attribute_of(const struct speller *speller, const struct die *die,
                                   unsigned name)
{
    return clew_die_attribute(public_die(speller->query->dwarf, die), name);
}

static ALWAYS_INLINE void write_word(struct speller *speller, const char *word)
{
    if (speller->after_word)
        write_char(speller->writer, ' ');
    write_string(speller->writer, word);
    speller->after_word = true;
}

static void write_sign(struct speller *speller, const char *sign)
{
    write_word(speller, sign);
    speller->after_word = false;
}

static const char *pointer_sign(unsigned tag)
{
    switch (tag) {
    case DW_TAG_pointer_type:
        return "*";
    case DW_TAG_reference_type:
        return "&";
    case DW_TAG_rvalue_reference_type:
        return "&&";
    case DW_TAG_ptr_to_member_type:
        return "::*";
    default:
        return NULL;
    }
}

static bool is_suffixed(const struct type *type)
{
    return type->tag == DW_TAG_subprogram ||
           ((type->tag == DW_TAG_array_type || type->tag == DW_TAG_subroutine_type) && !type->name);
}

/* Go and Rust name their pointers and arrays, in their own syntax. */
static bool is_innermost(const struct type *type)
{
    return !is_suffixed(type) &&
           (type->name || !(pointer_sign(type->tag) || type_qualifier(type->tag)));
}

/* gcc's names for integers, and those that people write. */
static const char *shortened(const char *name)
{
    static const char *const names[][2] = {
        {"short int", "short"},
        {"short unsigned int", "unsigned short"},
        {"long int", "long"},
        {"long unsigned int", "unsigned long"},
        {"long long int", "long long"},
        {"long long unsigned int", "unsigned long long"},
        {"__int128 unsigned", "unsigned __int128"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i][0]) == 0)
            return names[i][1];
    }
    return name;
}

static void write_innermost(struct speller *speller, const struct type *type)
{
    const char *keyword = type_keyword(type->tag);
    if (speller->skips_innermost) {
        speller->skips_innermost = false;
        speller->after_word = true;
    } else if (!type->tag) {
        write_word(speller, "void");
    } else if (!type->name && type->tag == DW_TAG_string_type) {
        write_word(speller, "character");
    } else if (!type->name) {
        write_word(speller, keyword ? keyword : "");
        write_string(speller->writer, "{...}");
    } else if (speller->shortens && type->tag == DW_TAG_base_type) {
        write_word(speller, shortened(type->name));
    } else {
        const struct unit *unit = type->die.unit;
        bool needs_keyword = keyword && !speller->omits_keywords && !unit_language_mangles(unit) &&
                             unit->language != DW_LANG_Go;
        write_word(speller, needs_keyword ? keyword : "");
        write_declared_name(speller->query, speller->writer, &type->declared);
    }
}

static bool take_step(struct speller *speller)
{
    speller->steps_left -= speller->steps_left > 0;
    return speller->steps_left && !speller->writer->failed;
}

static bool enter(struct speller *speller)
{
    bool may = speller->depth < MOST_TYPE_DEPTH && take_step(speller);
    speller->depth += may;
    return may;
}

/* The type under any qualifiers: itself, or one that is read into `room`. */
static const struct type *unqualified(struct speller *speller, const struct type *type,
                                      struct type *room)
{
    for (; type_qualifier(type->tag) && take_step(speller); type = room)
        read_inner(speller, type, room);
    return type;
}

/* gcc qualifies both an array and its elements. */
static bool repeats_qualifier(const struct speller *speller, const struct type *qualified,
                              const struct type *inner)
{
    struct type element;
    if (inner->tag != DW_TAG_array_type)
        return false;
    read_inner(speller, inner, &element);
    return element.tag == qualified->tag;
}

static void write_containing_type(const struct speller *speller, const struct type *pointer)
{
    struct die class;
    if (!read_die(attribute_of(speller, &pointer->die, DW_AT_containing_type).die, &class))
        return;
    struct declaration declared = die_declaration(class, speller->query->work);
    write_declared_name(speller->query, speller->writer, &declared);
}

/* Goes from a parent, or from one of its children, to the next child. */
static bool next_child(struct speller *speller, struct walk *walk)
{
    bool is_free = speller->passes_body && speller->depth == 1;
    do {
        walk_skip_values(walk);
        if (walk->depth > 0)
            walk_jump_children(walk);
        if (!walk_next(walk))
            return false;
    } while (walk->depth > 1 && (is_free || take_step(speller)));
    return walk->depth == 1;
}

static bool first_child(struct speller *speller, const struct type *parent, struct walk *walk)
{
    *walk = walk_from(parent->die.unit, parent->die.offset);
    return walk_next(walk) && next_child(speller, walk);
}

/* NOLINTBEGIN(misc-no-recursion): `enter` bounds it */
static void write_prefix(struct speller *speller, const struct type *type)
{
    if (is_innermost(type) || !enter(speller)) {
        write_innermost(speller, type);
        return;
    }
    struct type inner;
    struct type room;
    read_inner(speller, type, &inner);
    speller->has_suffix |= is_suffixed(type);
    const char *qualifier = type_qualifier(type->tag);
    if (qualifier && repeats_qualifier(speller, type, &inner))
        qualifier = NULL;
    bool leads = qualifier && !speller->skips_innermost &&
                 !pointer_sign(unqualified(speller, &inner, &room)->tag);
    if (leads)
        write_word(speller, qualifier);
    write_prefix(speller, &inner);
    if (qualifier && !leads)
        write_word(speller, qualifier);
    if (pointer_sign(type->tag)) {
        write_sign(speller, is_suffixed(unqualified(speller, &inner, &room)) ? "(" : "");
        if (type->tag == DW_TAG_ptr_to_member_type)
            write_containing_type(speller, type);
        write_sign(speller, pointer_sign(type->tag));
    }
    speller->depth--;
}

static void write_whole(struct speller *speller, const struct type *type, const char *name);

static void write_parameters(struct speller *speller, const struct type *function)
{
    size_t count = 0;
    struct walk walk;
    write_char(speller->writer, '(');
    for (bool has_one = first_child(speller, function, &walk); has_one;
         has_one = next_child(speller, &walk)) {
        struct die child = walk_die(&walk);
        bool is_last = !take_step(speller);
        bool is_rest = is_last || child.abbreviation->tag == DW_TAG_unspecified_parameters;
        if ((!is_rest && child.abbreviation->tag != DW_TAG_formal_parameter) ||
            (!is_last && attribute_of(speller, &child, DW_AT_artificial).number))
            continue;
        write_string(speller->writer, count++ ? ", " : "");
        speller->after_word = false;
        if (is_rest) {
            write_word(speller, "...");
        } else {
            struct type parameter;
            read_type(speller, &child, &parameter);
            read_inner(speller, &parameter, &parameter);
            write_whole(speller, &parameter, NULL);
        }
        if (is_last)
            break;
    }
    bool says_void = !count && attribute_of(speller, &function->die, DW_AT_prototyped).number;
    write_string(speller->writer, says_void ? "void)" : ")");
}

static void write_dimensions(struct speller *speller, const struct type *array)
{
    struct walk walk;
    for (bool has_one = first_child(speller, array, &walk); has_one && take_step(speller);
         has_one = next_child(speller, &walk)) {
        struct die child = walk_die(&walk);
        uint64_t length;
        if (child.abbreviation->tag != DW_TAG_subrange_type)
            continue;
        write_char(speller->writer, '[');
        if (dimension_length(&child, &length))
            write_decimal(speller->writer, length);
        write_char(speller->writer, ']');
    }
}

static void write_suffix(struct speller *speller, const struct type *type)
{
    if (is_innermost(type) || !enter(speller))
        return;
    struct type inner;
    struct type room;
    read_inner(speller, type, &inner);
    if (type->tag == DW_TAG_array_type)
        write_dimensions(speller, type);
    else if (type->tag == DW_TAG_subroutine_type || type->tag == DW_TAG_subprogram)
        write_parameters(speller, type);
    else if (pointer_sign(type->tag) && is_suffixed(unqualified(speller, &inner, &room)))
        write_char(speller->writer, ')');
    write_suffix(speller, &inner);
    speller->depth--;
}

static void write_whole(struct speller *speller, const struct type *type, const char *name)
{
    speller->has_suffix = false;
    write_prefix(speller, type);
    if (name)
        write_word(speller, name);
    if (speller->has_suffix)
        write_suffix(speller, type);
}
/* NOLINTEND(misc-no-recursion) */

static void spell_in(struct speller *speller, clew_die from, const char *name)
{
    struct die die;
    struct type type;
    struct type room;
    read_type(speller, read_die(from, &die) ? &die : NULL, &type);
    if (!name && speller->shortens && is_suffixed(unqualified(speller, &type, &room)))
        name = "";
    write_whole(speller, &type, name);
}

static void spell(struct speller speller, clew_die type, const char *name)
{
    struct query query = {.dwarf = type.dwarf};
    speller.query = &query;
    speller.steps_left = MOST_STEPS;
    if (!type.tag || query_borrow(&query))
        spell_in(&speller, type, name);
    query_end(&query);
}

void write_type_label(struct query *query, struct writer *writer, clew_die type)
{
    struct speller speller = {.query = query, .writer = writer, .steps_left = LONGEST_LABEL};
    spell_in(&speller, type, NULL);
}

void write_declaration(struct writer *writer, clew_die type, const char *name)
{
    spell((struct speller){.writer = writer}, type, name);
}

void write_as_in_source(struct writer *writer, clew_die type, const char *name, bool is_c)
{
    spell(
        (struct speller){
            .writer = writer, .shortens = true, .omits_keywords = !is_c, .passes_body = true},
        type, name);
}

void write_declarator(struct writer *writer, clew_die type, const char *name)
{
    spell((struct speller){.writer = writer, .skips_innermost = true}, type, name);
}

bool clew_type_write_name(clew_die type, const char *name, clew_write_function *sink, void *context)
{
    struct sink_writer out;
    spell((struct speller){.writer = sink_writer_open(&out, sink, context), .passes_body = true},
          type, name);
    return writer_flush(&out.writer);
}
