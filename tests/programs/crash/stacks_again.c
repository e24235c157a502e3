/* stacks_again FIRST SECOND: names its stack again and again, as two plugins take turns. */
#include <clew/clew.h>
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#define ROUNDS 24

static clew_space *space;
static unsigned flags;

static void name_stack(void)
{
    void *pcs[4];
    uint64_t addresses[4];
    int count = clew_backtrace(pcs, 4);
    for (int i = 0; i < count; i++)
        addresses[i] = (uintptr_t)pcs[i];
    clew_locations *found =
        clew_space_symbolize(space, addresses, (size_t)count, CLEW_RETURN_ADDRESSES | flags, NULL);
    for (size_t i = 0; i < found->count; i++)
        printf("%s:%u ", found->items[i].frames->function, found->items[i].frames->line);
    printf("\n");
    clew_locations_free(found);
    clew_print_stack(STDERR_FILENO);
}

int main(int argc, char **argv)
{
    space = clew_space_self(NULL, NULL);
    for (int i = 0; argc == 3 && i < ROUNDS; i++) {
        void *plugin = dlopen(argv[1 + i % 2], RTLD_NOW);
        int (*entry)(void (*)(void));
        *(void **)&entry = dlsym(plugin, "entry");
        flags = i % 4 < 2 ? 0 : CLEW_NAMES_ONLY;
        entry(name_stack);
        dlclose(plugin);
    }
    clew_space_free(space);
}
