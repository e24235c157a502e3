/* From what a caller says of a program to what the unwinder needs. */
#pragma once

#include "target/space.h"

/* NULL, with the reason, if stacks of that machine cannot be unwound. */
const struct arch *arch_to_unwind(uint16_t machine, clew_error *error);

struct frame frame_from_registers(const struct arch *arch, const clew_registers *registers);
