/* Types in C's syntax, where part of a type comes before the declared name and part after it. */
#include "base/escape.h"
#include "query/types.h"

/* Bounds the text of types that refer to themselves through several parameters. */
#define MOST_STEPS 4096

struct speller {
    struct writer *writer;
    bool skips_innermost;
    bool shortens;
    bool omits_keywords;
    bool after_word;
    unsigned depth;
    unsigned steps;
};

static void write_word(struct speller *speller, const char *word)
{
    write_string(speller->writer, speller->after_word ? " " : "");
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

static bool is_suffixed(clew_die type)
{
    return type.tag == DW_TAG_subprogram ||
           ((type.tag == DW_TAG_array_type || type.tag == DW_TAG_subroutine_type) &&
            !clew_die_name(type));
}

/* Go and Rust name their pointers and arrays, in their own syntax. */
static bool is_innermost(clew_die type)
{
    return is_suffixed(type)
               ? false
               : !(pointer_sign(type.tag) || type_qualifier(type.tag)) || clew_die_name(type);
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

static void write_innermost(struct speller *speller, clew_die type)
{
    const char *keyword = type_keyword(type.tag);
    const struct unit *unit = type.unit;
    if (speller->skips_innermost) {
        speller->skips_innermost = false;
        speller->after_word = true;
    } else if (!type.tag) {
        write_word(speller, "void");
    } else if (!clew_die_name(type)) {
        write_word(speller, keyword ? keyword : "");
        write_string(speller->writer, "{...}");
    } else if (speller->shortens && type.tag == DW_TAG_base_type) {
        write_word(speller, shortened(clew_die_name(type)));
    } else {
        bool needs_keyword = keyword && !speller->omits_keywords && !unit_language_mangles(unit) &&
                             unit->language != DW_LANG_Go;
        write_word(speller, needs_keyword ? keyword : "");
        write_qualified_name(speller->writer, type);
    }
}

static clew_die unqualified(clew_die type)
{
    for (int i = 0; i < MOST_TYPE_DEPTH && type_qualifier(type.tag); i++)
        type = clew_die_type(type);
    return type;
}

static bool take_step(struct speller *speller)
{
    return ++speller->steps < MOST_STEPS && !speller->writer->failed;
}

static bool enter(struct speller *speller)
{
    bool may = speller->depth < MOST_TYPE_DEPTH && take_step(speller);
    speller->depth += may;
    return may;
}

/* NOLINTBEGIN(misc-no-recursion): `enter` bounds it */
static void write_prefix(struct speller *speller, clew_die type)
{
    if (is_innermost(type) || !enter(speller)) {
        write_innermost(speller, type);
        return;
    }
    clew_die inner = clew_die_type(type);
    const char *qualifier = type_qualifier(type.tag);
    /* gcc qualifies both an array and its elements. */
    if (inner.tag == DW_TAG_array_type && clew_die_type(inner).tag == type.tag)
        qualifier = NULL;
    bool leads = qualifier && !pointer_sign(unqualified(inner).tag) && !speller->skips_innermost;
    if (leads)
        write_word(speller, qualifier);
    write_prefix(speller, inner);
    if (qualifier && !leads)
        write_word(speller, qualifier);
    if (pointer_sign(type.tag)) {
        write_sign(speller, is_suffixed(unqualified(inner)) ? "(" : "");
        write_qualified_name(speller->writer, clew_die_attribute(type, DW_AT_containing_type).die);
        write_sign(speller, pointer_sign(type.tag));
    }
    speller->depth--;
}

static void write_suffix(struct speller *speller, clew_die type);

static void write_parameters(struct speller *speller, clew_die function)
{
    size_t count = 0;
    write_char(speller->writer, '(');
    for (clew_die child = clew_die_child(function); child.tag; child = clew_die_sibling(child)) {
        bool is_last = !take_step(speller);
        bool is_rest = is_last || child.tag == DW_TAG_unspecified_parameters;
        if ((!is_rest && child.tag != DW_TAG_formal_parameter) ||
            (!is_last && clew_die_attribute(child, DW_AT_artificial).number))
            continue;
        write_string(speller->writer, count++ ? ", " : "");
        speller->after_word = false;
        if (is_rest) {
            write_word(speller, "...");
        } else {
            write_prefix(speller, clew_die_type(child));
            write_suffix(speller, clew_die_type(child));
        }
        if (is_last)
            break;
    }
    bool says_void = !count && clew_die_attribute(function, DW_AT_prototyped).number;
    write_string(speller->writer, says_void ? "void)" : ")");
}

static void write_dimensions(struct writer *writer, clew_die array)
{
    for (clew_die child = clew_die_child(array); child.tag; child = clew_die_sibling(child)) {
        clew_dimension dimension;
        if (!clew_die_dimension(child, &dimension))
            continue;
        write_char(writer, '[');
        if (dimension.has_length)
            write_decimal(writer, dimension.length);
        write_char(writer, ']');
    }
}

static void write_suffix(struct speller *speller, clew_die type)
{
    if (is_innermost(type) || !enter(speller))
        return;
    clew_die inner = clew_die_type(type);
    if (type.tag == DW_TAG_array_type)
        write_dimensions(speller->writer, type);
    else if (type.tag == DW_TAG_subroutine_type || type.tag == DW_TAG_subprogram)
        write_parameters(speller, type);
    else if (pointer_sign(type.tag) && is_suffixed(unqualified(inner)))
        write_char(speller->writer, ')');
    write_suffix(speller, inner);
    speller->depth--;
}
/* NOLINTEND(misc-no-recursion) */

static void spell(struct speller speller, clew_die type, const char *name)
{
    write_prefix(&speller, type);
    if (name || (speller.shortens && is_suffixed(unqualified(type))))
        write_word(&speller, name ? name : "");
    write_suffix(&speller, type);
}

void write_declaration(struct writer *writer, clew_die type, const char *name)
{
    spell((struct speller){.writer = writer}, type, name);
}

void write_as_in_source(struct writer *writer, clew_die type, const char *name, bool is_c)
{
    spell((struct speller){.writer = writer, .shortens = true, .omits_keywords = !is_c}, type,
          name);
}

void write_declarator(struct writer *writer, clew_die type, const char *name)
{
    spell((struct speller){.writer = writer, .skips_innermost = true}, type, name);
}

bool clew_type_write_name(clew_die type, const char *name, clew_write_function *sink, void *context)
{
    struct sink_writer out;
    write_declaration(sink_writer_open(&out, sink, context), type, name);
    return writer_flush(&out.writer);
}

static bool pass_escaped(void *to, const char *bytes, size_t size)
{
    write_escaped_span(to, (struct span){(const uint8_t *)bytes, size});
    return true;
}

struct writer *escaping_writer(struct sink_writer *escaper, struct writer *to)
{
    return sink_writer_open(escaper, pass_escaped, to);
}
