/* The children of a type's DIE. */
#include "value/language.h"
#include "value/memory.h"

static struct members *read_members(struct arena *arena, clew_die type)
{
    struct arena scratch = {0};
    struct vector items = vector_in(&scratch);
    struct vector enumerators = vector_in(&scratch);
    struct members members = {0};
    for (clew_die child = clew_die_child(type); child.tag; child = clew_die_sibling(child)) {
        struct member member = {.die = child};
        clew_enumerator enumerator;
        if (clew_die_member(child, &member.stated))
            VECTOR_PUSH(&items, member);
        else if (clew_die_enumerator(child, &enumerator) && enumerator.name)
            VECTOR_PUSH(&enumerators, enumerator);
        else if (child.tag == DW_TAG_variant_part)
            members.variant_part = child;
    }
    members.items = VECTOR_FREEZE(&items, struct member, arena);
    members.count = items.count;
    members.enumerators = VECTOR_FREEZE(&enumerators, clew_enumerator, arena);
    members.enumerator_count = enumerators.count;
    bool is_whole = !scratch.exhausted && members.items && members.enumerators;
    arena_release(&scratch);
    return is_whole ? arena_copy(arena, &members, sizeof members) : NULL;
}

const struct members *type_members(clew_target *target, struct type *type)
{
    static const struct members none;
    if (!type || !type->bare->die.tag || type->kind == CLEW_KIND_FUNCTION)
        return &none;
    type = type->bare;
    struct module_values *module;
    if (!type->members && (module = values_of_module(target, type->die.dwarf->module)))
        type->members = read_members(module->arena, type->die);
    return type->members ? type->members : &none;
}

struct type *member_type(clew_target *target, const struct type *owner, struct member *member)
{
    if (member && !member->type)
        member->type = type_in_language(target, member->stated.type, owner->language);
    return member ? member->type : NULL;
}

struct member *type_member(clew_target *target, struct type *type, const char *name)
{
    const struct members *members = type_members(target, type);
    for (size_t i = 0; i < members->count; i++) {
        const char *own = members->items[i].stated.name;
        if (own && own[0] == name[0] && strcmp(own, name) == 0)
            return &members->items[i];
    }
    return NULL;
}

struct type *type_argument(clew_target *target, struct type *type, size_t index)
{
    if (!type)
        return NULL;
    clew_die child = clew_die_child(type->bare->die);
    while (child.tag && (child.tag != DW_TAG_template_type_parameter || index-- > 0)) {
        /* A pack comes last among the parameters. */
        bool is_pack = child.tag == DW_TAG_GNU_template_parameter_pack;
        child = is_pack ? clew_die_child(child) : clew_die_sibling(child);
    }
    return child.tag ? type_in_language(target, clew_die_type(child), type->language) : NULL;
}
