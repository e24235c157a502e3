/* llvm-symbolizer's --filter-markup: logs with {{{elements}}} that stand for names and addresses.
 */
#pragma once

#include "cli/output.h"
#include "cli/symbolizer/command.h"
#include "cli/symbolizer/module_cache.h"

/* Copies stdin to `output`, with each element made readable. False if reading failed. */
bool filter_markup(struct module_cache *cache, unsigned flags,
                   const struct symbolizer_settings *settings, struct output *output);
