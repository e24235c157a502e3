#include "cli/debug/type_names.h"

#include <string.h>

#include "cli/debug/scratch.h"

clew_language language_of(clew_die die)
{
    unsigned language = clew_die_unit(die).language;
    const char *name = clew_dwarf_constant_name(DW_AT_language, language);
    if (name && strstr(name, "plus_plus"))
        return CLEW_LANGUAGE_CXX;
    return language == DW_LANG_Rust ? CLEW_LANGUAGE_RUST
           : language == DW_LANG_Go ? CLEW_LANGUAGE_GO
                                    : CLEW_LANGUAGE_C;
}

const char *qualified_name(clew_die die)
{
    const char *text = "";
    clew_die_write_qualified_name(die, to_scratch, &text);
    return text;
}

const char *declaration(clew_die type, const char *name)
{
    const char *text = "";
    clew_type_write_name(type, name, to_scratch, &text);
    return text;
}

/* Go lists its results among the parameters. */
static const char *parameter_types(clew_die function, bool are_results)
{
    const char *list = "";
    for (clew_die child = clew_die_child(function); child.tag; child = clew_die_sibling(child)) {
        const char *type = child.tag == DW_TAG_unspecified_parameters ? "..." : NULL;
        if (child.tag == DW_TAG_formal_parameter &&
            !clew_die_attribute(child, DW_AT_artificial).number)
            type = declaration(clew_die_type(child), NULL);
        if (type && are_results == !!clew_die_attribute(child, DW_AT_variable_parameter).number)
            list = scratch_format("%s%s%s", list, *list ? ", " : "", type);
    }
    return list;
}

static bool is_const_method(clew_die function)
{
    for (clew_die child = clew_die_child(function); child.tag; child = clew_die_sibling(child)) {
        if (child.tag == DW_TAG_formal_parameter)
            return clew_die_attribute(child, DW_AT_artificial).number &&
                   clew_die_type(clew_type_strip(clew_die_type(child))).tag == DW_TAG_const_type;
    }
    return false;
}

const char *function_declaration(clew_die function, const char *name)
{
    const char *parameters = parameter_types(function, false);
    clew_die result = clew_die_type(function);
    if (result.tag == DW_TAG_unspecified_type && !clew_die_name(result)) /* by an assembler */
        result = (clew_die){0};
    switch (language_of(function)) {
    case CLEW_LANGUAGE_RUST:
        return scratch_format("fn %s(%s)%s%s", name, parameters, result.tag ? " -> " : "",
                              result.tag ? declaration(result, NULL) : "");
    case CLEW_LANGUAGE_GO: {
        const char *results = parameter_types(function, true);
        return scratch_format(strchr(results, ',') ? "func %s(%s) (%s)"
                              : *results           ? "func %s(%s) %s"
                                                   : "func %s(%s)%s",
                              name, parameters, results);
    }
    case CLEW_LANGUAGE_C:
        if (!*parameters && clew_die_attribute(function, DW_AT_prototyped).number)
            parameters = "void";
        return declaration(result, scratch_format("%s(%s)", name, parameters));
    default:
        return declaration(result,
                           scratch_format("%s(%s)%s", name, *parameters ? parameters : "void",
                                          is_const_method(function) ? " const" : ""));
    }
}
