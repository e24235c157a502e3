#include "symbolize/source_map.h"

#include "base/path.h"

const char *map_source_path(const char *path, const clew_options *options, struct arena *arena)
{
    for (size_t i = 0; path && i < options->source_map_count; i++) {
        const char *rest = path_within(path, options->source_maps[i].from);
        if (rest)
            return PATH_JOIN(arena, options->source_maps[i].to, rest);
    }
    return path;
}
