#include "module/dsym.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/path.h"

#define BUNDLE_SUFFIX ".dSYM"
#define DWARF_FOLDER "Contents/Resources/DWARF"

/* The paths in a folder that end with `suffix`, as a vector of strings. opendir would allocate. */
static struct vector list_folder(const char *folder, const char *suffix, struct arena *arena)
{
    struct vector paths = vector_in(arena);
    int fd = folder ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (fd < 0)
        return paths;
    uint8_t *buffer = arena_alloc(arena, 4 * KIB);
    for (long size; buffer && (size = syscall(SYS_getdents64, fd, buffer, 4 * KIB)) > 0;) {
        struct cursor entries =
            cursor_over((struct span){buffer, (size_t)size}, HOST_IS_BIG_ENDIAN);
        while (cursor_skip(&entries, 8 + 8)) { /* inode, position */
            struct cursor entry = cursor_take(&entries, cursor_u16(&entries) - (8U + 8 + 2));
            cursor_skip(&entry, 1); /* type */
            const char *name = cursor_string(&entry);
            size_t stem = strlen(name) - min_u64(strlen(name), strlen(suffix));
            const char *path = name[0] != '.' && strcmp(name + stem, suffix) == 0
                                   ? PATH_JOIN(arena, folder, name)
                                   : NULL;
            if (path)
                VECTOR_PUSH(&paths, path);
        }
    }
    close(fd);
    return paths;
}

static struct vector files_in_bundle(const char *bundle, struct arena *arena)
{
    return list_folder(bundle ? PATH_JOIN(arena, bundle, DWARF_FOLDER) : NULL, "", arena);
}

const char *dsym_file_or_path(const char *path, struct arena *arena)
{
    if (!strstr(path, BUNDLE_SUFFIX))
        return path;
    struct vector files = files_in_bundle(path, arena);
    return files.count ? *(const char **)files.items : path;
}

/* Every file in it, since the program may have been renamed. */
static void search_bundle(struct search *search, const char *bundle)
{
    struct vector files = files_in_bundle(search->found ? NULL : bundle, &search->work->scratch);
    const char **paths = files.items;
    for (size_t i = 0; i < files.count; i++)
        search_path(search, paths[i]);
}

/* These are mostly other programs' bundles, so one that does not match is no cause to complain. */
static void search_all_bundles_in(struct search *search, const char *folder)
{
    const char *other_build = search->other_build;
    struct vector bundles =
        list_folder(search->found ? NULL : folder, BUNDLE_SUFFIX, &search->work->scratch);
    const char **paths = bundles.items;
    for (size_t i = 0; i < bundles.count; i++)
        search_bundle(search, paths[i]);
    search->other_build = other_build;
}

void search_dsym_bundles(struct search *search)
{
    struct arena *scratch = &search->work->scratch;
    const struct clew_module *module = search->module;
    search_bundle(search, ARENA_CONCAT(scratch, module->path, BUNDLE_SUFFIX));
    /* That of Foo.app/Contents/MacOS/Foo is Foo.app.dSYM. */
    const char *folder = search_folder_of(search, module->root, module->path);
    for (const char *outer = folder; outer && !search->found && strchr(outer + 1, '/');
         outer = path_folder(outer, scratch))
        search_bundle(search, ARENA_CONCAT(scratch, outer, BUNDLE_SUFFIX));

    const clew_options *options = &module->options;
    for (size_t i = 0; i < options->debug_folder_count; i++) {
        search_bundle(search, options->debug_folders[i]);
        search_all_bundles_in(search, options->debug_folders[i]);
    }
    search_all_bundles_in(search, folder);
}
