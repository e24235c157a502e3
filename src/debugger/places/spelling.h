/* People leave things out when they name a function or a file. */
#pragma once

#include "base/arena.h"

/* The last identifier: `next` of `Lexer<T>::next(int)`, and `Run` of `main.(*T).Run`. */
const char *function_stem(const char *wanted, struct arena *arena);

/* Whether `wanted` lists parameters, as `area(int, int)` does. */
bool names_parameters(const char *wanted);

/* `name` is whole, and demangled. `wanted` may lack outer scopes, template arguments, parameters.
 */
bool function_matches(const char *name, const char *wanted, struct arena *scratch);

/* Whether one path is the end of the other, or both lead to one file. */
bool file_matches(const char *path, const char *wanted, struct arena *scratch);
