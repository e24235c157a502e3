/* The stacks of exceptions that are alive, by the thrown object. */
#pragma once

#include <clew/throw.h>

typedef void destructor(void *object);
typedef void throw_routine(void *object, void *type, destructor *destroy);

/*
 * Records the stack from the frame that `return_address` is in. Returns the destructor to throw
 * the object with, which drops the record and then runs `destroy`.
 */
destructor *throw_site_record(void *object, destructor *destroy, const void *return_address);
