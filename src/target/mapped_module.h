/* From a mapping to its module. The path alone is not trusted: the file may have been replaced. */
#pragma once

#include "target/space.h"

/* The module of an executable mapping, and its load bias. The space owns it. NULL if unreadable. */
struct clew_module *space_module_of(struct clew_space *space, const clew_mapping *mapping,
                                    uint64_t *bias);

/* For sources that open their own modules. */

/* False if the mapping shows no segment of the object. */
bool find_mapping_bias(const struct object *object, const clew_mapping *mapping, uint64_t *bias);

enum match {
    MATCH_UNKNOWN,
    MATCH_YES,
    MATCH_NO,
};

/* With what is in memory at the place where the object would have its own. */
enum match compare_build_id(struct space_source *source, const struct object *object,
                            uint64_t bias);

/*
 * Puts the loaded segments back where the file had them. That leaves out the section headers. Empty
 * unless all can be read.
 */
struct span copy_loaded_image(struct space_source *source, struct object headers, uint64_t bias,
                              struct arena *arena);

/* Makes the module's program of bytes from memory, which live in its arena. */
bool module_set_image(struct clew_module *module, struct span image);
