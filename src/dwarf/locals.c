#include "dwarf/locals.h"

#include "dwarf/location_list.h"
#include "dwarf/operations.h"
#include "dwarf/walk.h"

/* The parameters inside a local class or a function's type are not in this frame. */
static bool shares_the_frame(uint16_t tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_try_block || tag == DW_TAG_catch_block ||
           tag == DW_TAG_GNU_formal_parameter_pack;
}

void locals_collect(struct unit *unit, uint64_t scope_offset, struct vector *locals,
                    struct workspace *work)
{
    /* For each DIE that the walk is inside, the scope that its children belong to. */
    struct vector owners = vector_in(&work->scratch);
    for (struct walk walk = walk_from(unit, scope_offset); walk_next(&walk);
         walk_skip_values(&walk)) {
        if (walk.depth > owners.count)
            continue;
        owners.count = walk.depth;
        uint16_t tag = walk.abbreviation->tag;
        struct local local = {walk_die(&walk), walk_offset(&walk)};
        if (walk.depth > 0 && tag != DW_TAG_inlined_subroutine)
            local.scope_offset = ((const uint64_t *)owners.items)[walk.depth - 1];
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            VECTOR_PUSH(locals, local);
        else if (walk.depth == 0 || shares_the_frame(tag))
            VECTOR_PUSH(&owners, local.scope_offset);
    }
}

/* The operation that adds to the register which is the frame base, or else DW_OP_fbreg. */
static unsigned base_register_operation(const struct die *function)
{
    struct cursor base = value_block(function->unit, die_attribute(function, DW_AT_frame_base));
    unsigned operation = cursor_u8(&base);
    bool is_register = operation >= DW_OP_reg0 && operation <= DW_OP_reg31;
    return is_register ? operation - DW_OP_reg0 + DW_OP_breg0 : DW_OP_fbreg;
}

bool local_frame_offset(const struct die *variable, const struct die *function, int64_t *offset)
{
    unsigned from_register = base_register_operation(function);
    struct location_list list =
        location_list_open(variable->unit, die_attribute(variable, DW_AT_location));
    bool is_found = false;
    for (struct location next; !is_found && location_list_next(&list, &next);) {
        struct cursor expression = next.expression;
        unsigned operation = cursor_u8(&expression);
        int64_t found = cursor_sleb(&expression);
        /* The slot may hold the variable's address, as it does for an array of Fortran's. */
        if (cursor_left(&expression) == 1 && cursor_u8(&expression) != DW_OP_deref)
            continue;
        is_found = (operation == DW_OP_fbreg || operation == from_register) &&
                   cursor_at_end(&expression) && !expression.failed;
        if (is_found)
            *offset = found;
    }
    location_list_close(&list, variable->offset);
    return is_found;
}
