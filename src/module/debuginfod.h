/* Debug files from the network, through elfutils' client library and its cache. */
#pragma once

#include "module/search.h"

/* Does nothing unless the module's options ask for it. A failure becomes the module's problem. */
void search_debuginfod(struct search *search, struct span build_id);
