/* A module's GSYM index: the module's own file, or one that is found for it and checked to match.
 */
#pragma once

#include "gsym/gsym.h"
#include "module/module.h"

/* An index as a program: one section of code, and a symbol for each function. */
extern const struct object_format gsym_format;

static inline bool module_is_index(const struct clew_module *module)
{
    return module->program->object.format == &gsym_format;
}

struct module_gsym {
    struct gsym gsym;
    const char *path;
    _Atomic(const char *) *file_paths; /* each joined on first need */
};

/* NULL if there is none. */
const struct module_gsym *module_gsym(struct clew_module *module, struct workspace *work);

/* NULL if the index has no such file. */
const char *module_gsym_file_path(const struct module_gsym *index, uint32_t file,
                                  struct workspace *work);

/*
 * What an index of the program states to be its own: the build id, or for want of one a checksum of
 * the code. Empty if the file holds neither.
 */
struct span program_index_uuid(const struct object *program, struct arena *arena);
