/* Whether the Itanium ABI lets an object of a class travel in registers. */
#include "query/types.h"
#include "value/language.h"
#include "value/leaves.h"

/* What a class's declarations add up to. */
struct special_members {
    bool has_own;        /* a copy or move constructor or a destructor with a body, or a vtable */
    bool may_have_own;   /* it would be one if its other parameters have defaults */
    bool loses_implicit; /* a declaration keeps the compiler from making a copy constructor */
    bool has_defaulted;  /* a copy or move constructor */
};

static clew_die parameter_from(clew_die die)
{
    while (die.tag && die.tag != DW_TAG_formal_parameter)
        die = clew_die_sibling(die);
    return die;
}

static bool refers_to_class(clew_die reference, const struct type *class)
{
    const char *name = clew_die_name(clew_type_strip(clew_die_type(reference)));
    return (reference.tag == DW_TAG_reference_type ||
            reference.tag == DW_TAG_rvalue_reference_type) &&
           name && strcmp(name, class->name) == 0;
}

/* Not that of a constructor's template, which has arguments of its own. */
static bool is_constructor_name(const char *name, const struct type *class)
{
    size_t size = strcspn(class->name, "<");
    return strncmp(name, class->name, size) == 0 && !name[size];
}

static void note_function(struct special_members *found, const struct type *class,
                          clew_die function, const char *name)
{
    bool is_deleted = clew_die_own_attribute(function, DW_AT_deleted).number;
    bool is_defaulted = clew_die_own_attribute(function, DW_AT_artificial).number ||
                        clew_die_own_attribute(function, DW_AT_defaulted).number == 1;
    bool has_body = !is_deleted && !is_defaulted;
    found->has_own |= name[0] == '~' && has_body;
    clew_die source = parameter_from(clew_die_child(function));
    while (clew_die_own_attribute(source, DW_AT_artificial).number)
        source = parameter_from(clew_die_sibling(source));
    clew_die reference = clew_type_strip(clew_die_type(source));
    if (!refers_to_class(reference, class))
        return;
    if (!is_constructor_name(name, class)) {
        found->loses_implicit |= !strcmp(name, "operator=") &&
                                 reference.tag == DW_TAG_rvalue_reference_type &&
                                 !clew_die_own_attribute(function, DW_AT_artificial).number;
    } else if (parameter_from(clew_die_sibling(source)).tag) {
        found->may_have_own |= has_body;
    } else {
        found->has_own |= has_body;
        found->has_defaulted |= is_defaulted;
        found->loses_implicit = true;
    }
}

/* clang says so. gcc leaves it to be seen from the constructors and the destructor. */
enum cxx_copying cxx_copying_of(const struct type *class)
{
    clew_attribute convention = clew_die_own_attribute(class->bare->die, DW_AT_calling_convention);
    if (convention.kind || class->language != &language_cxx)
        return convention.number == DW_CC_pass_by_reference ? KEEPS_ITS_ADDRESS : COPIED_AS_BITS;
    struct special_members found = {0};
    for (clew_die child = clew_die_child(class->bare->die); child.tag;
         child = clew_die_sibling(child)) {
        found.has_own |= clew_die_own_attribute(child, DW_AT_virtuality).number != 0;
        if (child.tag == DW_TAG_subprogram && clew_die_name(child))
            note_function(&found, class, child, clew_die_name(child));
    }
    if (found.has_own || (found.loses_implicit && !found.has_defaulted))
        return KEEPS_ITS_ADDRESS;
    return found.may_have_own ? COPIED_IN_DOUBT : COPIED_AS_BITS;
}
