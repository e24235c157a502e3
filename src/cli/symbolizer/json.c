/* The JSON style. Keys are in LLVM's order, which is that of the alphabet. */
#include <stdlib.h>

#include "cli/symbolizer/source_context.h"
#include "cli/symbolizer/style.h"

static void begin_answer(struct json *json, const struct request *request)
{
    json_open(json, NULL, '{');
    if (request_has_address(request))
        json_hex(json, "Address", request->address, true);
}

static void print_request(struct json *json, const struct request *request)
{
    json_quoted(json, "ModuleName", request->module_name);
    if (request->symbol)
        json_quoted(json, "SymName", request->symbol);
}

static void end_answer(struct json *json, const struct request *request)
{
    print_request(json, request);
    json_close(json, '}');
}

static void print_frame(struct json *json, const struct shown_frame *frame, uint64_t context_lines)
{
    const clew_source_frame *source = &frame->source;
    json_open(json, NULL, '{');
    if (source->line_is_approximate)
        json_flag(json, "Approximate");
    json_number(json, "Column", source->column);
    json_number(json, "Discriminator", source->discriminator);
    json_quoted(json, "FileName", source->file);
    json_quoted(json, "FunctionName", source->function);
    json_number(json, "Line", source->line);
    char *context = source_context(frame, context_lines);
    if (context)
        json_quoted(json, "Source", context);
    free(context);
    json_hex(json, "StartAddress", frame->function.address, frame->function.has_address);
    json_quoted(json, "StartFileName", frame->function.declaration.file);
    json_number(json, "StartLine", frame->function.declaration.line);
    json_close(json, '}');
}

static void print_frames(struct printer *printer, const struct request *request,
                         const struct shown_frame *frames, size_t count)
{
    struct json *json = &printer->json;
    begin_answer(json, request);
    if (!request->symbol)
        print_request(json, request);
    json_open(json, request->symbol ? "Loc" : "Symbol", '[');
    for (size_t i = 0; i < count; i++)
        print_frame(json, &frames[i], request->symbol ? 0 : printer->settings->context_lines);
    json_close(json, ']');
    if (request->symbol)
        print_request(json, request);
    json_close(json, '}');
}

static void print_global(struct printer *printer, const struct request *request,
                         const clew_global *global)
{
    struct json *json = &printer->json;
    begin_answer(json, request);
    json_open(json, "Data", '{');
    json_quoted(json, "Name", global->symbol.name);
    json_hex(json, "Size", global->symbol.size, true);
    json_hex(json, "Start", global->symbol.address, true);
    json_close(json, '}');
    end_answer(json, request);
}

static void print_variables(struct printer *printer, const struct request *request,
                            const clew_variable *variables, size_t count)
{
    struct json *json = &printer->json;
    begin_answer(json, request);
    json_open(json, "Frame", '[');
    for (size_t i = 0; i < count; i++) {
        const clew_variable *variable = &variables[i];
        json_open(json, NULL, '{');
        json_quoted(json, "DeclFile", variable->declaration.file);
        json_number(json, "DeclLine", variable->declaration.line);
        if (variable->has_frame_offset)
            json_number(json, "FrameOffset", variable->frame_offset);
        json_quoted(json, "FunctionName", variable->function);
        json_quoted(json, "Name", variable->declaration.name);
        json_hex(json, "Size", variable->size, variable->has_size);
        json_hex(json, "TagOffset", variable->tag_offset, variable->has_tag_offset);
        json_close(json, '}');
    }
    json_close(json, ']');
    end_answer(json, request);
}

static bool print_failure(struct printer *printer, const struct request *request,
                          const clew_error *error)
{
    struct json *json = &printer->json;
    begin_answer(json, request);
    json_open(json, "Error", '{');
    json_quoted(json, "Message", error->system_error ? strerror(error->system_error) : error->what);
    json_close(json, '}');
    end_answer(json, request);
    return true;
}

const struct style json_style = {print_frames, print_global, print_variables, print_failure};
