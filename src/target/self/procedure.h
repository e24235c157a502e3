/* The range, LSDA and personality routine of our own functions, cached as rules are. */
#pragma once

#include "target/self/space.h"

bool self_procedure_at(struct self_space *self, uint64_t address, clew_procedure *procedure);

/* The same, for a caller who has just found the FDE. */
bool self_procedure_from(const struct unwind_info *info, uint64_t address,
                         clew_procedure *procedure);

/* A hint that self_procedure_from may soon be called for the address. */
void self_procedure_expect(uint64_t address);
