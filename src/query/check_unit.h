/* Reading each unit whole, so that its flaws are noted, and checking what is taken on trust.
 */
#pragma once

#include "query/query.h"

/* The flaws go to each file's list. False if memory ran out. */
bool check_units(clew_dwarf *dwarf);
