/* ELF, Mach-O, PE and archives: headers, symbols, stubs, relocations and compressed sections. */
#include "harness/harness.h"

#define MOST_MEMBERS 8

void fuzz(struct span input)
{
    (void)input;
    uint64_t position = 0;
    for (int i = 0; i < MOST_MEMBERS; i++) {
        clew_error error;
        clew_module *module = clew_module_open_next(INPUT_PATH, &position, NULL, &error);
        if (!module && error.status == CLEW_OK)
            break;
        if (!module && error.status == CLEW_ERROR_NO_MEMORY)
            break;
        if (!module) {
            touch_error(&error);
            continue;
        }
        symbolize_probes(module);
        unwind_probes(module);
        clew_module_close(module);
    }
}
