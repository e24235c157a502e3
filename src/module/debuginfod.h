/* Debug files from the network, through elfutils' client library and its cache. */
#pragma once

#include "module/search.h"

/* Does nothing unless the module's options ask for it. A failure becomes the module's problem. */
void search_debuginfod(struct search *search, struct span build_id);

/* The same for the program itself, whose code and unwind tables a core lacks. */
void search_debuginfod_program(struct search *search, struct span build_id);
