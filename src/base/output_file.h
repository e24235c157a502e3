/* Writing a file so that its name holds either all of the new contents or what it held before. */
#pragma once

#include <clew/error.h>

#include "base/arena.h"
#include "base/writer.h"

/*
 * Has `produce` write to a temporary file in the same folder, and renames that to `path`. Where
 * the file system allows, it has no name until it is whole. A symbolic link is followed, and a pipe
 * or a device is written to directly.
 */
bool file_replace(const char *path, void (*produce)(void *context, struct writer *writer),
                  void *context, struct arena *scratch, clew_error *error);
