/*
 * A file can name any path, and what root is shown often goes back to the file's owner. So root is
 * shown only what that owner could have read, as far as owners and mode bits tell.
 */
#pragma once

#include "module/module.h"

/* Whether `named`, a file whose path `author` gave, may be shown. */
bool may_disclose(const struct module_file *author, const struct module_file *named,
                  struct arena *scratch);

/* Stores the error for a file that may not, and returns false. */
bool refuse_to_disclose(clew_error *error);
