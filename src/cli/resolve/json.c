/* Frames in JSON. Each is parsed by itself, so the rest of the input need not be JSON at all. */
#include "cli/resolve/resolver.h"

#ifdef CLEW_WITH_JANSSON

#include <jansson.h>
#include <stdlib.h>

/* Names hold braces, as in {lambda()#1}; these bound the search for the one that opens a frame. */
#define MOST_BRACES 64
#define LONGEST_FRAME (4 << 20)

/* The object that has the key at `key`, or NULL. */
static json_t *parse_around(const char *key, struct piece input, struct piece *place)
{
    const char *brace = key;
    for (int i = 0; i < MOST_BRACES; i++) {
        size_t before = (size_t)(brace - input.start);
        size_t reach = before < LONGEST_FRAME ? before : LONGEST_FRAME;
        if (!(brace = memrchr(brace - reach, '{', reach)))
            break;
        json_error_t outcome;
        size_t rest = (size_t)(input.end - brace);
        json_t *object = json_loadb(brace, rest < LONGEST_FRAME ? rest : LONGEST_FRAME,
                                    JSON_DISABLE_EOF_CHECK, &outcome);
        if (object && brace + outcome.position > key) {
            *place = (struct piece){brace, brace + outcome.position};
            return object;
        }
        json_decref(object);
    }
    return NULL;
}

static const char *string_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool read_address(const json_t *object, const char *key, uint64_t *address)
{
    const char *text = string_in(object, key);
    char *end = NULL;
    *address = text ? strtoull(text, &end, 16) : 0;
    return text && end > text && !*end;
}

static bool read_found_by(const json_t *object, clew_found_by *found_by)
{
    const char *name = string_in(object, "found_by");
    for (*found_by = 0; name && *found_by <= CLEW_FOUND_BY_SCAN; ++*found_by) {
        if (strcmp(name, clew_found_by_name(*found_by)) == 0)
            return true;
    }
    return false;
}

static bool has_values(const json_t *object)
{
    return json_array_size(json_object_get(object, "args")) ||
           json_array_size(json_object_get(object, "locals"));
}

/* False for a frame that lacks nothing, or that is not as reports have them. */
static bool read_frame(const json_t *object, struct raw_frame *raw)
{
    clew_stack_frame *frame = &raw->frame;
    raw->image = (clew_image){string_in(object, "module"), string_in(object, "build_id"), 0};
    raw->has_function = string_in(object, "function") != NULL;
    if ((string_in(object, "file") && !string_in(object, "missing")) || !raw->image.path ||
        !read_address(object, "module_address", &frame->module_address) ||
        !read_found_by(object, &frame->found_by))
        return false;
    frame->is_signal_trampoline = json_is_true(json_object_get(object, "signal_trampoline"));
    frame->module_is_unchecked = json_is_true(json_object_get(object, "module_unchecked"));
    frame->pc_is_exact =
        frame->found_by == CLEW_FOUND_BY_REGISTERS || frame->found_by == CLEW_FOUND_BY_SIGNAL;
    raw->address = frame->module_address - !(frame->pc_is_exact || frame->is_signal_trampoline);
    return true;
}

/* Whether the frame is the first JSON on its line, whatever a log has put before it. */
static bool starts_line(struct piece place, struct piece line)
{
    const char *before = place.start;
    while (before > line.start && before[-1] == ' ')
        before--;
    return place.start >= line.start &&
           (before == line.start || (before[-1] != ',' && before[-1] != '['));
}

/* The frame with its comma, and with its line if it has one to itself. */
static struct piece removable(struct piece place, struct piece line)
{
    place.end += *place.end == ',';
    return starts_line(place, line) && place.end == ending_of(line).start ? line : place;
}

static void pass_frame(struct resolver *resolver, const json_t *object, struct piece place,
                       struct piece line)
{
    static const char blank[] = " ";
    struct raw_frame raw = {.place = place, .style = CLEW_REPORT_JSON};
    if (!read_address(object, "pc", &raw.frame.pc))
        return;
    if (has_values(object))
        resolver->pc_with_values = raw.frame.pc;
    if (json_is_true(json_object_get(object, "inlined"))) {
        resolver_pass_inlined(resolver, raw.frame.pc, removable(place, line));
        return;
    }
    bool has_own_line = starts_line(place, line) && size_of(ending_of(line));
    raw.line_end = has_own_line ? ending_of(line) : (struct piece){blank, blank + 1};
    raw.line_start = (struct piece){has_own_line ? line.start : place.start, place.start};
    resolver_pass_physical(resolver, read_frame(object, &raw) ? &raw : NULL);
}

void resolve_json_line(struct resolver *resolver, struct piece line, struct piece input)
{
    for (const char *next = line.start;
         next < line.end && (next = memmem(next, (size_t)(line.end - next), JSON_FRAME_KEY,
                                           strlen(JSON_FRAME_KEY)));) {
        struct piece place = {next, next + 1};
        input.start = resolver->claimed;
        json_t *object = next > input.start ? parse_around(next, input, &place) : NULL;
        if (object)
            pass_frame(resolver, object, place, line);
        json_decref(object);
        next = place.end;
    }
}

#else

void resolve_json_line(struct resolver *resolver, struct piece line, struct piece input)
{
    static bool has_complained;
    (void)resolver;
    (void)line;
    (void)input;
    if (!has_complained) {
        complain("JSON is left as it is, since clew was built without Jansson");
        has_complained = true;
    }
}

#endif
