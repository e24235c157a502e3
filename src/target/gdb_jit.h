/* GDB's JIT interface: a list in the target's memory of ELF objects that describe its code. */
#pragma once

#include "target/space.h"

/* A module whose addresses are the target's own, or NULL. The space owns it. */
struct clew_module *gdb_jit_module_at(struct clew_space *space, uint64_t address);
