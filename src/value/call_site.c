/* A tail call that leaves the module, or its DWARF, is taken not to come back. */
#include "value/call_site.h"

#include "value/symbols.h"

#define MOST_TAIL_CALLED 32

static bool is_call_site(clew_die die)
{
    return die.tag == DW_TAG_call_site || die.tag == DW_TAG_GNU_call_site;
}

static bool is_tail_call(clew_die die)
{
    return is_call_site(die) &&
           site_attribute(die, DW_AT_call_tail_call, DW_AT_GNU_tail_call).number;
}

static bool take_if_returning(void *context, clew_die die, size_t depth)
{
    (void)depth;
    struct spot *spot = context;
    if (is_call_site(die) &&
        site_attribute(die, DW_AT_call_return_pc, DW_AT_low_pc).number == spot->address + 1)
        spot->call_site = die;
    return !spot->call_site.tag;
}

clew_die spot_call_site(struct spot *spot)
{
    if (!spot->knows_call_site)
        clew_die_walk(spot_function(spot), take_if_returning, spot);
    spot->knows_call_site = true;
    return spot->call_site;
}

clew_die site_callee(clew_die site)
{
    return site_attribute(site, DW_AT_call_origin, DW_AT_abstract_origin).die;
}

/* The code of a function that a site names; no DIE if the module has none. */
static clew_die definition_of(struct module_values *module, clew_die named)
{
    const char *name = clew_die_linkage_name(named);
    uint64_t entry;
    return (named.dwarf == module->dwarf && clew_die_address(named, &entry)) ||
                   function_symbol_address(module, name ? name : clew_die_name(named), &entry)
               ? clew_dwarf_function_at(module->dwarf, entry)
               : (clew_die){0};
}

static bool states_all_tail_calls(clew_die function)
{
    return site_attribute(function, DW_AT_call_all_calls, DW_AT_GNU_all_call_sites).kind ||
           site_attribute(function, DW_AT_call_all_tail_calls, DW_AT_GNU_all_tail_call_sites).kind;
}

/* A walk along tail calls. Each step is false if it leaves the answer in doubt. */
struct search_for_routes {
    struct spot *goal;
    struct route taken;
    struct route *found;
    unsigned steps_left;
};

static bool take_site(struct search_for_routes *search, clew_die site);

static bool take_if_tail_call(void *search, clew_die die, size_t depth)
{
    (void)depth;
    return !is_tail_call(die) || take_site(search, die);
}

static bool take_site(struct search_for_routes *search, clew_die site)
{
    clew_die named = site_callee(site);
    if (!named.tag || search->taken.count == LONGEST_ROUTE || !search->steps_left)
        return false;
    search->steps_left--;
    clew_die function = definition_of(search->goal->module, named);
    if (!function.tag)
        return true;
    search->taken.sites[search->taken.count++] = site;
    bool is_sure;
    if (dies_are_same(function, spot_function(search->goal))) {
        is_sure = !search->found->count;
        *search->found = search->taken;
    } else {
        is_sure =
            states_all_tail_calls(function) && clew_die_walk(function, take_if_tail_call, search);
    }
    search->taken.count--;
    return is_sure;
}

bool find_route(clew_die site, struct spot *callee, struct route *route)
{
    struct search_for_routes search = {callee, .found = route, .steps_left = MOST_TAIL_CALLED};
    route->count = 0;
    return take_site(&search, site) && route->count;
}

struct tail_called {
    struct module_values *module;
    clew_die functions[MOST_TAIL_CALLED]; /* the one in question, and those that it may reach */
    size_t count;
};

/* False if the site may lead back. */
static bool add_tail_called(void *context, clew_die die, size_t depth)
{
    (void)depth;
    struct tail_called *called = context;
    if (!is_tail_call(die))
        return true;
    clew_die named = site_callee(die);
    clew_die function = named.tag ? definition_of(called->module, named) : named;
    if (!function.tag)
        return named.tag != 0;
    for (size_t i = 0; i < called->count; i++) {
        if (dies_are_same(called->functions[i], function))
            return i != 0;
    }
    if (called->count == MOST_TAIL_CALLED || !states_all_tail_calls(function))
        return false;
    called->functions[called->count++] = function;
    return true;
}

bool may_reenter(struct spot *spot)
{
    struct tail_called called = {spot->module, {spot_function(spot)}, 1};
    for (size_t i = 0; !spot->knows_tail_calls && !spot->may_reenter && i < called.count; i++)
        spot->may_reenter = !clew_die_walk(called.functions[i], add_tail_called, &called);
    spot->knows_tail_calls = true;
    return spot->may_reenter;
}
