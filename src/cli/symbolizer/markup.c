#include "cli/symbolizer/markup.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/requests.h"
#include "cli/symbolizer/markup_layout.h"
#include "cli/symbolizer/readable_name.h"

struct filter {
    struct module_cache *cache;
    unsigned flags;
    const struct symbolizer_settings *settings;
    struct output *output;
    struct markup_layout layout;
    const struct markup_module *summarized; /* whose line is open for more mappings, or NULL */
    char log_color[sizeof "\033[30m"];      /* that the line had set before an element */
    bool log_has_crlf;                      /* as one from a serial line does */
};

/* For the lines that the filter makes itself. */
static void end_line(struct filter *filter)
{
    output_string(filter->output, filter->log_has_crlf ? "\r\n" : "\n");
}

static void begin_highlight(struct filter *filter)
{
    if (filter->settings->uses_color)
        output_string(filter->output, "\033[0;34m");
}

static void end_highlight(struct filter *filter)
{
    if (filter->settings->uses_color) {
        output_string(filter->output, "\033[0m");
        output_string(filter->output, filter->log_color);
    }
}

static void print_name(struct filter *filter, const char *name, const char *ending)
{
    output_text(filter->output, name ? name : "<invalid>", CLEW_QUOTE_TERMINAL);
    output_string(filter->output, ending);
}

static void print_demangled(struct filter *filter, const char *name)
{
    char *readable = readable_name(name);
    print_name(filter, readable ? readable : name, "");
    free(readable);
}

/* Other brackets keep a second filter from reading it again. */
static void print_unresolved(struct filter *filter, const struct element *element)
{
    output_string(filter->output, "[[[");
    output_bytes(filter->output, element->start + 3, (size_t)(element->end - element->start) - 6);
    output_string(filter->output, "]]]");
}

/* The log's own text passes as it is, less its colors if they are not wanted. */
static void print_log(struct filter *filter, const char *text, const char *end)
{
    for (size_t size; text < end; text += size) {
        size = color_code_size(text);
        if (size && text[2] != '1')
            snprintf(filter->log_color, sizeof filter->log_color, "%.*s", (int)size, text);
        bool is_shown = !size || filter->settings->uses_color;
        size = size ? size : 1;
        if (is_shown)
            output_bytes(filter->output, text, size);
    }
}

/* One address of the log, looked up. */
struct sighting {
    uint64_t address;
    const struct markup_mapping *mapping;
    clew_locations *locations; /* NULL if the element stays unresolved */
};

static struct sighting look_up(struct filter *filter, const struct element *element,
                               uint64_t address)
{
    struct sighting sighting = {address, layout_find(&filter->layout, address), NULL};
    if (!sighting.mapping) {
        element_reject(element, "no mmap covers the address");
        return sighting;
    }
    struct cached_module *cached =
        cache_find(filter->cache, sighting.mapping->module->build_id, true);
    address += sighting.mapping->module_address - sighting.mapping->address;
    clew_error error = cached->error;
    if (cached->module)
        sighting.locations = clew_symbolize(cached->module, &address, 1, filter->flags, &error);
    if (!sighting.locations && !cached->was_reported) {
        complain_of(&error);
        cached->was_reported = true;
    }
    return sighting;
}

/* Reads an address and its kind, `ra` or `pc`, and moves a return address back into its call. */
static bool read_code_address(const struct element *element, size_t field, const char *usual_kind,
                              uint64_t *address)
{
    if (!element_address(element, field, address))
        return false;
    const char *kind = element->field_count > field + 1 ? element->fields[field + 1] : usual_kind;
    *address -= strcmp(kind, "ra") == 0;
    return strcmp(kind, "ra") == 0 || strcmp(kind, "pc") == 0 ||
           element_reject(element, "expected ra or pc");
}

static bool print_pc(struct filter *filter, const clew_location *location)
{
    if (location->frame_count == 0)
        return false;
    print_name(filter, location->frames[location->frame_count - 1].function, "[");
    print_name(filter, location->frames[0].file, ":");
    output_decimal(filter->output, location->frames[0].line);
    output_string(filter->output, "]");
    return true;
}

static bool print_backtrace(struct filter *filter, const struct sighting *sighting, uint64_t number)
{
    const clew_location *location = sighting->locations->items;
    for (uint32_t i = 0; i == 0 || i < location->frame_count; i++) {
        const clew_source_frame *frame = location->frame_count ? &location->frames[i] : NULL;
        bool is_inlined = frame && frame->inlined;
        char label[24];
        char depth[16] = "";
        char text[80];
        snprintf(label, sizeof label, "#%" PRIu64, number);
        if (is_inlined)
            snprintf(depth, sizeof depth, ".%" PRIu32, i + 1);
        snprintf(text, sizeof text, "%6s%-3s 0x%016" PRIx64 " ", label, depth, sighting->address);
        output_string(filter->output, text);
        if (frame) {
            print_name(filter, frame->function, " ");
            snprintf(text, sizeof text, ":%" PRIu32 ":%" PRIu32 " ", frame->line, frame->column);
            print_name(filter, frame->file, text);
        }
        output_string(filter->output, "(");
        print_name(filter, sighting->mapping->module->name, "+");
        output_hex(filter->output, location->address, 1);
        output_string(filter->output, ")");
        if (is_inlined)
            end_line(filter);
    }
    return true;
}

