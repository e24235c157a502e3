/* DIEs as text. */
#include <endian.h>

#include "base/escape.h"
#include "dwarf/families.h"
#include "dwarf/walk.h"
#include "query/expression_text.h"
#include "query/types.h"

#define OFFSET_DIGITS 8
#define OFFSET_WIDTH (sizeof "0x: " - 1 + OFFSET_DIGITS)
#define INDENT 2
#define MOST_INDENTED_DEPTH 64
#define MOST_LABELS 8192 /* then they start again: references are mostly to what is near */

struct dumper {
    struct query query;
    struct writer *writer;
    unsigned flags;
    struct expression_printer expressions;
    size_t margin;       /* of the current DIE's attributes */
    struct table labels; /* of types that were referred to, by place */
    struct arena_mark labels_start;
};

static bool shows_offsets(const struct dumper *dumper)
{
    return !(dumper->flags & CLEW_DUMP_NO_OFFSETS);
}

static void write_name_or_number(struct writer *writer, const char *name, const char *prefix,
                                 unsigned number)
{
    /* It needs no escaping, but this finds its end and copies it in one pass. */
    write_escaped(writer, name ? name : prefix);
    if (!name)
        write_hex(writer, number, 1);
}

/* Every other line has one, so the eight digits are made side by side in a word. */
static void write_offset(struct writer *writer, uint64_t offset)
{
    if (offset > UINT32_MAX) {
        write_hex(writer, offset, OFFSET_DIGITS);
        return;
    }
    const uint64_t ones = 0x0101010101010101;
    uint64_t digits = (offset | offset << 16) & 0x0000ffff0000ffff;
    digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
    digits = (digits | digits << 4) & 0x0f * ones;
    uint64_t letters = (digits + 6 * ones) >> 4 & ones;
    uint64_t text = htobe64(digits + '0' * ones + ('a' - '0' - 10) * letters);
    write_string(writer, "0x");
    write_bytes(writer, &text, sizeof text);
}

static void write_quoted(struct writer *writer, const char *text)
{
    write_string(writer, "\"");
    write_escaped(writer, text);
    write_string(writer, "\"");
}

/* A type as C spells it. Many attributes refer to one. */
static const char *type_label(struct dumper *dumper, const clew_die *type)
{
    struct arena *scratch = &dumper->query.work->scratch;
    uint64_t key = place_key(type->unit, type->offset);
    char *label = table_get(&dumper->labels, key);
    if (label)
        return label;
    if (dumper->labels.count == MOST_LABELS) {
        arena_rewind(scratch, dumper->labels_start);
        dumper->labels = (struct table){0};
    }
    char text[LONGEST_LABEL + sizeof "..."];
    struct writer writer = writer_to_string(text, LONGEST_LABEL);
    write_type_label(&dumper->query, &writer, *type);
    memcpy(text + writer.used, "...", sizeof "...");
    size_t size = writer.used + (writer.failed ? strlen("...") : 0);
    if ((label = arena_string(scratch, (struct span){(const uint8_t *)text, size})))
        table_put(&dumper->labels, key, label, scratch);
    return label;
}

static const char *label_of(struct dumper *dumper, const clew_attribute *reference)
{
    if (reference->name == DW_AT_type)
        return type_label(dumper, &reference->die);
    struct die target;
    struct declaration declared;
    if (reference->name == DW_AT_sibling || !read_die(reference->die, &target))
        return NULL;
    declaration_read(&declared, &target, dumper->query.work);
    return inherited_string(declared.name, dumper->query.work);
}

static void write_reference(struct dumper *dumper, const clew_attribute *reference)
{
    struct writer *writer = dumper->writer;
    const char *label = label_of(dumper, reference);
    if (shows_offsets(dumper))
        write_offset(writer, reference->die.offset);
    else
        write_name_or_number(writer, clew_dwarf_tag_name(reference->die.tag), "DW_TAG_",
                             reference->die.tag);
    if (label) {
        write_string(writer, " ");
        write_quoted(writer, label);
    }
}

static bool write_range(void *context, uint64_t start, uint64_t end)
{
    struct dumper *dumper = context;
    struct writer *writer = dumper->writer;
    write_string(writer, "\n");
    write_repeated(writer, ' ', dumper->margin + INDENT);
    if (shows_offsets(dumper)) {
        write_string(writer, "[");
        write_hex(writer, start, 1);
        write_string(writer, ", ");
        write_hex(writer, end, 1);
        write_string(writer, ")");
    } else {
        write_string(writer, "[...)");
    }
    return true;
}

static bool write_location(void *context, const clew_expression *location)
{
    struct dumper *dumper = context;
    write_range(dumper, location->start, location->end);
    write_string(dumper->writer, " ");
    write_expression(&dumper->expressions, (struct span){location->bytes, location->size});
    return true;
}

static void write_constant(struct writer *writer, const clew_attribute *attribute)
{
    const char *name = clew_dwarf_constant_name(attribute->name, attribute->number);
    if (name)
        write_string(writer, name);
    else if (attribute->kind == CLEW_ATTRIBUTE_SIGNED)
        write_signed(writer, (int64_t)attribute->number);
    else
        write_decimal(writer, attribute->number);
}

