/* `clew addr2line`: GNU addr2line's options and output. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/file_options.h"
#include "cli/output.h"
#include "cli/requests.h"

struct addr2line {
    const char *path;
    bool shows_addresses;
    bool shows_functions;
    bool shows_inlines;
    bool is_pretty;
    bool shows_base_names;
    unsigned flags;
    clew_options options;
    clew_module *module;
    struct output output;
};

static void print_place(struct addr2line *tool, const clew_source_frame *frame)
{
    struct output *output = &tool->output;
    const char *file = frame->file ? frame->file : "??";
    const char *slash = tool->shows_base_names ? strrchr(file, '/') : NULL;
    output_text(output, slash ? slash + 1 : file, CLEW_QUOTE_TERMINAL);
    if (frame->line == 0) {
        output_string(output, ":?\n");
        return;
    }
    output_string(output, ":");
    output_decimal(output, frame->line);
    if (frame->discriminator) {
        output_string(output, " (discriminator ");
        output_decimal(output, frame->discriminator);
        output_string(output, ")");
    }
    output_string(output, "\n");
}

static void print_location(struct addr2line *tool, const clew_location *location)
{
    struct output *output = &tool->output;
    if (tool->shows_addresses) {
        output_hex(output, location->address, 2 * clew_module_address_size(tool->module));
        output_string(output, tool->is_pretty ? ": " : "\n");
    }
    if (location->frame_count == 0) {
        if (tool->shows_functions)
            output_string(output, tool->is_pretty ? "?? " : "??\n");
        output_string(output, "??:0\n");
    }
    for (size_t i = 0; i < location->frame_count && (i == 0 || tool->shows_inlines); i++) {
        const clew_source_frame *frame = &location->frames[i];
        if (i > 0 && tool->is_pretty)
            output_string(output, " (inlined by) ");
        if (tool->shows_functions) {
            bool is_named = frame->function && frame->function[0];
            output_text(output, is_named ? frame->function : "??", CLEW_QUOTE_TERMINAL);
            output_string(output, tool->is_pretty ? " at " : "\n");
        }
        print_place(tool, frame);
    }
}

static bool answer(void *context, char **lines, size_t count)
{
    struct addr2line *tool = context;
    uint64_t mask = clew_module_address_size(tool->module) == 4 ? UINT32_MAX : UINT64_MAX;
    uint64_t *addresses = resize_array(NULL, count, sizeof *addresses);
    for (size_t i = 0; i < count; i++)
        addresses[i] = strtoull(lines[i], NULL, 16) & mask;
    clew_error error;
    clew_locations *locations = clew_symbolize(tool->module, addresses, count, tool->flags, &error);
    free(addresses);
    if (!locations) {
        complain_of(&error);
        return false;
    }
    for (size_t i = 0; i < count; i++)
        print_location(tool, &locations->items[i]);
    clew_locations_free(locations);
    output_flush(&tool->output);
    return true;
}

static int symbolize(struct addr2line *tool, char **arguments, size_t argument_count)
{
    clew_error error;
    tool->module = clew_module_open(tool->path, &tool->options, &error);
    if (!tool->module) {
        complain_of(&error);
        return EXIT_FAILURE;
    }
    bool served = serve_requests(arguments, argument_count, answer, tool);
    const clew_error *problem = clew_module_problem(tool->module);
    if (problem)
        complain_of(problem);
    clew_module_close(tool->module);
    return served ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_with(struct addr2line *tool, int argc, char **argv)
{
    static const struct option options[] = {
        {"addresses", no_argument, NULL, 'a'},
        {"basenames", no_argument, NULL, 's'},
        {"demangle", optional_argument, NULL, 'C'},
        {"exe", required_argument, NULL, 'e'},
        {"functions", no_argument, NULL, 'f'},
        {"inlines", no_argument, NULL, 'i'},
        {"pretty-print", no_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        FILE_OPTIONS,
        {0},
    };
    for (int code; (code = getopt_long(argc, argv, "aCe:fhips", options, NULL)) != -1;) {
        switch (code) {
        case 'a':
            tool->shows_addresses = true;
            break;
        case 'C':
            tool->flags |= CLEW_DEMANGLE;
            break;
        case 'e':
            tool->path = optarg;
            break;
        case 'f':
            tool->shows_functions = true;
            break;
        case 'i':
            tool->shows_inlines = true;
            break;
        case 'p':
            tool->is_pretty = true;
            break;
        case 's':
            tool->shows_base_names = true;
            break;
        case 'h':
            return show_help(&addr2line_command);
        default:
            if (!take_file_option(&tool->options, code, optarg))
                return usage_error(&addr2line_command, NULL);
        }
    }
    return symbolize(tool, argv + optind, (size_t)(argc - optind));
}

static int run(int argc, char **argv)
{
    static struct addr2line tool; /* static, so that its buffer costs only the pages it uses */
    tool.path = "a.out";
    tool.flags = CLEW_USE_THREADS;
    int status = run_with(&tool, argc, argv);
    free_file_options(&tool.options);
    return status;
}

const struct command addr2line_command = {
    .name = "addr2line",
    .tool_name = "addr2line",
    .summary = "turn addresses into functions, files and lines, as GNU addr2line does",
    .help = "usage: clew addr2line [OPTIONS] [ADDRESS...]\n\n"
            "Turns hex addresses into files and lines. With no ADDRESS, reads one from each line\n"
            "of stdin.\n\n"
            "  -e, --exe FILE                   the program or library (default: a.out)\n"
            "  -a, --addresses                  show each address before its answer\n"
            "  -f, --functions                  show function names\n"
            "  -i, --inlines                    show the functions that it was inlined into\n"
            "  -C, --demangle                   demangle C++ and Rust names\n"
            "  -p, --pretty-print               show each frame on one line\n"
            "  -s, --basenames                  show file names without their "
            "folders\n" FILE_OPTIONS_HELP "\nexample: clew addr2line -fipC -e ./server 0x11c9\n",
    .run = run,
};
