/* Uses the library as a service would: symbolize_client MODE FILE ADDRESS... */
#include <clew/clew.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THREAD_COUNT 8
#define MOST_ADDRESSES 4096
#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

static const char *path;
static uint64_t addresses[MOST_ADDRESSES];
static size_t count;

static _Noreturn void fail(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s\n", line, condition);
    exit(EXIT_FAILURE);
}

static const char *text(const char *string)
{
    return string ? string : "??";
}

static clew_module *open_module(void)
{
    clew_module *module = clew_module_open(path, NULL, NULL);
    CHECK(module);
    return module;
}

/* The module is closed first: the locations keep it alive. */
static void print_and_free(clew_module *module, clew_locations *locations)
{
    CHECK(locations);
    clew_module_close(module);
    for (size_t i = 0; i < locations->count; i++) {
        const clew_location *location = &locations->items[i];
        clew_source_frame frame =
            location->frame_count ? location->frames[0] : (clew_source_frame){0};
        printf("%s\t%s:%u\t%s\n", text(frame.function), text(frame.file), frame.line,
               clew_missing_describe(location->missing));
    }
    clew_locations_free(locations);
}

/* Everything that the library says of the addresses, for the caller to free. */
static char *describe(clew_module *module, unsigned flags)
{
    char *description;
    size_t size;
    FILE *stream = open_memstream(&description, &size);
    clew_locations *locations = clew_symbolize(module, addresses, count, flags, NULL);
    CHECK(stream && locations);
    for (size_t i = 0; i < count; i++) {
        const clew_location *location = &locations->items[i];
        size_t variable_count;
        const clew_function *functions = clew_location_functions(locations, i);
        const clew_global *global = clew_location_global(locations, i);
        CHECK(functions && global && clew_location_variables(locations, i, &variable_count));
        fprintf(stream, "%s %zu\n", text(global->declaration.name), variable_count);
        for (size_t j = 0; j < location->frame_count; j++) {
            const clew_source_frame *frame = &location->frames[j];
            fprintf(stream, "%s %s:%u %u\n", text(frame->function), text(frame->file), frame->line,
                    functions[j].declaration.line);
        }
    }
    clew_locations_free(locations);
    fclose(stream);
    return description;
}

static pthread_barrier_t barrier;

static void *describe_with_others(void *module)
{
    bool is_chosen = pthread_barrier_wait(&barrier) != 0;
    return describe(module, CLEW_DEMANGLE | (is_chosen ? CLEW_USE_THREADS : 0));
}

/* Each round starts from a module in which nothing is decoded, so that the threads race to it. */
static void share_between_threads(void)
{
    clew_module *module = open_module();
    char *expected = describe(module, CLEW_DEMANGLE);
    clew_module_close(module);
    pthread_barrier_init(&barrier, NULL, THREAD_COUNT);
    for (int round = 0; round < 10; round++) {
        module = open_module();
        pthread_t threads[THREAD_COUNT];
        for (int i = 0; i < THREAD_COUNT; i++)
            CHECK(pthread_create(&threads[i], NULL, describe_with_others, module) == 0);
        for (int i = 0; i < THREAD_COUNT; i++) {
            void *description;
            CHECK(pthread_join(threads[i], &description) == 0);
            CHECK(strcmp(description, expected) == 0);
            free(description);
        }
        clew_module_close(module);
    }
    fputs(expected, stdout);
    free(expected);
}

static unsigned long mapped_pages(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(line, NULL, 10);
}

static int lowest_free_descriptor(void)
{
    FILE *file = fopen("/dev/null", "r");
    CHECK(file);
    int descriptor = fileno(file);
    fclose(file);
    return descriptor;
}

/* Prints how many pages 50 more rounds leave mapped. */
static void open_and_close(void)
{
    unsigned long pages = 0;
    int descriptor = lowest_free_descriptor();
    for (int round = -3; round < 50; round++) {
        pages = round == 0 ? mapped_pages() : pages;
        clew_module *module = open_module();
        free(describe(module, CLEW_DEMANGLE));
        clew_locations *outliving = clew_symbolize_folded(module, addresses[0], 0, NULL);
        clew_module_close(module);
        clew_locations_free(outliving);
    }
    CHECK(lowest_free_descriptor() == descriptor);
    printf("%ld\n", (long)(mapped_pages() - pages));
}

int main(int argc, char **argv)
{
    CHECK(argc > 3 && argc - 3 <= MOST_ADDRESSES);
    path = argv[2];
    for (int i = 3; i < argc; i++)
        addresses[count++] = strtoull(argv[i], NULL, 0);
    if (strcmp(argv[1], "threads") == 0) {
        share_between_threads();
    } else if (strcmp(argv[1], "memory") == 0) {
        open_and_close();
    } else {
        clew_module *module = open_module();
        print_and_free(module, strcmp(argv[1], "folded") == 0
                                   ? clew_symbolize_folded(module, addresses[0], 0, NULL)
                                   : clew_symbolize(module, addresses, count, 0, NULL));
    }
    return 0;
}
