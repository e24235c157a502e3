/*
 * What a function was given, as its caller's call site tells. That holds only if the site called
 * this very function, and no chain of tail calls can have entered it again with other arguments.
 */
#include "dwarf/operations.h"
#include "value/location.h"
#include "value/symbols.h"

#define MOST_TAIL_CALLED 32

static bool is_call_site(clew_die die)
{
    return die.tag == DW_TAG_call_site || die.tag == DW_TAG_GNU_call_site;
}

/* GNU's extension came first, and DWARF 5 renamed all of it. */
static clew_attribute either(clew_die die, unsigned standard, unsigned gnu)
{
    clew_attribute attribute = clew_die_own_attribute(die, standard);
    return attribute.kind ? attribute : clew_die_own_attribute(die, gnu);
}

static struct expression expression_in(clew_attribute attribute)
{
    bool is_there = attribute.kind == CLEW_ATTRIBUTE_EXPRESSION;
    return (struct expression){attribute.owner, {attribute.bytes, is_there ? attribute.number : 0}};
}

static bool take_if_returning(void *context, clew_die die, size_t depth)
{
    (void)depth;
    struct spot *spot = context;
    if (is_call_site(die) &&
        either(die, DW_AT_call_return_pc, DW_AT_low_pc).number == spot->address + 1)
        spot->call_site = die;
    return !spot->call_site.tag;
}

static clew_die call_site_of(struct spot *spot)
{
    if (!spot->knows_call_site)
        clew_die_walk(spot_function(spot), take_if_returning, spot);
    spot->knows_call_site = true;
    return spot->call_site;
}

/* Where the function that a site names is entered. False if it is not in the module. */
static bool entry_of(struct module_values *module, clew_die callee, uint64_t *entry)
{
    if (callee.dwarf == module->dwarf && clew_die_address(callee, entry))
        return true;
    const char *name = clew_die_linkage_name(callee);
    return function_symbol_address(module, name ? name : clew_die_name(callee), entry);
}

struct tail_calls {
    struct module_values *module;
    clew_die functions[MOST_TAIL_CALLED]; /* the one in question, and those that it may reach */
    size_t count;
};

/* False if the site may lead back. One that leaves the module is taken not to. */
static bool follow_tail_call(void *context, clew_die die, size_t depth)
{
    (void)depth;
    struct tail_calls *calls = context;
    if (!is_call_site(die) || !either(die, DW_AT_call_tail_call, DW_AT_GNU_tail_call).number)
        return true;
    clew_die callee = either(die, DW_AT_call_origin, DW_AT_abstract_origin).die;
    uint64_t entry;
    if (!callee.tag || !entry_of(calls->module, callee, &entry))
        return callee.tag != 0;
    callee = clew_dwarf_function_at(calls->module->dwarf, entry);
    for (size_t i = 0; i < calls->count; i++) {
        if (dies_are_same(calls->functions[i], callee))
            return i != 0;
    }
    if (calls->count == MOST_TAIL_CALLED)
        return false;
    calls->functions[calls->count++] = callee;
    return true;
}

static bool may_reenter(struct spot *spot)
{
    struct tail_calls calls = {spot->module, {spot_function(spot)}, 1};
    for (size_t i = 0; !spot->knows_tail_calls && !spot->may_reenter && i < calls.count; i++)
        spot->may_reenter = !clew_die_walk(calls.functions[i], follow_tail_call, &calls);
    spot->knows_tail_calls = true;
    return spot->may_reenter;
}

static bool calls_it(struct setting caller, clew_die site, const struct activation *callee)
{
    uint64_t entry, called;
    if (!clew_die_address(spot_function(callee->spot), &entry))
        return false;
    clew_die named = either(site, DW_AT_call_origin, DW_AT_abstract_origin).die;
    if (named.tag)
        return entry_of(callee->spot->module, named, &called) && called == entry;
    struct operand address;
    struct expression computed =
        expression_in(either(site, DW_AT_call_target, DW_AT_GNU_call_site_target));
    return !evaluate_operand(caller, computed, NULL, &address) &&
           address.word == entry + callee->bias;
}

static bool is_for(clew_die parameter, struct passed passed)
{
    if (passed.parameter.tag)
        return dies_are_same(either(parameter, DW_AT_call_parameter, DW_AT_abstract_origin).die,
                             passed.parameter);
    struct span bytes = expression_in(clew_die_own_attribute(parameter, DW_AT_location)).bytes;
    struct cursor location = cursor_over(bytes, false);
    uint8_t operation = cursor_u8(&location);
    if (operation == DW_OP_regx)
        return cursor_uleb(&location) == passed.register_number;
    return operation >= DW_OP_reg0 && operation <= DW_OP_reg31 &&
           (uint64_t)(operation - DW_OP_reg0) == passed.register_number;
}

clew_value_state entry_value(struct setting setting, struct passed passed, struct operand *result)
{
    clew_frame *outer = setting.frame ? frame_outer(setting.frame) : NULL;
    if (!outer || !outer->activation->spot || outer->activation->state.pc_is_exact ||
        !setting.frame->activation->spot)
        return CLEW_VALUE_OPTIMIZED_OUT;
    const struct activation *callee = setting.frame->activation;
    clew_die site = call_site_of(outer->activation->spot);
    clew_die parameter = clew_die_child(site);
    while (parameter.tag && !is_for(parameter, passed))
        parameter = clew_die_sibling(parameter);
    struct setting caller = setting_of(outer);
    caller.fuel = setting.fuel;
    if (!parameter.tag || !calls_it(caller, site, callee) || may_reenter(callee->spot))
        return CLEW_VALUE_OPTIMIZED_OUT;
    clew_attribute value =
        passed.is_pointee ? either(parameter, DW_AT_call_data_value, DW_AT_GNU_call_site_data_value)
                          : either(parameter, DW_AT_call_value, DW_AT_GNU_call_site_value);
    return evaluate_operand(caller, expression_in(value), NULL, result) ? CLEW_VALUE_OPTIMIZED_OUT
                                                                        : CLEW_VALUE_PRESENT;
}
