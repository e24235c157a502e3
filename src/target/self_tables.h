/* The unwind tables of our own images. */
#pragma once

#include "module/space.h"
#include "target/self_image.h"

/* Sets `info->fde` and `info->bias`. */
bool image_find_fde(const struct image *image, uint64_t address, struct unwind_info *info);
