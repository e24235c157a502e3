/*
 * What a function was given, as a call site tells. That holds only if it is sure which site entered
 * the function: the caller's own, or the last of the only tail calls that lead on from there.
 */
#include "dwarf/operations.h"
#include "value/call_site.h"
#include "value/location.h"

/* One of the calls on the way from a caller's frame. */
struct arrival {
    const struct route *route;
    size_t index;
    clew_frame *caller;
};

static struct expression expression_in(clew_attribute attribute)
{
    bool is_there = attribute.kind == CLEW_ATTRIBUTE_EXPRESSION;
    return (struct expression){attribute.owner, {attribute.bytes, is_there ? attribute.number : 0}};
}

static bool computed_call_leads_to(struct setting caller, clew_die site,
                                   const struct activation *callee)
{
    uint64_t entry;
    struct operand address;
    struct expression computed =
        expression_in(site_attribute(site, DW_AT_call_target, DW_AT_GNU_call_site_target));
    return clew_die_address(spot_function(callee->spot), &entry) &&
           !evaluate_operand(caller, computed, NULL, &address) &&
           address.word == entry + callee->bias;
}

static bool is_for(clew_die parameter, struct passed passed)
{
    if (passed.parameter.tag)
        return dies_are_same(
            site_attribute(parameter, DW_AT_call_parameter, DW_AT_abstract_origin).die,
            passed.parameter);
    struct span bytes = expression_in(clew_die_own_attribute(parameter, DW_AT_location)).bytes;
    struct cursor location = cursor_over(bytes, false);
    uint8_t operation = cursor_u8(&location);
    if (operation == DW_OP_regx)
        return cursor_uleb(&location) == passed.register_number;
    return operation >= DW_OP_reg0 && operation <= DW_OP_reg31 &&
           (uint64_t)(operation - DW_OP_reg0) == passed.register_number;
}

static struct setting setting_in(clew_frame *caller, struct setting callee)
{
    struct setting setting = setting_of(caller);
    setting.fuel = callee.fuel;
    return setting;
}

/* A function that made a tail call has no frame left. Its sites can still ask what it was given. */
static bool evaluate_passed(struct setting setting, struct arrival arrival, struct passed passed,
                            struct operand *result)
{
    clew_die parameter = clew_die_child(arrival.route->sites[arrival.index]);
    while (parameter.tag && !is_for(parameter, passed))
        parameter = clew_die_sibling(parameter);
    clew_attribute value =
        passed.is_pointee
            ? site_attribute(parameter, DW_AT_call_data_value, DW_AT_GNU_call_site_data_value)
            : site_attribute(parameter, DW_AT_call_value, DW_AT_GNU_call_site_value);
    if (arrival.index == 0) {
        setting = setting_in(arrival.caller, setting);
    } else {
        arrival.index--;
        setting.frame = NULL;
        setting.arrival = &arrival;
    }
    return value.kind && !evaluate_operand(setting, expression_in(value), NULL, result);
}

static bool evaluate_in_caller(struct setting setting, struct passed passed, struct operand *result)
{
    clew_frame *outer = setting.frame ? frame_outer(setting.frame) : NULL;
    if (!outer || !outer->activation->spot || outer->activation->state.pc_is_exact ||
        !setting.frame->activation->spot)
        return false;
    const struct activation *callee = setting.frame->activation;
    clew_die site = spot_call_site(outer->activation->spot);
    struct route route = {{site}, 1};
    bool is_sure = site_callee(site).tag
                       ? find_route(site, callee->spot, &route)
                       : computed_call_leads_to(setting_in(outer, setting), site, callee);
    return is_sure && !may_reenter(callee->spot) &&
           evaluate_passed(setting, (struct arrival){&route, route.count - 1, outer}, passed,
                           result);
}

clew_value_state entry_value(struct setting setting, struct passed passed, struct operand *result)
{
    bool is_known = setting.arrival ? evaluate_passed(setting, *setting.arrival, passed, result)
                                    : evaluate_in_caller(setting, passed, result);
    return is_known ? CLEW_VALUE_PRESENT : CLEW_VALUE_OPTIMIZED_OUT;
}

bool value_passed(struct setting setting, uint64_t register_number, struct operand *result)
{
    struct route route = {{spot_call_site(setting.frame->activation->spot)}, 1};
    return evaluate_passed(setting, (struct arrival){&route, 0, setting.frame},
                           (struct passed){.register_number = register_number}, result);
}
