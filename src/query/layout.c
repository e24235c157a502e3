/* A type's definition, with where each member lies and the holes between them. */
#include "base/sort.h"
#include "query/types.h"

#define INDENT 4
#define COMMENT_COLUMN 56
#define MOST_NESTING 16

/* Anonymous types that hold each other twice multiply, so past this they are not shown in place. */
#define MOST_LINES_TO_EXPAND 10000
#define MOST_CHILDREN_TO_EXPAND 1000000

struct printer {
    struct writer *out;
    struct writer *text; /* one line's text, which reaches `out` escaped */
    unsigned depth;
    size_t line_count;
    size_t child_count; /* that were read; most kinds make no line */
    bool lacks_memory;
};

/* One struct or union, in bits from the start of the outermost. */
struct extent {
    uint64_t start;
    uint64_t latest_start;
    uint64_t used_end;
    bool is_uncertain; /* a member's place or size is not known, so gaps may not be holes */
    uint64_t hole_count;
    uint64_t hole_bits;
};

static struct writer *begin_line(struct printer *printer)
{
    write_repeated(printer->text, ' ', (size_t)INDENT * printer->depth);
    return printer->text;
}

static void end_line(struct printer *printer)
{
    writer_flush(printer->text);
    write_char(printer->out, '\n');
    printer->line_count++;
}

static void write_amount(struct writer *text, uint64_t bits)
{
    if (bits >= 8 || bits == 0) {
        write_decimal(text, bits / 8);
        write_string(text, bits / 8 == 1 ? " byte" : " bytes");
        write_string(text, bits % 8 ? " and " : "");
    }
    if (bits % 8) {
        write_decimal(text, bits % 8);
        write_string(text, bits % 8 == 1 ? " bit" : " bits");
    }
}

static void write_gap(struct printer *printer, const char *kind, uint64_t bits)
{
    struct writer *text = begin_line(printer);
    write_string(text, kind);
    write_amount(text, bits);
    write_string(text, " */");
    end_line(printer);
}

static void write_place(struct writer *text, const clew_member *member, uint64_t start,
                        const uint64_t *size)
{
    write_repeated(text, ' ', text->used < COMMENT_COLUMN ? COMMENT_COLUMN - text->used : 1);
    write_string(text, "/* offset ");
    if (member->has_offset)
        write_decimal(text, start / 8);
    else
        write_char(text, '?');
    if (member->bit_size) {
        write_char(text, ':');
        write_decimal(text, start % 8);
    }
    write_string(text, ", size ");
    if (size)
        write_decimal(text, *size);
    else
        write_char(text, '?');
    write_string(text, " */");
}

/* The anonymous type inside qualifiers and arrays, which can only be shown in place. */
static clew_die anonymous_type_in(clew_die type)
{
    for (int i = 0; i < MOST_TYPE_DEPTH && !clew_die_name(type) &&
                    (type_qualifier(type.tag) || type.tag == DW_TAG_array_type);
         i++)
        type = clew_die_type(type);
    return type_keyword(type.tag) && !clew_die_name(type) ? type : (clew_die){0};
}

static void write_enumerators(struct printer *printer, clew_die type)
{
    for (clew_die child = clew_die_child(type); child.tag; child = clew_die_sibling(child)) {
        clew_enumerator enumerator;
        printer->child_count++;
        if (!clew_die_enumerator(child, &enumerator))
            continue;
        struct writer *text = begin_line(printer);
        write_string(text, enumerator.name ? enumerator.name : "?");
        write_string(text, " = ");
        if (enumerator.upper) {
            write_hex(text, enumerator.upper, 1);
            write_hex_digits(text, enumerator.value, 16);
        } else if (enumerator.is_signed) {
            write_signed(text, (int64_t)enumerator.value);
        } else {
            write_decimal(text, enumerator.value);
        }
        write_char(text, ',');
        end_line(printer);
    }
}

