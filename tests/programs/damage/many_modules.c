/* many_modules FILE...: prints what the process holds, before and after a thousand modules. */
#include <dirent.h>
#include <malloc.h>

#include "every_query.h"

#define AT_ONCE 100

static void print_holdings(void)
{
    size_t descriptors = 0;
    DIR *folder = opendir("/proc/self/fd");
    FILE *sizes = fopen("/proc/self/statm", "r");
    char pages[64] = "";
    REQUIRE(folder && sizes && fgets(pages, sizeof pages, sizes));
    while (readdir(folder))
        descriptors++;
    closedir(folder);
    fclose(sizes);
    printf("%zu %lu %zu\n", descriptors, strtoul(pages, NULL, 10), mallinfo2().uordblks);
}

static void open_and_close(char **paths, int path_count)
{
    struct handles all[AT_ONCE];
    for (int i = 0; i < AT_ONCE; i++) {
        all[i] = open_handles(paths[i % path_count], &(clew_options){.copy_files = i % 7 == 0});
        ask(all[i].module, all[i].dwarf, i / path_count % QUESTION_COUNT);
        REQUIRE(!clew_module_open("/proc/self/cmdline", NULL, NULL));
    }
    for (int i = 0; i < AT_ONCE; i++)
        close_handles(all[i]);
}

int main(int argc, char **argv)
{
    /* The C library keeps a buffer for stdout, and the stacks of threads that have ended. */
    open_and_close(argv + 1, argc - 1);
    print_holdings();
    print_holdings();
    for (int i = 0; i < 1000 / AT_ONCE; i++)
        open_and_close(argv + 1, argc - 1);
    print_holdings();
    return 0;
}
