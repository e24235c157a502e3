/* A symbol's name for showing. */
#pragma once

/* `name` demangled, for the caller to free; NULL if it is NULL or encodes nothing. */
char *readable_name(const char *name);

/*
 * A debug file's symbols may end in @VERSION, which the stripped library's own do not. Returns the
 * name without it, for the caller to free, or NULL if it has none.
 */
char *name_without_version(const char *name);
