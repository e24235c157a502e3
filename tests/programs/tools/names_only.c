/* names_only FILE ADDRESS...: for each address, a line with the name and line of each frame. */
#include <clew/symbolize.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    clew_module *module = clew_module_open(argv[1], NULL, NULL);
    for (int i = 2; module && i < argc; i++) {
        uint64_t address = strtoull(argv[i], NULL, 10);
        clew_locations *found = clew_symbolize(module, &address, 1, CLEW_NAMES_ONLY, NULL);
        for (size_t k = 0; k < found->items->frame_count; k++)
            printf("%s:%u ", found->items->frames[k].function, found->items->frames[k].line);
        puts(clew_module_problem(module) ? "damaged" : "");
        clew_locations_free(found);
    }
    clew_module_close(module);
    return 0;
}
