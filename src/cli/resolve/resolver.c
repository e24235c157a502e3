#include "cli/resolve/resolver.h"

#include <stdlib.h>

#include "cli/grow_array.h"

struct known_module {
    clew_module *module; /* NULL if it was not found */
    bool was_explained;
    uint64_t *addresses; /* that were gathered; sorted once they are looked up */
    size_t count;
    clew_locations *locations;
    struct known_module *next;
    char key[]; /* the build id, or for want of one the path */
};

static struct known_module *find_module(struct resolver *resolver, const clew_image *image)
{
    const char *key = image->build_id ? image->build_id : image->path;
    struct known_module *known = resolver->modules;
    while (known && strcmp(known->key, key) != 0)
        known = known->next;
    if (known)
        return known;
    clew_error error;
    known = resize_array(NULL, 1, sizeof *known + strlen(key) + 1);
    *known = (struct known_module){.module = clew_image_open(image, resolver->options, &error)};
    known->was_explained = image->path[0] == '['; /* the kernel's, of which there is no file */
    known->next = resolver->modules;
    memcpy(known->key, key, strlen(key) + 1);
    resolver->modules = known;
    if (!known->module && !known->was_explained)
        complain_of(&error);
    return known;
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

void resolver_copy_until(struct resolver *resolver, const char *end)
{
    if (end > resolver->copied) {
        output_bytes(&resolver->output, resolver->copied, (size_t)(end - resolver->copied));
        resolver->copied = end;
    }
}

static void cut_out(struct resolver *resolver, struct piece place)
{
    resolver_copy_until(resolver, place.start);
    resolver->copied = place.end;
}

/* Gives the writer's lines the margins of the line that they replace. */
struct splice {
    struct output *output;
    const struct raw_frame *raw;
    bool is_in_line;
    bool owes_break;
};

static void break_line(struct splice *splice)
{
    const struct raw_frame *raw = splice->raw;
    output_bytes(splice->output, raw->line_end.start, size_of(raw->line_end));
    if (!(raw->style & CLEW_REPORT_JSON) && !size_of(ending_of(raw->line_end)))
        output_string(splice->output, "\n");
    output_bytes(splice->output, raw->line_start.start, size_of(raw->line_start));
}

static bool splice_in(void *context, const char *bytes, size_t size)
{
    struct splice *splice = context;
    for (const char *end = bytes + size; bytes < end; bytes++) {
        if (*bytes == '\n') {
            splice->is_in_line = false;
            splice->owes_break = true;
        } else if (splice->is_in_line || *bytes != ' ') {
            if (splice->owes_break)
                break_line(splice);
            splice->is_in_line = true;
            splice->owes_break = false;
            const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
            size_t run = (size_t)((newline ? newline : end) - bytes);
            output_bytes(splice->output, bytes, run);
            bytes += run - 1;
        }
    }
    return true;
}

static void replace(struct resolver *resolver, const struct raw_frame *raw,
                    const clew_location *location)
{
    for (size_t i = 0; resolver->inlined_pc == raw->frame.pc && i < resolver->inlined_count; i++)
        cut_out(resolver, resolver->inlined[i]);
    cut_out(resolver, raw->place);
    clew_stack_frame frame = raw->frame;
    frame.location = location;
    frame.module_path = raw->image.path;
    frame.build_id = raw->image.build_id;
    struct splice splice = {.output = &resolver->output, .raw = raw};
    clew_report_frame(&frame, raw->number, raw->style, splice_in, &splice);
}

static int compare_addresses(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void gather(struct known_module *known, uint64_t address)
{
    known->addresses = grow_array(known->addresses, known->count, sizeof address);
    known->addresses[known->count++] = address;
}

void resolver_look_up(struct resolver *resolver)
{
    for (struct known_module *known = resolver->modules; known; known = known->next) {
        if (!known->count)
            continue;
        qsort(known->addresses, known->count, sizeof *known->addresses, compare_addresses);
        clew_error error;
        known->locations = clew_symbolize(known->module, known->addresses, known->count,
                                          CLEW_DEMANGLE | CLEW_USE_THREADS, &error);
        if (!known->locations)
            complain_of(&error);
    }
}

void resolver_forget(struct resolver *resolver)
{
    for (struct known_module *known = resolver->modules; known; known = known->next) {
        clew_locations_free(known->locations);
        known->locations = NULL;
        known->count = 0;
    }
}

static void fill_in(struct resolver *resolver, const struct raw_frame *raw)
{
    struct known_module *known = find_module(resolver, &raw->image);
    if (known->module && resolver->is_gathering)
        gather(known, raw->address);
    const uint64_t *found = known->locations
                                ? bsearch(&raw->address, known->addresses, known->count,
                                          sizeof *found, compare_addresses)
                                : NULL;
    if (!found)
        return;
    const clew_location *location = &known->locations->items[found - known->addresses];
    explain(known, location->missing);
    if (location->frame_count &&
        (!location->missing || location->frames[0].line || !raw->has_function))
        replace(resolver, raw, location);
}

void resolver_pass_inlined(struct resolver *resolver, uint64_t pc, struct piece place)
{
    if (pc != resolver->inlined_pc)
        resolver->inlined_count = 0;
    resolver->inlined_pc = pc;
    resolver->inlined = resize_array(resolver->inlined, resolver->inlined_count + 1, sizeof place);
    resolver->inlined[resolver->inlined_count++] = place;
}

void resolver_pass_physical(struct resolver *resolver, const struct raw_frame *raw)
{
    if (raw && (!resolver->pc_with_values || raw->frame.pc != resolver->pc_with_values))
        fill_in(resolver, raw);
    resolver->pc_with_values = 0;
    resolver->inlined_count = 0;
}

void resolver_free(struct resolver *resolver)
{
    for (struct known_module *known = resolver->modules, *next; known; known = next) {
        next = known->next;
        clew_module_close(known->module);
        free(known->addresses);
        free(known);
    }
    free(resolver->inlined);
}
