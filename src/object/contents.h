/* A section's contents as its reader wants them, however they are stored. */
#pragma once

#include "base/section.h"
#include "object/object.h"

/*
 * Sets up `contents` for the section called `name`, a constant; it is empty if there is none.
 * Nothing is decompressed or relocated until it is read, so `object` must stay where it is. End
 * with section_release.
 */
void object_load_section(const struct object *object, const char *name, struct section *contents);

/* All of it at once, in `arena` unless the file holds it as it is. Returns NULL, or why it cannot.
 */
const char *object_read_section(const struct object *object, const char *name, struct arena *arena,
                                struct span *bytes);

/* The checksum that a debug link states for its file. False if the build cannot compute it. */
bool debug_link_checksum(struct span bytes, uint32_t *checksum);

/* The rest is for the files of this layer. */

/* The most that deflate can expand. zstd and xz can do more, but never with debug info. */
#define MOST_EXPANSION 1032

/* Sets up the contents of one stored section, as they are before linking. */
void object_unpack_section(const struct object *object, const struct object_section *stored,
                           const char *name, struct section *contents);

#define NO_MEMORY_TO_UNPACK "no memory to decompress it"

/* A source that the build leaves out fails with its reason. */
extern const struct section_source zlib_source;
extern const struct section_source zstd_source;