static void note_member(struct printer *printer, struct extent *extent, uint64_t start,
                        uint64_t bits)
{
    if (start > extent->used_end && !extent->is_uncertain) {
        write_gap(printer, "/* hole of ", start - extent->used_end);
        extent->hole_count++;
        extent->hole_bits += start - extent->used_end;
    }
    /* C++ puts members in the tail padding of a base, which then ends where they begin. */
    if (start > extent->latest_start && !extent->is_uncertain)
        extent->used_end = start;
    extent->latest_start = start;
    extent->used_end = max_u64(extent->used_end, start + bits);
    extent->is_uncertain = false;
}

struct placed_child {
    uint64_t bit_offset;
    clew_die die;
};

/* C++ moves a base with a vtable to the front, and Rust reorders fields. A child that has no
 * place stays behind the one declared before it. */
static struct vector children_by_offset(clew_die parent, struct arena *scratch)
{
    struct vector children = vector_in(scratch);
    struct placed_child child = {0, clew_die_child(parent)};
    for (; child.die.tag; child.die = clew_die_sibling(child.die)) {
        clew_member member;
        if (clew_die_member(child.die, &member) && member.has_offset)
            child.bit_offset = member.bit_offset;
        VECTOR_PUSH(&children, child);
    }
    sort_by_key(children.items, children.count, sizeof child, scratch);
    return children;
}

/* NOLINTBEGIN(misc-no-recursion): MOST_NESTING bounds it */
static struct extent write_body(struct printer *printer, clew_die type, uint64_t start);

static void write_typed(struct printer *printer, clew_die type, const char *name, uint64_t start)
{
    bool may_expand = printer->depth < MOST_NESTING && printer->line_count < MOST_LINES_TO_EXPAND &&
                      printer->child_count < MOST_CHILDREN_TO_EXPAND;
    clew_die anonymous = may_expand ? anonymous_type_in(type) : (clew_die){0};
    if (anonymous.tag) {
        write_body(printer, anonymous, start);
        write_declarator(printer->text, type, name);
    } else {
        write_declaration(printer->text, type, name);
    }
}

static void write_member(struct printer *printer, clew_die child, const clew_member *member,
                         struct extent *extent)
{
    uint64_t start = extent->start + member->bit_offset;
    uint64_t size = 0;
    /* A flexible array takes no room. */
    clew_die bare = clew_type_strip(member->type);
    bool has_size = !member->is_static && (clew_type_size(member->type, &size) ||
                                           (bare.tag == DW_TAG_array_type && !is_descriptor(bare)));
    if (member->has_offset) {
        note_member(printer, extent, start, member->bit_size ? member->bit_size : 8 * size);
        extent->is_uncertain = !has_size;
    }
    struct writer *text = begin_line(printer);
    bool is_virtual = member->is_base && clew_die_attribute(child, DW_AT_virtuality).number;
    write_string(text, member->is_static ? "static "
                       : is_virtual      ? "/* virtual base */ "
                       : member->is_base ? "/* base */ "
                                         : "");
    write_typed(printer, member->type, member->name, start);
    if (member->bit_size) {
        write_string(text, " : ");
        write_decimal(text, member->bit_size);
    }
    write_char(text, ';');
    if (!member->is_static)
        write_place(text, member, start, has_size ? &size : NULL);
    end_line(printer);
}

/* The alternatives of Rust's enums and Ada's records overlap, so no gap among them is a hole. */
static void write_members(struct printer *printer, clew_die parent, struct extent *extent,
                          unsigned variant_depth)
{
    struct query query;
    if (!query_begin(&query, parent.dwarf)) {
        printer->lacks_memory = true;
        return;
    }
    struct vector children = children_by_offset(parent, &query.work->scratch);
    printer->child_count += children.count;
    for (size_t i = 0; i < children.count && !printer->out->failed; i++) {
        clew_die child = ((const struct placed_child *)children.items)[i].die;
        clew_member member;
        extent->is_uncertain |= variant_depth > 0;
        if (clew_die_member(child, &member))
            write_member(printer, child, &member, extent);
        else if ((child.tag == DW_TAG_variant_part || child.tag == DW_TAG_variant) &&
                 variant_depth < MOST_NESTING)
            write_members(printer, child, extent, variant_depth + 1);
    }
    query_end(&query);
}

