/* Prints the address and size of each section: section_addresses FILE NAME... */
#include <clew/clew.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    clew_module *module = clew_module_open(argv[1], NULL, NULL);
    bool found = module != NULL;
    for (int i = 2; found && i < argc; i++) {
        uint64_t address;
        uint64_t size;
        found = clew_module_section_address(module, argv[i], &address, &size);
        if (found)
            printf("%" PRIu64 " %" PRIu64 "\n", address, size);
    }
    clew_module_close(module);
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}
