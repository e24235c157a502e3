/* The unwind tables of a program file. Reading them needs only libc. */
#pragma once

#include "dwarf/cfi_table.h"
#include "object/object.h"

/* .eh_frame, found with or without section headers, and indexed if it has no search table. */
void object_eh_frame(const struct object *object, struct cfi_table *table, struct workspace *work);

/* The same for an unlinked file, whose .eh_frame is `bytes` once it is relocated. */
void object_unlinked_eh_frame(const struct object *object, struct span bytes,
                              struct cfi_table *table, struct workspace *work);

/* `bytes` are the contents of the object's .debug_frame. */
struct cfi_section object_debug_frame_section(const struct object *object, struct span bytes);

/* The same with an index. */
void object_debug_frame(const struct object *object, struct span bytes, struct cfi_table *table,
                        struct workspace *work);
