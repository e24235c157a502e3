#include "cli/resolve/modules.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/grow_array.h"
#include "cli/output.h"

struct known_module {
    size_t name_count;
    clew_module *module; /* NULL if it was not found */
    bool was_explained;
    uint64_t *addresses;
    size_t count;
    clew_locations *locations;
};

static char *copy_of(const char *text)
{
    return text ? memcpy(resize_array(NULL, strlen(text) + 1, 1), text, strlen(text) + 1) : NULL;
}

static struct known_module *open_module(const clew_image *image, const clew_options *options)
{
    clew_error error;
    struct known_module *known = resize_array(NULL, 1, sizeof *known);
    *known = (struct known_module){
        .module = clew_image_open(image, options, &error),
        .was_explained = image->path[0] == '[', /* the kernel's, of which there is no file */
    };
    if (!known->module && !known->was_explained)
        complain_of(&error);
    return known;
}

static bool is_same_build_id(const char *a, const char *b)
{
    return a && b ? strcasecmp(a, b) == 0 : a == b;
}

const struct named_module *modules_find(struct modules *modules, const clew_image *image)
{
    struct known_module *known = NULL;
    for (const struct named_module *named = modules->first; named; named = named->next) {
        if (!is_same_build_id(named->image.build_id, image->build_id))
            continue;
        if (strcmp(named->image.path, image->path) == 0)
            return named;
        known = image->build_id ? named->known : NULL;
    }
    struct named_module *named = resize_array(NULL, 1, sizeof *named);
    named->image = (clew_image){copy_of(image->path), copy_of(image->build_id), 0};
    named->known = known ? known : open_module(image, modules->options);
    named->known->name_count++;
    named->next = modules->first;
    return modules->first = named;
}

bool module_ask(struct known_module *known, uint64_t address, size_t *index)
{
    if (!known->module)
        return false;
    known->addresses = grow_array(known->addresses, known->count, sizeof address);
    *index = known->count++;
    known->addresses[*index] = address;
    return true;
}

void modules_look_up(struct modules *modules)
{
    for (const struct named_module *named = modules->first; named; named = named->next) {
        struct known_module *known = named->known;
        if (!known->count)
            continue;
        clew_error error;
        known->locations = clew_symbolize(known->module, known->addresses, known->count,
                                          CLEW_DEMANGLE | CLEW_USE_THREADS, &error);
        known->count = 0;
        if (!known->locations)
            complain_of(&error);
    }
}

static void explain(struct known_module *known, clew_missing missing)
{
    if (known->was_explained || !missing || missing == CLEW_MISSING_COVERAGE)
        return;
    known->was_explained = true;
    const clew_error *problem = clew_module_problem(known->module);
    complain_of(problem ? problem
                        : &(clew_error){.status = CLEW_ERROR_SYSTEM,
                                        .what = clew_missing_describe(missing),
                                        .path = clew_module_path(known->module)});
}

const clew_location *module_answer(struct known_module *known, size_t index)
{
    if (!known->locations)
        return NULL;
    prefetch_locations(known->locations, index);
    explain(known, known->locations->items[index].missing);
    return &known->locations->items[index];
}

void modules_forget_answers(struct modules *modules)
{
    for (const struct named_module *named = modules->first; named; named = named->next) {
        clew_locations_free(named->known->locations);
        named->known->locations = NULL;
    }
}

void modules_free(struct modules *modules)
{
    for (struct named_module *named = modules->first, *next; named; named = next) {
        next = named->next;
        if (--named->known->name_count == 0) {
            clew_module_close(named->known->module);
            free(named->known->addresses);
            free(named->known);
        }
        free((char *)named->image.path);
        free((char *)named->image.build_id);
        free(named);
    }
}
