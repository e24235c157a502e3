/* A service's way: the cache is asked for the file, and then for one address, each time. */
#include <clew/clew.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool print_frames(clew_module *module, uint64_t address)
{
    clew_locations *found = clew_symbolize(module, &address, 1, 0, NULL);
    if (!found)
        return false;
    printf("0x%" PRIx64 "\n", address);
    for (uint32_t i = 0; i < found->items->frame_count; i++) {
        const clew_source_frame *frame = &found->items->frames[i];
        printf("%s\n%s:%" PRIu32 "\n", frame->function ? frame->function : "??",
               frame->file ? frame->file : "??", frame->line);
    }
    clew_locations_free(found);
    return true;
}

int main(int argc, char **argv)
{
    clew_cache *cache = argc == 2 ? clew_cache_new(SIZE_MAX, NULL, NULL) : NULL;
    bool is_done = cache != NULL;
    for (char line[64]; is_done && fgets(line, sizeof line, stdin);) {
        clew_module *module = clew_cache_open(cache, argv[1], NULL, NULL);
        is_done = module && print_frames(module, strtoull(line, NULL, 16));
        clew_module_close(module);
    }
    clew_cache_free(cache);
    return !is_done;
}
