/* read_memory EXE SYSROOT ADDRESS... < CORE: prints up to 8 bytes from each address, in hex. */
#include <clew/core.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    clew_core_request request = {.exe = argv[1][0] ? argv[1] : NULL,
                                 .sysroot = argv[2][0] ? argv[2] : NULL};
    clew_target *target = clew_core_open(&request, NULL, NULL);
    if (!target)
        return 1;
    for (int i = 3; i < argc; i++) {
        unsigned char bytes[8];
        size_t size = clew_target_read(target, strtoull(argv[i], NULL, 16), bytes, sizeof bytes);
        for (size_t j = 0; j < size; j++)
            printf("%02x", bytes[j]);
        putchar('\n');
    }
    clew_target_close(target);
    return 0;
}
