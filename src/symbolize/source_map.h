/* Reporting source paths under the folders that the caller asked for. */
#pragma once

#include <clew/module.h>

#include "base/arena.h"

/* `path` itself if no map applies or it is NULL; otherwise a new one in `arena`. */
const char *map_source_path(const char *path, const clew_options *options, struct arena *arena);
