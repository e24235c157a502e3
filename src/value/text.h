/* Strings, in all their forms. */
#pragma once

#include "value/value.h"

/*
 * The characters of a string as an array; NULL if it is none. For an array of or pointer to
 * characters, those before the first NUL or the first that cannot be read, and `most` at most.
 */
clew_value *value_characters(clew_value *value, uint64_t most);
