/* C++'s objects, by the Itanium ABI. */
#pragma once

#include "value/value.h"

/*
 * The whole object that a pointer leads into, if that is of another class than the pointer says.
 * No definition is searched for unless the memory there starts with a vtable's address.
 */
clew_value *dynamic_pointee(clew_value *pointer);
