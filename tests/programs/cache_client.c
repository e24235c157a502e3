/* cache_client ADDRESS FILE...: threads symbolize in each file through a small cache. */
#include <clew/cache.h>
#include <clew/symbolize.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), exit(1)))
#define LIMIT ((size_t)2 << 20)

static clew_cache *cache;
static uint64_t address;
static char **paths;
static int path_count;

static bool is_main(const clew_locations *found)
{
    return found->items[0].frame_count && strcmp(found->items[0].frames[0].function, "main") == 0;
}

static clew_locations *look_up(const char *path)
{
    clew_module *module = clew_cache_open(cache, path, NULL, NULL);
    REQUIRE(module);
    clew_locations *found = clew_symbolize(module, &address, 1, 0, NULL);
    clew_module_close(module);
    return found;
}

static void *visit_all(void *unused)
{
    for (int i = 0; i < 3 * path_count; i++) {
        clew_locations *found = look_up(paths[i / 2 % path_count]);
        REQUIRE(is_main(found));
        clew_locations_free(found);
    }
    return unused;
}

int main(int argc, char **argv)
{
    address = strtoull(argv[1], NULL, 16);
    paths = argv + 2;
    path_count = argc - 2;
    cache = clew_cache_new(LIMIT, NULL, NULL);
    clew_locations *first = look_up(paths[0]);
    clew_locations *again = look_up(paths[0]);
    REQUIRE(first->items[0].module == again->items[0].module);
    clew_locations_free(again);
    REQUIRE(clew_module_memory(first->items[0].module) * (size_t)path_count > 4 * LIMIT);

    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, visit_all, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    clew_module *before = clew_cache_open(cache, paths[1], NULL, NULL);
    REQUIRE(clew_cache_memory(cache) <= LIMIT && clew_cache_memory(cache) > LIMIT / 2);

    REQUIRE(rename(paths[2], paths[1]) == 0);
    clew_module *after = clew_cache_open(cache, paths[1], NULL, NULL);
    REQUIRE(after && after != before && !clew_cache_open(cache, paths[2], NULL, NULL));
    clew_module_close(before);
    clew_module_close(after);
    clew_cache_free(cache);
    REQUIRE(is_main(first));
    clew_locations_free(first);
    return 0;
}
