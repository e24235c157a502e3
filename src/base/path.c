#include "base/path.h"

#include "base/writer.h"

/* On POSIX or on Windows. */
static bool path_is_absolute(const char *path)
{
    bool has_drive = (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z' && path[1] == ':' &&
                     (path[2] == '/' || path[2] == '\\');
    return path[0] == '/' || has_drive || string_starts_with(path, "\\\\");
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_within(const char *path, const char *folder)
{
    size_t size = strlen(folder);
    while (size && folder[size - 1] == '/')
        size--;
    if (strncmp(path, folder, size) != 0 || (path[size] != '/' && path[size] != '\0'))
        return NULL;
    return path + size + strspn(path + size, "/");
}

const char *path_folder(const char *path, struct arena *arena)
{
    size_t size = (size_t)(path_base_name(path) - path);
    if (size == 0)
        return ".";
    return arena_string(arena, (struct span){(const uint8_t *)path, size > 1 ? size - 1 : 1});
}

char *path_join(struct arena *arena, const char *const *parts, size_t count)
{
    size_t first = count;
    size_t size = 1;
    while (first > 0) {
        const char *part = parts[--first];
        size += part ? strlen(part) + 1 : 0;
        if (part && path_is_absolute(part))
            break;
    }
    char *path = arena_alloc(arena, size);
    if (!path)
        return NULL;
    char *end = path;
    *end = '\0';
    for (size_t i = first; i < count; i++) {
        if (!parts[i] || !parts[i][0])
            continue;
        if (end != path && end[-1] != '/')
            *end++ = '/';
        end = stpcpy(end, parts[i]);
    }
    return path;
}

struct descriptor_link descriptor_link(int fd)
{
    struct descriptor_link link;
    struct writer writer = writer_to_string(link.path, sizeof link.path);
    write_string(&writer, "/proc/self/fd/");
    write_signed(&writer, fd);
    writer_string(&writer);
    return link;
}
