/* The unwind tables of our own images. */
#pragma once

#include "module/space.h"
#include "target/self/image.h"

/* Sets `info->fde` and `info->bias`. */
bool image_find_fde(const struct image *image, uint64_t address, struct unwind_info *info);

/*
 * Where a static program's start-up code says that .eh_frame is, in case its file cannot be read.
 * False unless this is the first call.
 */
bool image_note_eh_frame(const void *first_entry);
