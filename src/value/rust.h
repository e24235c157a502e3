/* Rust: the language's own types, and those of its standard library. */
#pragma once

#include "value/print.h"

/* The view of a struct of the library, or of a wide pointer; NULL for any other. */
const struct view *rust_library_view(clew_target *target, struct type *type);
