/* `clew dwarf type`. */
#include <stdlib.h>

#include "cli/dwarf/command.h"

#define MOST_SUGGESTIONS 8
#define MOST_CANDIDATES 2000 /* each unit has its own copy of a type */
#define MOST_NESTING 16
#define MOST_MEMBERS_TO_EXPAND 10000    /* anonymous types that hold each other twice multiply */
#define MOST_CHILDREN_TO_EXPAND 1000000 /* those that are not members take time too */

static void json_type_name(struct json *json, const char *key, clew_die type)
{
    struct text text = {0};
    clew_type_write_name(type, NULL, to_text, &text);
    json_text(json, key, &text);
}

static void json_size(struct json *json, clew_die type)
{
    uint64_t size;
    if (clew_type_size(type, &size))
        json_wide_number(json, "size", size, false);
}

static void json_enumerators(struct json *json, clew_die type)
{
    json_open(json, "enumerators", '[');
    for (clew_die child = clew_die_child(type); child.tag; child = clew_die_sibling(child)) {
        clew_enumerator enumerator;
        if (!clew_die_enumerator(child, &enumerator))
            continue;
        json_open(json, NULL, '{');
        json_quoted(json, "name", enumerator.name);
        json_wide_number(json, "value", enumerator.value, enumerator.is_signed);
        if (enumerator.upper)
            json_wide_number(json, "upper", enumerator.upper, false);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void json_member(struct json *json, const clew_member *member, uint64_t start)
{
    if (member->name)
        json_quoted(json, "name", member->name);
    json_type_name(json, "type", member->type);
    if (member->has_offset)
        json_wide_number(json, "offset", start / 8, false);
    if (member->bit_size) {
        json_wide_number(json, "bit_offset", start % 8, false);
        json_wide_number(json, "bit_size", member->bit_size, false);
    }
    if (member->is_base)
        json_flag(json, "base");
    if (member->is_static)
        json_flag(json, "static");
    else
        json_size(json, member->type);
}

static bool has_members(clew_die type)
{
    return type.tag == DW_TAG_structure_type || type.tag == DW_TAG_class_type ||
           type.tag == DW_TAG_union_type;
}

struct counts {
    size_t members;
    size_t children;
};

/* The types that are being written, so that one which holds itself is not entered again. */
struct nest {
    clew_die type;
    const struct nest *outer;
    struct counts *counts;
};

static bool may_enter(const struct nest *nest, clew_die type)
{
    for (int depth = 0; nest; nest = nest->outer) {
        if (++depth == MOST_NESTING ||
            (nest->type.unit == type.unit && nest->type.offset == type.offset))
            return false;
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): may_enter bounds it */
static void json_members(struct json *json, const struct nest *nest, uint64_t start)
{
    for (clew_die child = clew_die_child(nest->type); child.tag; child = clew_die_sibling(child)) {
        clew_member member;
        nest->counts->children++;
        if ((child.tag == DW_TAG_variant_part || child.tag == DW_TAG_variant) &&
            may_enter(nest, child))
            json_members(json, &(struct nest){child, nest, nest->counts}, start);
        if (!clew_die_member(child, &member))
            continue;
        json_open(json, NULL, '{');
        json_member(json, &member, start + member.bit_offset);
        if (++nest->counts->members < MOST_MEMBERS_TO_EXPAND &&
            nest->counts->children < MOST_CHILDREN_TO_EXPAND && has_members(member.type) &&
            !clew_die_name(member.type) && may_enter(nest, member.type)) {
            json_open(json, "members", '[');
            json_members(json, &(struct nest){member.type, nest, nest->counts},
                         start + member.bit_offset);
            json_close(json, ']');
        }
        json_close(json, '}');
    }
}

static void json_type(struct json *json, clew_die type)
{
    json_type_name(json, "name", type);
    json_quoted(json, "tag", clew_dwarf_tag_name(type.tag));
    json_hex(json, "die", type.offset, true);
    if (type.tag == DW_TAG_typedef)
        json_type_name(json, "type", clew_die_type(type));
    json_size(json, type);
    clew_die body = clew_type_definition(clew_type_strip(type));
    if (body.tag == DW_TAG_enumeration_type) {
        json_enumerators(json, body);
    } else if (has_members(body) && !clew_die_attribute(body, DW_AT_declaration).number) {
        json_open(json, "members", '[');
        json_members(json, &(struct nest){body, NULL, &(struct counts){0}}, 0);
        json_close(json, ']');
    }
    json_close(json, '}');
}

bool dwarf_type(struct dwarf_job *job)
{
    clew_die type = clew_dwarf_find_type(job->dwarf, job->request->search.name);
    if (!type.tag)
        return false;
    begin_result(job);
    if (job->request->as_json)
        json_type(&job->json, type);
    else
        clew_type_write_layout(type, to_output, job->output);
    return true;
}

/* Says each name once, over all the members of an archive. */
static void suggest(clew_die type)
{
    static char said[MOST_SUGGESTIONS][512];
    static size_t count;
    if (count == MOST_SUGGESTIONS)
        return;
    struct text name = {0};
    clew_type_write_name(type, NULL, to_text, &name);
    clew_error_format(&(clew_error){.path = name.bytes, .what = "a type with a similar name"},
                      said[count], sizeof said[count]);
    free(name.bytes);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(said[i], said[count]) == 0)
            return;
    }
    complain("%s", said[count++]);
}

bool dwarf_suggest_types(struct dwarf_job *job)
{
    clew_search search = clew_type_search("");
    search.name = clew_type_search(job->request->search.name).name;
    search.match = CLEW_MATCH_SIMILAR;
    search.outer_only = true;
    search.limit = MOST_CANDIDATES;
    clew_dies *types = clew_dwarf_find(job->dwarf, &search, NULL);
    for (size_t i = 0; types && i < types->count; i++)
        suggest(types->items[i]);
    clew_dies_free(types);
    return true;
}
