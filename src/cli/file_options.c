#include "cli/file_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"
#define BYTES_PER_MB 1e6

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

static bool write_to_stderr(void *context, const char *bytes, size_t size)
{
    (void)context;
    return fwrite(bytes, 1, size, stderr) == size;
}

/* One line, rewritten in place and erased at the end. */
static void show_download(void *context, const clew_download *download)
{
    (void)context;
    fputs(CLEAR_LINE, stderr);
    if (download->is_over)
        return;
    const char *slash = strrchr(download->module_path, '/');
    fputs("clew: downloading debug info for ", stderr);
    clew_write_text(slash ? slash + 1 : download->module_path, CLEW_QUOTE_TERMINAL, write_to_stderr,
                    NULL);
    if (download->total)
        fprintf(stderr, ": %.1f of %.1f MB", (double)download->received / BYTES_PER_MB,
                (double)download->total / BYTES_PER_MB);
    else if (download->received)
        fprintf(stderr, ": %.1f MB", (double)download->received / BYTES_PER_MB);
}

bool take_file_option(clew_options *options, int code, char *value)
{
    switch (code) {
    case OPTION_DEBUG_FOLDER:
        add_debug_folder(options, value);
        return true;
    case OPTION_SOURCE_MAP:
        return add_source_map(options, value);
    case OPTION_ARCH:
        options->arch = value[0] ? value : NULL;
        return true;
    case OPTION_DEBUGINFOD:
    case OPTION_NO_DEBUGINFOD:
        options->debuginfod = code == OPTION_DEBUGINFOD;
        options->on_download = isatty(STDERR_FILENO) ? show_download : NULL;
        return true;
    default:
        return false;
    }
}

void free_file_options(clew_options *options)
{
    free((void *)options->debug_folders);
    free((void *)options->source_maps);
}
