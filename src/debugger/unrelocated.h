/*
 * At its first instruction a position-independent program's pointers are still offsets. To let the
 * loader mend them would run the program's own code, so they are mended in what we read.
 */
#pragma once

#include "debugger/debugger.h"

/* For bytes that were read at `address`. Pointers to other modules are left as they are. */
void show_as_relocated(const clew_loaded_module *program, uint64_t address, uint8_t *bytes,
                       size_t size);
