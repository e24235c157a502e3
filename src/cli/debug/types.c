/* ptype and whatis. */
#include <string.h>

#include "cli/debug/type_names.h"
#include "cli/debug/values.h"

#define MOST_NESTING 16 /* a damaged type may hold itself */
#define INDENT 4

static void say_definition(clew_die type, int depth);

static bool has_body(clew_die type)
{
    return type.tag == DW_TAG_structure_type || type.tag == DW_TAG_class_type ||
           type.tag == DW_TAG_union_type || type.tag == DW_TAG_enumeration_type;
}

static void say_enumerators(clew_die type)
{
    uint64_t expected = 0;
    const char *separator = "";
    const char *scope = language_of(type) == CLEW_LANGUAGE_CXX ? NULL : "";
    say("{");
    for (clew_die child = clew_die_child(type); child.tag; child = clew_die_sibling(child)) {
        clew_enumerator enumerator;
        if (!clew_die_enumerator(child, &enumerator) || !enumerator.name)
            continue;
        say("%s%s", separator, scope ? enumerator.name : qualified_name(child));
        if (enumerator.upper)
            say(" = 0x%" PRIx64 "%016" PRIx64, enumerator.upper, enumerator.value);
        else if (enumerator.value != expected)
            say(enumerator.is_signed ? " = %" PRId64 : " = %" PRIu64, enumerator.value);
        expected = enumerator.value + 1;
        separator = ", ";
    }
    say("}");
}

static const char *access_of(clew_die owner, clew_die member)
{
    static const char *const names[] = {"", "public", "protected", "private"};
    uint64_t stated = clew_die_attribute(member, DW_AT_accessibility).number;
    return stated >= 1 && stated <= 3 ? names[stated]
                                      : names[owner.tag == DW_TAG_class_type ? 3 : 1];
}

static bool has_stated_access(clew_die type)
{
    for (clew_die child = clew_die_child(type); child.tag; child = clew_die_sibling(child)) {
        if (child.tag != DW_TAG_inheritance &&
            strcmp(access_of(type, child), access_of(type, (clew_die){0})) != 0)
            return true;
    }
    return false;
}

static void say_bases(clew_die type)
{
    const char *separator = ": ";
    for (clew_die child = clew_die_child(type); child.tag; child = clew_die_sibling(child)) {
        if (child.tag != DW_TAG_inheritance)
            continue;
        say("%s%s %s%s", separator, access_of(type, child),
            clew_die_attribute(child, DW_AT_virtuality).number ? "virtual " : "",
            declaration(clew_die_type(child), NULL));
        separator = ", ";
    }
    say("%s", *separator == ',' ? " " : "");
}

static void say_member(const clew_member *member, clew_language language, int depth)
{
    const char *name = member->name ? member->name : "";
    if (language == CLEW_LANGUAGE_RUST) {
        say("  %s: %s,\n", name, declaration(member->type, NULL));
        return;
    }
    say("%*s%s", INDENT * depth, "", member->is_static ? "static " : "");
    if (language == CLEW_LANGUAGE_GO) {
        say("%s %s\n", name, declaration(member->type, NULL));
        return;
    }
    if (has_body(member->type) && !clew_die_name(member->type) && depth < MOST_NESTING) {
        say_definition(member->type, depth);
        say("%s%s", *name ? " " : "", name);
    } else {
        say("%s", declaration(member->type, name));
    }
    if (member->bit_size)
        say(" : %" PRIu64, member->bit_size);
    say(";\n");
}

static void say_method(clew_die owner, clew_die method, int depth)
{
    const char *name = clew_die_name(method), *class_name = clew_die_name(owner);
    const char *text = function_declaration(method, name);
    size_t size = class_name ? strcspn(class_name, "<") : 0;
    const char *own = name + (*name == '~');
    if (size && strlen(own) == size && strncmp(own, class_name, size) == 0 && strstr(text, name))
        text = strstr(text, name); /* it has no result, not even void */
    say("%*s%s%s;\n", INDENT * depth, "",
        clew_die_attribute(method, DW_AT_virtuality).number ? "virtual " : "", text);
}

/* Prints the data members, or else the methods. Returns whether there were any. */
static bool say_members(clew_die type, int depth, bool are_methods, const char **access)
{
    clew_language language = language_of(type);
    bool is_labelled = language == CLEW_LANGUAGE_CXX && (are_methods || has_stated_access(type));
    bool has_any = false;
    for (clew_die child = clew_die_child(type); child.tag; child = clew_die_sibling(child)) {
        clew_member member = {0};
        bool is_wanted = are_methods ? child.tag == DW_TAG_subprogram && clew_die_name(child)
                                     : clew_die_member(child, &member) && !member.is_base;
        if (!is_wanted || clew_die_attribute(child, DW_AT_artificial).number)
            continue;
        if (are_methods && !has_any && *access)
            say("\n");
        has_any = true;
        const char *own = access_of(type, child);
        if (is_labelled && (!*access || strcmp(own, *access) != 0)) {
            say("%*s%s:\n", INDENT * depth - 2, "", own);
            *access = own;
        }
        size_t mark = scratch_mark();
        if (are_methods)
            say_method(type, child, depth);
        else
            say_member(&member, language, depth);
        scratch_release(mark);
    }
    return has_any;
}

/* `(u8, i32)`, `{side: i32}`, or nothing. A tuple's fields are named __0, __1 and so on. */
static void say_variant_fields(clew_die type)
{
    const char *closing = "";
    for (clew_die child = clew_die_child(type); child.tag; child = clew_die_sibling(child)) {
        clew_member member;
        if (!clew_die_member(child, &member))
            continue;
        bool is_named = member.name && strncmp(member.name, "__", 2) != 0;
        say("%s", *closing ? ", " : is_named ? "{" : "(");
        closing = *closing ? closing : is_named ? "}" : ")";
        say("%s%s%s", is_named ? member.name : "", is_named ? ": " : "",
            declaration(member.type, NULL));
    }
    say("%s", closing);
}

