/* A symbol's name for showing. */
#pragma once

/* `name` demangled, for the caller to free; NULL if it is NULL or encodes nothing. */
char *readable_name(const char *name);
