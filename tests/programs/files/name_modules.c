/* Prints the function at ADDRESS in each FILE, asking debuginfod: name_modules ADDRESS FILE... */
#include <clew/clew.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    uint64_t address = strtoull(argv[1], NULL, 16);
    clew_options options = {.debuginfod = true};
    for (int i = 2; i < argc; i++) {
        clew_module *module = clew_module_open(argv[i], &options, NULL);
        clew_locations *found = module ? clew_symbolize(module, &address, 1, 0, NULL) : NULL;
        if (!found)
            return EXIT_FAILURE;
        const clew_location *location = found->items;
        const clew_error *problem = clew_module_problem(module);
        if (location->frame_count)
            puts(location->frames[location->frame_count - 1].function);
        else
            puts(problem ? problem->what : "nothing");
        clew_locations_free(found);
        clew_module_close(module);
    }
    return EXIT_SUCCESS;
}
