/* A thread's frames, their scopes, and the modules that they are in. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "dap/variables.h"

/* Of one response. */
#define MOST_FRAMES 10000

/* Counted beyond a page, which makes the total exact for most stacks. */
#define FRAMES_AHEAD 100

/* `int count = 3`, or those parts of it that the format has not turned off. */
static void write_parameter(FILE *out, clew_value *value, json_t *format)
{
    const char *type = flag_in(format, "parameterTypes") ? clew_value_type_name(value) : NULL;
    const char *name =
        json_is_false(json_object_get(format, "parameterNames")) ? NULL : clew_value_name(value);
    clew_print_options options = {.format = letter_of_format(format), .flags = CLEW_PRINT_BRIEF};
    const char *text =
        flag_in(format, "parameterValues") ? clew_value_format(value, &options) : NULL;
    fprintf(out, "%s%s%s", type ? type : "", type && name ? " " : "", name ? name : "");
    if (text)
        fprintf(out, "%s%s", type || name ? " = " : "", text);
}

static json_t *name_of_frame(clew_frame *frame, const char *module_path, clew_source_frame source,
                             json_t *format)
{
    char *name = NULL;
    size_t size;
    FILE *out = open_memstream(&name, &size);
    if (!out)
        return NULL;
    if (module_path && flag_in(format, "module"))
        fprintf(out, "%s!", last_component(module_path));
    if (source.function)
        fputs(source.function, out);
    else
        fprintf(out, "0x%" PRIx64, clew_frame_pc(frame));
    if (flag_in(format, "parameters") && clew_frame_function(frame).tag) {
        clew_value_list args = clew_frame_args(frame);
        fputs("(", out);
        for (size_t i = 0; i < args.count; i++) {
            fputs(i ? ", " : "", out);
            write_parameter(out, args.items[i], format);
        }
        fputs(")", out);
    }
    if (source.line && flag_in(format, "line"))
        fprintf(out, " line %" PRIu32, source.line);
    const clew_stack_frame *described = clew_frame_describe(frame, NULL);
    if (described && described->found_by >= CLEW_FOUND_BY_FRAME_POINTER)
        fputs(" [guessed]", out);
    json_t *label = fclose(out) == 0 ? label_of(name) : NULL;
    free(name);
    return label;
}

static json_t *describe_frame(struct session *session, clew_frame *frame, struct handle place,
                              json_t *format)
{
    size_t index;
    const clew_stack_frame *described = clew_frame_describe(frame, &index);
    const clew_location *location = described ? described->location : NULL;
    clew_source_frame source = location && index < location->frame_count ? location->frames[index]
                                                                         : (clew_source_frame){0};
    const char *module_path = location && location->module ? clew_module_path(location->module)
                              : described                  ? described->module_path
                                                           : NULL;
    json_t *object =
        json_pack("{sI so si si so}", "id", add_handle(session, place), "name",
                  name_of_frame(frame, module_path, source, format), "line", 0, "column", 0,
                  "instructionPointerReference", text_of_address(clew_frame_pc(frame)));
    if (location && source.file && source.line) {
        add_source_place(session, object, location->module, source.file, source.line);
        put(object, "column", json_integer(column_in_client(session, location->module, source)));
    } else {
        put(object, "presentationHint", json_string("subtle"));
    }
    put(object, "moduleId", text_of(module_path));
    return object;
}

/* Only the page is unwound, so until the end is seen the total is a promise of more. */
json_t *on_stack_trace(struct session *session, json_t *arguments)
{
    struct handle place = {HANDLE_FRAME, .thread = requested_thread(session, arguments)};
    if (!place.thread)
        return NULL;
    uint64_t first = count_in(arguments, "startFrame");
    uint64_t levels = count_in(arguments, "levels");
    if (levels == 0 || levels > MOST_FRAMES)
        levels = MOST_FRAMES;
    json_t *list = json_array();
    clew_frame *frame = context_of(session, &place).frame;
    for (; frame && place.depth < first + levels; place.depth++, frame = clew_frame_caller(frame)) {
        if (place.depth >= first)
            json_array_append_new(
                list, describe_frame(session, frame, place, json_object_get(arguments, "format")));
    }
    size_t total = place.depth;
    for (; frame && total < place.depth + FRAMES_AHEAD; frame = clew_frame_caller(frame))
        total++;
    return json_pack("{so sI}", "stackFrames", list, "totalFrames", (json_int_t)total);
}

static json_t *describe_scope(struct session *session, struct handle place, enum handle_kind kind)
{
    bool is_locals = kind == HANDLE_LOCALS;
    place.kind = kind;
    return json_pack("{ss ss sI sb}", "name", is_locals ? "Locals" : "Registers",
                     "presentationHint", is_locals ? "locals" : "registers", "variablesReference",
                     add_handle(session, place), "expensive", false);
}

json_t *on_scopes(struct session *session, json_t *arguments)
{
    struct handle place;
    if (!requested_handle(session, arguments, "frameId", &place))
        return NULL;
    return json_pack("{s[oo]}", "scopes", describe_scope(session, place, HANDLE_LOCALS),
                     describe_scope(session, place, HANDLE_REGISTERS));
}

json_t *on_modules(struct session *session, json_t *arguments)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(stopped_target(session), &count);
    uint64_t first = count_in(arguments, "startModule");
    uint64_t most = count_in(arguments, "moduleCount");
    json_t *list = json_array();
    for (uint64_t i = first; i < count && (!most || i - first < most); i++) {
        const char *path = clew_module_path(modules[i].module);
        json_t *range =
            text_of_format("0x%" PRIx64 "-0x%" PRIx64, modules[i].start, modules[i].end);
        json_array_append_new(list, json_pack("{so so so so}", "id", text_of(path), "name",
                                              label_of(last_component(path)), "path", text_of(path),
                                              "addressRange", range));
    }
    return json_pack("{so sI}", "modules", list, "totalModules", (json_int_t)count);
}
