#include "cli/file_options.h"

#include <stdlib.h>
#include <string.h>

static void add_debug_folder(clew_options *options, const char *folder)
{
    const char **folders = resize_array((void *)options->debug_folders,
                                        options->debug_folder_count + 1, sizeof *folders);
    folders[options->debug_folder_count++] = folder;
    options->debug_folders = folders;
}

static bool add_source_map(clew_options *options, char *pair)
{
    char *equals = strchr(pair, '=');
    if (!equals) {
        complain("--source-map takes FROM=TO");
        return false;
    }
    *equals = '\0';
    clew_source_map *maps =
        resize_array((void *)options->source_maps, options->source_map_count + 1, sizeof *maps);
    maps[options->source_map_count++] = (clew_source_map){pair, equals + 1};
    options->source_maps = maps;
    return true;
}

bool take_file_option(clew_options *options, int code, char *value)
{
    switch (code) {
    case OPTION_DEBUG_FOLDER:
        add_debug_folder(options, value);
        return true;
    case OPTION_SOURCE_MAP:
        return add_source_map(options, value);
    default:
        return false;
    }
}

void free_file_options(clew_options *options)
{
    free((void *)options->debug_folders);
    free((void *)options->source_maps);
}
