/* The namespaces and types whose names come before a DIE's own. */
#include "dwarf/families.h"
#include "query/query.h"

static ALWAYS_INLINE bool read_parent(struct query *query, struct die child, struct die *parent)
{
    const struct families *families = child.unit == query->passing_unit
                                          ? &query->passing_families
                                          : unit_families(child.unit, query->work);
    uint64_t offset = families_parent(families, child.offset);
    return offset != NO_OFFSET && loaded_die_at(child.unit, offset, parent);
}

static bool qualifies_names(const struct die *scope)
{
    switch (scope->abbreviation->tag) {
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_interface_type:
        return true;
    case DW_TAG_enumeration_type:
        return die_attribute(scope, DW_AT_enum_class).number != 0;
    default:
        return false;
    }
}

static bool read_qualifier(struct query *query, const struct declaration *declared,
                           struct die *scope)
{
    if (!read_parent(query, declared->first, scope))
        return false;
    if (scope->abbreviation->tag == DW_TAG_enumeration_type && !qualifies_names(scope) &&
        !read_parent(query, die_declaration(*scope, query->work).first, scope))
        return false;
    return qualifies_names(scope);
}

clew_die qualifier_of(clew_die of)
{
    struct query query;
    struct die die;
    if (!query_begin_at(&query, of, &die))
        return (clew_die){0};
    struct declaration declared = die_declaration(die, query.work);
    bool has_one = read_qualifier(&query, &declared, &die);
    query_end(&query);
    return has_one ? public_die(of.dwarf, &die) : (clew_die){0};
}

void write_declared_name(struct query *query, struct writer *writer,
                         const struct declaration *declared)
{
    const char *names[MOST_SCOPES];
    size_t count = 0;
    struct declaration outer;
    for (struct die scope;; declared = &outer) {
        const char *name = inherited_string(declared->name, query->work);
        bool is_namespace = declared->first.abbreviation->tag == DW_TAG_namespace;
        names[count++] = name ? name : is_namespace ? "(anonymous namespace)" : "(anonymous)";
        if (count == MOST_SCOPES || !read_qualifier(query, declared, &scope))
            break;
        declaration_read(&outer, &scope, query->work);
    }
    while (count && !writer->failed) {
        write_string(writer, names[--count]);
        if (count)
            write_string(writer, "::");
    }
}

void write_qualified_name(struct writer *writer, clew_die of)
{
    struct query query;
    struct die die;
    if (!query_begin_at(&query, of, &die))
        return;
    struct declaration declared = die_declaration(die, query.work);
    write_declared_name(&query, writer, &declared);
    query_end(&query);
}

bool clew_die_write_qualified_name(clew_die die, clew_write_function *sink, void *context)
{
    struct sink_writer out;
    write_qualified_name(sink_writer_open(&out, sink, context), die);
    return writer_flush(&out.writer);
}
