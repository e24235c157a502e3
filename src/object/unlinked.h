/* The little linking that an object or a kernel module needs before its debug info can be read. */
#pragma once

#include "base/section.h"
#include "object/object.h"

/*
 * Gives each loaded section addresses of its own. The first with code stays at 0, and the others
 * start past the size of the largest, so that a bare offset is never taken for an address in them.
 *
 * Debug sections are joined to those of the same name, as a linker would, and their `address` is
 * their offset in the whole. False when there is no memory.
 */
bool place_sections(struct object *object, struct arena *arena);

/* If the contents that start with `first` must be joined or relocated, sets that up. */
bool set_up_linking(const struct object *object, const struct object_section *first,
                    struct section *contents);