static bool print_data(struct filter *filter, clew_locations *locations)
{
    const clew_global *global = clew_location_global(locations, 0);
    if (!global || !global->symbol.name)
        return false;
    print_demangled(filter, global->symbol.name);
    return true;
}

static void print_address(struct filter *filter, const struct element *element)
{
    uint64_t address;
    uint64_t number = 0;
    bool is_backtrace = element_is(element, "bt");
    bool is_pc = element_is(element, "pc");
    bool is_valid = is_backtrace ? element_number(element, 0, &number) &&
                                       read_code_address(element, 1, "ra", &address)
                    : is_pc ? read_code_address(element, 0, "pc", &address)
                            : element_address(element, 0, &address);
    if (!is_valid)
        return;
    struct sighting sighting = look_up(filter, element, address);
    bool is_printed =
        sighting.locations && (is_backtrace ? print_backtrace(filter, &sighting, number)
                               : is_pc      ? print_pc(filter, sighting.locations->items)
                                            : print_data(filter, sighting.locations));
    if (!is_printed)
        print_unresolved(filter, element);
    clew_locations_free(sighting.locations);
}

static void print_element(struct filter *filter, const struct element *element)
{
    bool is_symbol = element_is(element, "symbol");
    if (element->tag[strspn(element->tag, "abcdefghijklmnopqrstuvwxyz")]) {
        element_reject(element, "tags must be all lowercase characters");
    } else if (is_symbol || element_is(element, "pc") || element_is(element, "bt") ||
               element_is(element, "data")) {
        begin_highlight(filter);
        if (!is_symbol)
            print_address(filter, element);
        else if (element_has_fields(element, 1))
            print_demangled(filter, element->fields[0]);
        end_highlight(filter);
    } else {
        print_log(filter, element->start, element->end);
    }
}

/* Prints the line up to `end`, which is not inside an element. */
static void print_line(struct filter *filter, const char *text, const char *end)
{
    for (struct element element; element_find(text, end, &element); free(element.tag)) {
        print_log(filter, text, element.start);
        print_element(filter, &element);
        text = element.end;
    }
    print_log(filter, text, end);
}

static void end_summary(struct filter *filter)
{
    if (!filter->summarized)
        return;
    const char *separator = " [";
    for (struct markup_mapping *next = filter->layout.mappings; next; next = next->next) {
        if (next->module != filter->summarized || next->was_shown)
            continue;
        char text[80];
        snprintf(text, sizeof text, "%s0x%" PRIx64 "-0x%" PRIx64 "](%s)", separator, next->address,
                 next->address + next->size - 1, next->mode);
        output_string(filter->output, text);
        next->was_shown = true;
        separator = ",[";
    }
    output_string(filter->output, "]]]");
    end_highlight(filter);
    end_line(filter);
    filter->summarized = NULL;
}

/* A module and the mappings that follow it are summed up on one line. False for other elements. */
static bool take_layout(struct filter *filter, const char *line, const struct element *element)
{
    bool is_module = element_is(element, "module");
    bool is_reset = element_is(element, "reset");
    if (!is_module && !is_reset && !element_is(element, "mmap"))
        return false;
    const struct markup_module *module = is_reset    ? NULL
                                         : is_module ? layout_add_module(&filter->layout, element)
                                                     : layout_add_mapping(&filter->layout, element);
    if (is_reset ? !filter->layout.modules : !module || module == filter->summarized)
        return true;
    end_summary(filter);
    print_line(filter, line, element->start);
    begin_highlight(filter);
    if (is_reset) {
        print_unresolved(filter, element);
        end_highlight(filter);
        end_line(filter);
        layout_clear(&filter->layout);
        return true;
    }
    output_string(filter->output, "[[[ELF module #");
    output_hex(filter->output, module->id, 1);
    output_string(filter->output, " \"");
    print_name(filter, module->name, is_module ? "\"; BuildID=" : "\"; adds");
    output_string(filter->output, is_module ? module->build_id : "");
    filter->summarized = module;
    return true;
}

static void filter_line(struct filter *filter, const char *line)
{
    filter->log_color[0] = '\0';
    bool is_layout = false;
    const char *rest = line;
    const char *end = line + strlen(line);
    filter->log_has_crlf = end > line && end[-1] == '\r';
    for (struct element element; !is_layout && element_find(rest, end, &element);
         free(element.tag)) {
        is_layout = take_layout(filter, line, &element);
        rest = element.end;
    }
    if (is_layout)
        return;
    end_summary(filter);
    print_line(filter, line, end);
    output_string(filter->output, "\n");
}

static bool filter_lines(void *context, char **lines, size_t count)
{
    struct filter *filter = context;
    for (size_t i = 0; i < count; i++)
        filter_line(filter, lines[i]);
    output_flush(filter->output);
    cache_end_batch(filter->cache);
    return true;
}

bool filter_markup(struct module_cache *cache, unsigned flags,
                   const struct symbolizer_settings *settings, struct output *output)
{
    struct filter filter = {.cache = cache, .flags = flags, .settings = settings, .output = output};
    bool is_filtered = serve_requests(NULL, 0, filter_lines, &filter);
    end_summary(&filter);
    layout_clear(&filter.layout);
    return is_filtered;
}
