/* Records a stack in each library that it is given, closes it, and symbolizes them all at the end.
 */
#include <clew/clew.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "no_malloc.h"

#define DEPTH 3

static clew_recorded_pc recorded[8 * DEPTH];
static size_t count;

static void record(void)
{
    void *pcs[DEPTH];
    heap_is_broken = 1;
    clew_record(pcs, (size_t)clew_backtrace(pcs, DEPTH), recorded + count);
    heap_is_broken = 0;
    count += DEPTH;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        ((int (*)(void (*)(void)))dlsym(library, "entry"))(record);
        dlclose(library);
    }
    puts("recorded");
    fflush(stdout);
    getchar();
    clew_locations *locations =
        clew_symbolize_recorded(recorded, count, CLEW_RETURN_ADDRESSES, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        const clew_location *location = &locations->items[i];
        printf("%s %s\n", recorded[i].image->path,
               location->frame_count ? location->frames[0].function : "?");
    }
    clew_locations_free(locations);
    return recorded[0].image != recorded[DEPTH].image;
}
