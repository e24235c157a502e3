/* dSYM bundles: the folders in which Apple's tools keep a program's DWARF. */
#pragma once

#include "module/search.h"

/* Tries the bundles beside the program, beside the bundles that hold it, and in debug folders. */
void search_dsym_bundles(struct search *search);

/* If `path` is a bundle, the file in it; otherwise `path`. */
const char *dsym_file_or_path(const char *path, struct arena *arena);
