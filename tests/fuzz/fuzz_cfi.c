/* .eh_frame, its header and .debug_frame, as they are listed and as they are applied. */
#include "harness/harness.h"

static bool write_row(void *module, const clew_cfi_row *row)
{
    clew_cfi_write_rule(module, &row->cfa, discard_text, NULL);
    for (size_t i = 0; i < row->rule_count; i++) {
        clew_write_register(module, row->rules[i].column, discard_text, NULL);
        clew_cfi_write_rule(module, &row->rules[i], discard_text, NULL);
    }
    return true;
}

void fuzz(struct span input)
{
    (void)input;
    clew_module *module = clew_module_open(INPUT_PATH, NULL, NULL);
    if (!module)
        return;
    clew_module_cfi(module, write_row, module);
    clew_module_cfi_at(module, choose_probes(module).addresses[1], write_row, module);
    unwind_probes(module);
    touch_error(clew_module_problem(module));
    clew_module_close(module);
}
