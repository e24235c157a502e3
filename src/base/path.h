/* Paths as text. They come from compilers on any system, and are never normalized. */
#pragma once

#include "base/arena.h"

const char *path_base_name(const char *path);

/* The rest of `path` if it starts with the whole folder name `folder`; else NULL. */
const char *path_within(const char *path, const char *folder);

/* "." if the path has no folder. NULL when there is no memory. */
const char *path_folder(const char *path, struct arena *arena);

/* Joins from the last absolute part on, leaving out parts that are NULL or empty. */
char *path_join(struct arena *arena, const char *const *parts, size_t count);
#define PATH_JOIN(arena, ...)                            \
    path_join(arena, (const char *const[]){__VA_ARGS__}, \
              sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))

/* The link in /proc that leads to an open file, wherever that is now. */
struct descriptor_link {
    char path[32];
};

struct descriptor_link descriptor_link(int fd);
