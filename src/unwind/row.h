/* Applying any row of CFI, for the few frames that a rule cannot describe. */
#pragma once

#include "dwarf/cfi_row.h"
#include "unwind/frame.h"

clew_end row_apply(const struct cfi_row *row, const struct unwind_info *info,
                   struct address_space *space, struct frame *frame);
