/*
 * one_by_one FILE [cached]: a call for each address. With "cached" it also asks a cache for the
 * file each time, as a service does that must notice when files change.
 */
#define _GNU_SOURCE
#include <clew/clew.h>
#include <stdio.h>
#include <stdlib.h>

/* printf would take a fifth of the time. */
static void put(const char *text, char ending)
{
    fputs_unlocked(text ? text : "??", stdout);
    putchar_unlocked(ending);
}

static void put_line_number(uint32_t number)
{
    char digits[16] = {0};
    char *first = &digits[sizeof digits - 1];
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    put(first, '\n');
}

static bool print_frames(clew_module *module, const char *line)
{
    uint64_t address = strtoull(line, NULL, 16);
    clew_locations *found = clew_symbolize(module, &address, 1, 0, NULL);
    if (!found)
        return false;
    fputs_unlocked(line, stdout);
    for (uint32_t i = 0; i < found->items->frame_count; i++) {
        put(found->items->frames[i].function, '\n');
        put(found->items->frames[i].file, ':');
        put_line_number(found->items->frames[i].line);
    }
    clew_locations_free(found);
    return true;
}

int main(int argc, char **argv)
{
    static char output[1 << 16];
    setvbuf(stdout, output, _IOFBF, sizeof output);
    clew_cache *cache = argc == 3 ? clew_cache_new(SIZE_MAX, NULL, NULL) : NULL;
    clew_module *held = argc == 2 ? clew_module_open(argv[1], NULL, NULL) : NULL;
    bool is_done = cache || held;
    for (char line[64]; is_done && fgets_unlocked(line, sizeof line, stdin);) {
        clew_module *opened = cache ? clew_cache_open(cache, argv[1], NULL, NULL) : NULL;
        is_done = (held || opened) && print_frames(held ? held : opened, line);
        clew_module_close(opened);
    }
    return !is_done;
}