static bool say_variant(void *context, clew_die die, size_t depth)
{
    (void)context;
    if (depth == 2 && die.tag == DW_TAG_member && clew_die_name(die)) {
        say("  %s", clew_die_name(die));
        say_variant_fields(clew_die_type(die));
        say(",\n");
    }
    return true;
}

static clew_die variants_of(clew_die type)
{
    clew_die child = clew_die_child(type);
    while (child.tag && child.tag != DW_TAG_variant_part)
        child = clew_die_sibling(child);
    return child;
}

static void say_definition(clew_die type, int depth)
{
    clew_die variants = variants_of(type);
    bool is_enum = type.tag == DW_TAG_enumeration_type;
    say("%s ", is_enum || variants.tag         ? "enum"
               : type.tag == DW_TAG_union_type ? "union"
               : type.tag == DW_TAG_class_type ? "class"
                                               : "struct");
    if (clew_die_attribute(type, DW_AT_enum_class).number &&
        language_of(type) != CLEW_LANGUAGE_RUST)
        say("class ");
    if (clew_die_name(type))
        say("%s ",
            language_of(type) == CLEW_LANGUAGE_C ? clew_die_name(type) : qualified_name(type));
    if (is_enum) {
        say_enumerators(type);
        return;
    }
    say_bases(type);
    say("{\n");
    const char *access = NULL;
    bool has_any = variants.tag ? clew_die_walk(variants, say_variant, NULL)
                                : say_members(type, depth + 1, false, &access);
    if (language_of(type) == CLEW_LANGUAGE_CXX)
        has_any |= say_members(type, depth + 1, true, &access);
    if (!has_any)
        say("%*s<%s>\n", INDENT * (depth + 1), "",
            clew_die_attribute(type, DW_AT_declaration).number ? "incomplete type"
                                                               : "no data fields");
    say("%*s}", INDENT * depth, "");
}

static const char *dimensions_of(clew_die array, const char *declarator)
{
    if (*declarator == '*' || *declarator == '&')
        declarator = scratch_format("(%s)", declarator);
    for (clew_die child = clew_die_child(array); child.tag; child = clew_die_sibling(child)) {
        clew_dimension dimension;
        if (clew_die_dimension(child, &dimension))
            declarator = dimension.has_length
                             ? scratch_format("%s[%" PRIu64 "]", declarator, dimension.length)
                             : scratch_format("%s[]", declarator);
    }
    return declarator;
}

/* Looks through typedefs, pointers and arrays, and spells out the type that is at their end. */
static void say_unrolled(clew_die type)
{
    const char *declarator = "", *qualifiers = "";
    bool is_like_c = language_of(type) <= CLEW_LANGUAGE_CXX;
    for (int steps = 0; steps < 4 * MOST_NESTING; steps++, type = clew_die_type(type)) {
        const char *sign = type.tag == DW_TAG_pointer_type            ? "*"
                           : type.tag == DW_TAG_reference_type        ? "&"
                           : type.tag == DW_TAG_rvalue_reference_type ? "&&"
                                                                      : NULL;
        if (type.tag == DW_TAG_const_type || type.tag == DW_TAG_volatile_type) {
            const char *word = type.tag == DW_TAG_const_type ? "const " : "volatile ";
            if (!strstr(qualifiers, word))
                qualifiers = scratch_format("%s%s", qualifiers, word);
        } else if (sign && is_like_c) {
            declarator =
                scratch_format("%s%s%s%s", sign, *qualifiers ? " " : "", qualifiers, declarator);
            declarator = trimmed(declarator, strlen(declarator));
            qualifiers = "";
        } else if (type.tag == DW_TAG_array_type && is_like_c) {
            declarator = dimensions_of(type, declarator);
        } else if (type.tag != DW_TAG_typedef && type.tag != DW_TAG_restrict_type) {
            break;
        }
    }
    say("%s", qualifiers);
    if (has_body(type)) {
        say_definition(clew_type_definition(type), 0);
        say("%s%s", *declarator ? " " : "", declarator);
    } else if (type.tag == DW_TAG_subroutine_type && *declarator && is_like_c) {
        say("%s", function_declaration(type, scratch_format("(%s)", declarator)));
    } else {
        say("%s", declaration(type, *declarator ? declarator : NULL));
    }
}

bool do_ptype(struct session *session, const char *text)
{
    const char *flags = *text == '/' ? take_word(&text) : "";
    clew_value *value = evaluate_type(session, *text ? text : "$", NULL);
    if (!value)
        return false;
    clew_die type = clew_value_type(value);
    if (strchr(flags, 'o') && type.tag) {
        const char *layout = "";
        clew_type_write_layout(type, to_scratch, &layout);
        say_block(layout);
        return true;
    }
    say("type = ");
    if (type.tag && type.tag != DW_TAG_subprogram)
        say_unrolled(type);
    else
        say("%s", clew_value_type_name(value));
    say("\n");
    return true;
}

bool do_whatis(struct session *session, const char *text)
{
    bool names_type;
    clew_value *value = evaluate_type(session, *text ? text : "$", &names_type);
    if (!value)
        return false;
    clew_die type = clew_value_type(value);
    say("type = %s\n", names_type && type.tag == DW_TAG_typedef
                           ? declaration(clew_die_type(type), NULL)
                           : clew_value_type_name(value));
    return true;
}
