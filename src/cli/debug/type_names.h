/* Names of types and declarations, as scratch strings. */
#pragma once

#define CLEW_DWARF_CONSTANTS
#include <clew/dwarf_constants.h>

#include "cli/cli.h"

/* That of the unit that holds it. */
clew_language language_of(clew_die die);

const char *qualified_name(clew_die die);

/* `int (*name)[4]`. `name` may be NULL. */
const char *declaration(clew_die type, const char *name);

/* `int name(int, char *)`, or `fn name(i32) -> i32`. */
const char *function_declaration(clew_die function, const char *name);
