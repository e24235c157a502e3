/* From a data address to its variable. No table lists these, so the first look-up reads all DIEs.
 */
#pragma once

#include "dwarf/declaration.h"

/* Empty if no variable holds the address. */
struct declaration global_at(struct dwarf *dwarf, uint64_t address, struct workspace *work);

/* 0 if the variable has no fixed address, or the linker dropped it. */
uint64_t fixed_address(const struct die *variable);