static bool has_virtual_base(struct printer *printer, clew_die type, unsigned *budget)
{
    for (clew_die child = clew_die_child(type); child.tag && *budget;
         child = clew_die_sibling(child)) {
        printer->child_count++;
        if (child.tag != DW_TAG_inheritance)
            continue;
        --*budget;
        if (clew_die_attribute(child, DW_AT_virtuality).number ||
            has_virtual_base(printer, clew_type_definition(clew_type_strip(clew_die_type(child))),
                             budget))
            return true;
    }
    return false;
}

/* From the keyword to the closing brace. */
static struct extent write_body(struct printer *printer, clew_die type, uint64_t start)
{
    struct writer *text = printer->text;
    write_string(text, type_keyword(type.tag));
    if (clew_die_name(type)) {
        write_qualified_name(text, type);
        write_char(text, ' ');
    }
    write_char(text, '{');
    end_line(printer);
    printer->depth++;
    struct extent extent = {.start = start, .latest_start = start, .used_end = start};
    uint64_t size;
    if (type.tag == DW_TAG_enumeration_type) {
        write_enumerators(printer, type);
    } else {
        write_members(printer, type, &extent, 0);
        if (!extent.is_uncertain && clew_type_size(type, &size) &&
            start + 8 * size > extent.used_end)
            write_gap(printer,
                      has_virtual_base(printer, type, &(unsigned){MOST_TYPE_DEPTH})
                          ? "/* virtual bases and padding of "
                          : "/* padding of ",
                      start + 8 * size - extent.used_end);
    }
    printer->depth--;
    write_char(begin_line(printer), '}');
    return extent;
}
/* NOLINTEND(misc-no-recursion) */

static void write_summary(struct printer *printer, clew_die type, struct extent extent)
{
    struct writer *text = printer->text;
    uint64_t size;
    write_char(text, ';');
    if (clew_type_size(type, &size)) {
        write_string(text, " /* size ");
        write_decimal(text, size);
        if (extent.hole_count) {
            write_string(text, ", ");
            write_amount(text, extent.hole_bits);
            write_string(text, " in ");
            write_decimal(text, extent.hole_count);
            write_string(text, extent.hole_count == 1 ? " hole" : " holes");
        }
        write_string(text, " */");
    }
    end_line(printer);
}

static void write_definition(struct printer *printer, clew_die type)
{
    struct extent extent = {0};
    if (type.tag == DW_TAG_typedef) {
        write_string(printer->text, "typedef ");
        write_typed(printer, clew_die_type(type), clew_die_name(type), 0);
    } else if (type_keyword(type.tag) && !is_declaration(type)) {
        extent = write_body(printer, type, 0);
    } else if (type_keyword(type.tag)) {
        write_string(printer->text, type_keyword(type.tag));
        write_qualified_name(printer->text, type);
        write_string(printer->text, " /* only declared */");
    } else {
        write_declaration(printer->text, type, NULL);
    }
    write_summary(printer, type, extent);
}

bool clew_type_write_layout(clew_die type, clew_write_function *sink, void *context)
{
    struct sink_writer out;
    struct sink_writer escaper;
    struct printer printer = {.out = sink_writer_open(&out, sink, context)};
    printer.text = escaping_writer(&escaper, printer.out);
    write_definition(&printer, clew_type_definition(type));
    clew_die named = clew_type_strip(type);
    if (type.tag == DW_TAG_typedef && type_keyword(named.tag) &&
        !anonymous_type_in(clew_die_type(type)).tag)
        write_definition(&printer, clew_type_definition(named));
    return writer_flush(printer.out) && !printer.lacks_memory &&
           !(type.dwarf && type.dwarf->module->exhausted);
}
