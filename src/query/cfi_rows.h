/* Every row of the unwind tables. */
#pragma once

#include "query/query.h"

/* As clew_module_cfi. `on_flaw`, unless NULL, gets each entry that is damaged. */
void visit_all_cfi(clew_module *module, clew_cfi_visitor *visit, clew_flaw_visitor *on_flaw,
                   void *context);
