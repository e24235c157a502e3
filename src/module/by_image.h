/* Finding a module again, from what was recorded of it. */
#pragma once

#include <clew/record.h>

/* A clew_image's `stamp`; 0 if there is no such file. */
uint64_t file_stamp(const char *path);
