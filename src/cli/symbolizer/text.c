/* The LLVM and GNU styles. */
#include <stdlib.h>

#include "cli/symbolizer/source_context.h"
#include "cli/symbolizer/style.h"

static void print_name(struct output *output, const char *name, const char *ending)
{
    output_text(output, name && name[0] ? name : "??", CLEW_QUOTE_TERMINAL);
    output_string(output, ending);
}

static void print_number(struct output *output, const char *label, uint64_t number,
                         const char *ending)
{
    output_string(output, label);
    output_decimal(output, number);
    output_string(output, ending);
}

static void begin_answer(struct printer *printer, const struct request *request)
{
    if (printer->settings->shows_addresses && request_has_address(request)) {
        output_hex(&printer->output, request->address, 1);
        output_string(&printer->output, printer->settings->is_pretty ? ": " : "\n");
    }
}

static void end_answer(struct printer *printer)
{
    if (printer->settings->style == STYLE_LLVM)
        output_string(&printer->output, "\n");
}

/* Of the control characters in the source, only its layout is let through. */
static void print_context(struct printer *printer, const struct shown_frame *frame)
{
    char *context = source_context(frame, printer->settings->context_lines);
    for (char *piece = context; piece && *piece;) {
        char *end = piece + strcspn(piece, "\t\n");
        char separator = *end;
        *end = '\0';
        output_text(&printer->output, piece, CLEW_QUOTE_TERMINAL);
        output_bytes(&printer->output, &separator, 1);
        piece = separator ? end + 1 : end;
    }
    free(context);
}

static void print_place(struct printer *printer, const clew_source_frame *frame)
{
    struct output *output = &printer->output;
    bool is_gnu = printer->settings->style == STYLE_GNU;
    print_name(output, frame->file, ":");
    output_decimal(output, frame->line);
    if (!is_gnu)
        print_number(output, ":", frame->column, "");
    if (frame->line_is_approximate)
        output_string(output, " (approximate)");
    if (is_gnu && frame->discriminator)
        print_number(output, " (discriminator ", frame->discriminator, ")");
    output_string(output, "\n");
}

static void print_verbose_place(struct printer *printer, const struct shown_frame *frame)
{
    struct output *output = &printer->output;
    const clew_function *function = &frame->function;
    output_string(output, "  Filename: ");
    print_name(output, frame->source.file, "\n");
    if (function->declaration.line) {
        output_string(output, "  Function start filename: ");
        print_name(output, function->declaration.file, "\n");
        print_number(output, "  Function start line: ", function->declaration.line, "\n");
    }
    if (function->has_address && printer->settings->style == STYLE_LLVM) {
        output_string(output, "  Function start address: ");
        output_hex(output, function->address, 1);
        output_string(output, "\n");
    }
    print_number(output, "  Line: ", frame->source.line, "\n");
    print_number(output, "  Column: ", frame->source.column, "\n");
    if (frame->source.discriminator)
        print_number(output, "  Discriminator: ", frame->source.discriminator, "\n");
    if (frame->source.line_is_approximate)
        output_string(output, "  Approximate: true\n");
}

static void print_frames(struct printer *printer, const struct request *request,
                         const struct shown_frame *frames, size_t count)
{
    static const struct shown_frame unknown;
    const struct symbolizer_settings *settings = printer->settings;
    begin_answer(printer, request);
    for (size_t i = 0; i == 0 || i < count; i++) {
        const struct shown_frame *frame = count ? &frames[i] : &unknown;
        if (settings->names != NAMES_NONE) {
            if (settings->is_pretty && i > 0 && !request->symbol)
                output_string(&printer->output, " (inlined by) ");
            print_name(&printer->output, frame->source.function,
                       settings->is_pretty ? " at " : "\n");
        }
        if (settings->is_verbose)
            print_verbose_place(printer, frame);
        else
            print_place(printer, &frame->source);
        if (settings->context_lines && !settings->is_verbose)
            print_context(printer, frame);
    }
    end_answer(printer);
}

static void print_global(struct printer *printer, const struct request *request,
                         const clew_global *global)
{
    struct output *output = &printer->output;
    begin_answer(printer, request);
    print_name(output, global->symbol.name, "\n");
    print_number(output, "", global->symbol.address, " ");
    print_number(output, "", global->symbol.size, "\n");
    print_name(output, global->declaration.file, ":");
    if (global->declaration.file)
        print_number(output, "", global->declaration.line, "\n");
    else
        output_string(output, "?\n");
    end_answer(printer);
}

static void print_if_known(struct output *output, bool is_known, int64_t value, const char *ending)
{
    if (is_known)
        output_signed(output, value);
    else
        output_string(output, "??");
    output_string(output, ending);
}

static void print_variables(struct printer *printer, const struct request *request,
                            const clew_variable *variables, size_t count)
{
    struct output *output = &printer->output;
    begin_answer(printer, request);
    if (count == 0)
        output_string(output, "??\n");
    for (size_t i = 0; i < count; i++) {
        const clew_variable *variable = &variables[i];
        print_name(output, variable->function, "\n");
        print_name(output, variable->declaration.name, "\n");
        print_name(output, variable->declaration.file, ":");
        print_number(output, "", variable->declaration.line, "\n");
        print_if_known(output, variable->has_frame_offset, variable->frame_offset, " ");
        print_if_known(output, variable->has_size, (int64_t)variable->size, " ");
        print_if_known(output, variable->has_tag_offset, (int64_t)variable->tag_offset, "\n");
    }
    end_answer(printer);
}

static bool print_failure(struct printer *printer, const struct request *request,
                          const clew_error *error)
{
    (void)printer;
    (void)request;
    complain_of(error);
    return false;
}

const struct style text_style = {print_frames, print_global, print_variables, print_failure};