static void write_value(struct dumper *dumper, const clew_attribute *attribute)
{
    struct writer *writer = dumper->writer;
    switch (attribute->kind) {
    case CLEW_ATTRIBUTE_UNSIGNED:
    case CLEW_ATTRIBUTE_SIGNED:
        write_constant(writer, attribute);
        break;
    case CLEW_ATTRIBUTE_FLAG:
        write_string(writer, attribute->number ? "true" : "false");
        break;
    case CLEW_ATTRIBUTE_STRING:
    case CLEW_ATTRIBUTE_FILE:
        write_quoted(writer, attribute->string ? attribute->string : "");
        break;
    case CLEW_ATTRIBUTE_DIE:
        write_reference(dumper, attribute);
        break;
    case CLEW_ATTRIBUTE_BLOCK:
        write_hex_bytes(writer, (struct span){attribute->bytes, attribute->number});
        break;
    case CLEW_ATTRIBUTE_EXPRESSION:
        write_expression(&dumper->expressions, (struct span){attribute->bytes, attribute->number});
        break;
    case CLEW_ATTRIBUTE_ADDRESS:
    case CLEW_ATTRIBUTE_SECTION_OFFSET:
        if (shows_offsets(dumper))
            write_hex(writer, attribute->number, 1);
        else
            write_string(writer, "_");
        break;
    case CLEW_ATTRIBUTE_LOCATION_LIST:
        write_string(writer, "list");
        clew_attribute_locations(attribute, write_location, dumper);
        break;
    case CLEW_ATTRIBUTE_RANGE_LIST:
        write_string(writer, "list");
        clew_attribute_ranges(attribute, write_range, dumper);
        break;
    case CLEW_ATTRIBUTE_ABSENT:
    case CLEW_ATTRIBUTE_UNREADABLE:
        write_string(writer, "<unresolved ");
        write_hex(writer, attribute->stored, 1);
        write_string(writer, ">");
    }
}

static bool write_attribute(void *context, const clew_attribute *attribute)
{
    struct dumper *dumper = context;
    struct writer *writer = dumper->writer;
    if (!shows_offsets(dumper) && attribute->name == DW_AT_sibling)
        return true;
    write_repeated(writer, ' ', dumper->margin);
    write_name_or_number(writer, clew_dwarf_attribute_name(attribute->name), "DW_AT_",
                         attribute->name);
    if (dumper->flags & CLEW_DUMP_FORMS) {
        write_string(writer, " [");
        write_name_or_number(writer, clew_dwarf_form_name(attribute->form), "DW_FORM_",
                             attribute->form);
        if (shows_offsets(dumper) && attribute->storage != VALUE_STRING) {
            write_string(writer, " ");
            write_hex(writer, attribute->stored, 1);
        }
        write_string(writer, "]");
    }
    write_string(writer, " ");
    write_value(dumper, attribute);
    write_string(writer, "\n");
    return true;
}

static void write_die(struct dumper *dumper, struct walk *walk, size_t depth)
{
    struct writer *writer = dumper->writer;
    struct die die = walk_die(walk);
    size_t indent = INDENT * min_u64(depth, MOST_INDENTED_DEPTH);
    dumper->margin = (shows_offsets(dumper) ? OFFSET_WIDTH : 0) + indent + INDENT;
    if (shows_offsets(dumper)) {
        write_offset(writer, die.offset);
        write_string(writer, ": ");
    }
    write_repeated(writer, ' ', indent);
    unsigned tag = die.abbreviation->tag;
    write_name_or_number(writer, clew_dwarf_tag_name(tag), "DW_TAG_", tag);
    write_string(writer, "\n");
    walk_resume_at(walk, visit_attributes(&dumper->query, &die, write_attribute, dumper));
}

static void write_tree(struct dumper *dumper, clew_die top, size_t depth, bool with_children)
{
    dumper->labels = (struct table){0};
    dumper->labels_start = arena_mark(&dumper->query.work->scratch);
    for (struct walk walk = walk_from(top.unit, top.offset);
         !dumper->writer->failed && walk_next(&walk) && (with_children || walk.depth == 0);)
        write_die(dumper, &walk, depth + walk.depth);
    arena_rewind(&dumper->query.work->scratch, dumper->labels_start);
}

/* Returns how many there are. */
static size_t write_parents(struct dumper *dumper, clew_die die)
{
    struct vector parents = vector_in(&dumper->query.work->scratch);
    while ((die = clew_die_parent(die)).tag && VECTOR_PUSH(&parents, die))
        continue;
    for (size_t depth = 0; depth < parents.count; depth++)
        write_tree(dumper, ((clew_die *)parents.items)[parents.count - 1 - depth], depth, false);
    return parents.count;
}

bool clew_die_dump(clew_die die, unsigned flags, clew_write_function *sink, void *context)
{
    struct sink_writer out;
    struct dumper dumper = {.writer = sink_writer_open(&out, sink, context), .flags = flags};
    if (!query_begin(&dumper.query, die.dwarf))
        return !die.tag;
    dumper.expressions = (struct expression_printer){
        dumper.writer, &file_of(die.unit)->file->object, die.unit, !shows_offsets(&dumper)};
    size_t depth = flags & CLEW_DUMP_PARENTS ? write_parents(&dumper, die) : 0;
    struct unit *unit = die.unit;
    bool is_whole_unit = die.offset == unit->root_offset && (flags & CLEW_DUMP_CHILDREN);
    if (is_whole_unit) {
        dumper.query.passing_unit = unit;
        dumper.query.passing_families = families_read(unit, &dumper.query.work->scratch);
    }
    write_tree(&dumper, die, depth, flags & CLEW_DUMP_CHILDREN);
    if (is_whole_unit)
        release_pages(unit);
    query_end(&dumper.query);
    return writer_flush(dumper.writer) && !die.dwarf->module->exhausted;
}
