/* One program file, the files that were found for it, and the memory for all that is decoded. */
#pragma once

#include <clew/module.h>

#include "base/file.h"
#include "dwarf/dwarf.h"
#include "object/object.h"

struct module_file {
    const char *root; /* as for file_open */
    const char *path;
    struct mapped_file mapping; /* empty if the bytes are not from a file */
    bool may_be_packed;         /* compressed whole, as kernel modules are */
    bool may_be_archive;        /* if it is one, `object` has only its `bytes` */
    struct object object;
    struct module_file *next;
};

/* The DWARF in one of a module's files. */
struct module_dwarf {
    struct dwarf dwarf;
    struct clew_module *module;
    const struct module_file *file;
    struct once supplement_once;
    struct dwarf *supplement;
    struct module_dwarf *next;
};

struct clew_module {
    struct arena arena;
    atomic_uint references;
    clew_options options;
    const char *path;
    const char *root; /* of the process that mapped it, if that is not ours */
    const char *build_id;
    const struct module_file *program;
    bool is_unchecked; /* a core does not show whether `program` is the file that ran */
    bool lacks_file;   /* `program` is only the headers that a core has saved */
    struct problem_log problems;
    atomic_bool exhausted;         /* memory ran out, so what was decoded may have holes */
    atomic_bool found_other_build; /* a debug file was passed over for not matching */
    atomic_bool lacks_shared_file; /* dwz's */

    struct lock lock; /* of `arena` once the module is shared, and of the lists */
    struct module_file *files;
    struct module_dwarf *dwarfs;
    struct pooled_workspace *workspaces;

    struct once local_file_once;
    const struct module_file *local_file;
    const char *other_build; /* the first debug file on this machine that did not match */

    struct once debug_once;
    const struct module_file *debug_file; /* `program`, a separate file, or NULL */
    struct dwarf *dwarf;
    struct debug_map *debug_map; /* in place of `dwarf` */
    struct range_map code;

    struct once package_once;
    struct dwarf *package;

    struct once symbol_tables_once;
    const struct symbol_tables *symbol_tables;
    atomic_uint symbol_scans;
    struct once symbols_once;
    const struct symbol_index *symbols;
    struct once exports_once;
    const struct symbol_index *exports; /* of a stripped program whose debug file has the rest */
    struct once stubs_once;
    const struct symbol_index *stubs;
    struct once function_starts_once;
    struct vector function_starts;

    struct once cfi_once;
    struct module_cfi *cfi;

    struct once go_table_once;
    struct module_go_table *go_table;

    struct once gsym_once;
    struct module_gsym *gsym;

    atomic_uint stacks_seen; /* see symbolize/remembered.h */
    _Atomic(struct remembered_answers *) answers;
};

/* Copies what options point to. False when there is no memory. */
bool options_copy(clew_options *copy, const clew_options *options, struct arena *arena);

/* A module with no program yet, or NULL. It will go by `path`, wherever its bytes come from. */
struct clew_module *module_new(const char *root, const char *path, const clew_options *options);

/* Opens any kind of file that can stand for a program. */
bool module_open_object(struct object *object, struct span bytes, struct arena *arena,
                        clew_error *error);

/* Maps and opens a file. Pass it to module_keep_file, or unmap it. */
bool module_read_file(struct clew_module *module, struct module_file *file, struct arena *arena,
                      clew_error *error);

/* Makes the module own the file. On failure the file is unmapped, and the result is NULL. */
const struct module_file *module_keep_file(struct clew_module *module, struct module_file *file,
                                           struct arena *arena);

/* What was wrong with a file that opened all the same. False if nothing was. */
bool module_file_damage(const struct module_file *file, clew_error *damage);

/* Keeps `file`, which is open and lives in the module's arena, as the program. */
bool module_set_program(struct clew_module *module, struct module_file *file);

static inline void module_retain(struct clew_module *module)
{
    module->references++;
}

/* A thread borrows a workspace for as long as it decodes. NULL when there is no memory. */
struct workspace *module_borrow_workspace(struct clew_module *module);
void module_return_workspace(struct clew_module *module, struct workspace *work);

/* A build id in hex, or NULL for an empty one. */
const char *build_id_text(struct span build_id, struct arena *arena);

/* Empty unless the text is pairs of hex digits, in either case. */
struct span build_id_parse(const char *text, struct arena *arena);
