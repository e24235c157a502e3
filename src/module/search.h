/* Trying the places where a file that belongs to a module may be, until one passes a check. */
#pragma once

#include "module/module.h"

enum verdict {
    FILE_IS_WANTED,
    FILE_IS_USELESS, /* such as the stripped program itself */
    FILE_IS_OF_OTHER_BUILD,
};

struct search {
    struct clew_module *module;
    struct workspace *work;
    enum verdict (*judge)(struct search *search, const struct module_file *file);
    void *context; /* for `judge` */
    bool accepts_archives;

    const struct module_file *found; /* once it is set, further tries do nothing */
    const char *other_build;         /* the first path that was of another build */
};

/* Tries one path, which may be NULL. `root` is as for file_open. */
void search_under(struct search *search, const char *root, const char *path);

/* The same, in the target's file system and then in ours. */
void search_path(struct search *search, const char *path);

/* Tries `.build-id/xx/rest.debug` in each debug folder. */
void search_by_build_id(struct search *search, struct span build_id);

/* The same without the suffix, which distributions link to the program itself. */
void search_program_by_build_id(struct search *search, struct span build_id);

/* Tries `path`, made relative, in each debug folder. */
void search_debug_folders(struct search *search, const char *path);

/* The folder that the file is really in, past any symbolic link. In `work->scratch`. */
const char *search_folder_of(struct search *search, const char *root, const char *path);

/* For a search that found nothing: notes a file of another build as the module's problem. */
void search_note_other_build(struct search *search);

/* The same, or else notes that `path` is absent. Both strings must live as long as the module. */
void search_note_absent(struct search *search, const char *path, const char *what);

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"
