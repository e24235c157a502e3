/* DWARF's call sites, and the tail calls that can lie between a caller and the next frame. */
#pragma once

#include "value/spot.h"

#define LONGEST_ROUTE 8

/* GNU's extension came first, and DWARF 5 renamed all of it. */
static inline clew_attribute site_attribute(clew_die die, unsigned standard, unsigned gnu)
{
    clew_attribute attribute = clew_die_own_attribute(die, standard);
    return attribute.kind ? attribute : clew_die_own_attribute(die, gnu);
}

/* The site that returns to just after the spot's address; or no DIE. */
clew_die spot_call_site(struct spot *spot);

/* A call, and then the tail calls that led on from the function that it called. */
struct route {
    clew_die sites[LONGEST_ROUTE];
    size_t count;
};

/* The function that a site names; no DIE if it calls through a pointer. */
clew_die site_callee(clew_die site);

/* From a site that names its callee. False unless one route, and no other, leads to the spot's. */
bool find_route(clew_die site, struct spot *callee, struct route *route);

/* Whether tail calls may have entered the spot's function again, with other arguments. */
bool may_reenter(struct spot *spot);
