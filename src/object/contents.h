/* A section's contents as its reader wants them, however they are stored. */
#pragma once

#include "base/section.h"
#include "object/object.h"

/*
 * Sets up `contents` for the section called `name`, a constant; it is empty if there is none.
 * Nothing is decompressed until it is read. End with section_release.
 */
void object_load_section(const struct object *object, const char *name, struct section *contents);

/* The checksum that a debug link states for its file. False if the build cannot compute it. */
bool debug_link_checksum(struct span bytes, uint32_t *checksum);

/* For the files of this layer. A source that the build leaves out fails with its reason. */
extern const struct section_source zlib_source;
extern const struct section_source zstd_source;
