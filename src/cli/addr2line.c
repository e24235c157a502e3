/* `clew addr2line`: GNU addr2line's options and output. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/file_options.h"
#include "cli/output.h"
#include "cli/requests.h"
#include "cli/symbolizer/command.h"

struct addr2line {
    const char *path;
    const char *section; /* that addresses are offsets in, or NULL */
    uint64_t section_address;
    uint64_t section_size;
    bool shows_addresses;
    bool shows_functions;
    bool shows_inlines;
    bool is_pretty;
    bool shows_base_names;
    unsigned flags;
    clew_options options;
    clew_module *module;
    clew_locations *locations; /* of the batch in hand */
    struct output output;
};

static void print_place(const struct addr2line *tool, struct output *output,
                        const clew_source_frame *frame)
{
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

static void print_location(const void *context, struct output *output, size_t index)
{
    const struct addr2line *tool = context;
    const clew_location *location = &tool->locations->items[index];
    prefetch_locations(tool->locations, index);
    uint64_t asked = location->address - tool->section_address;
    bool is_outside = tool->section && asked >= tool->section_size;
    size_t frame_count = is_outside ? 0 : location->frame_count;
    if (tool->shows_addresses) {
        output_hex(output, asked, 2 * clew_module_address_size(tool->module));
        output_string(output, tool->is_pretty ? ": " : "\n");
    }
    if (frame_count == 0) {
        if (tool->shows_functions)
            output_string(output, tool->is_pretty ? "?? " : "??\n");
        output_string(output, "??:0\n");
    }
    for (size_t i = 0; i < frame_count && (i == 0 || tool->shows_inlines); i++) {
        const clew_source_frame *frame = &location->frames[i];
        if (i > 0 && tool->is_pretty)
            output_string(output, " (inlined by) ");
        if (tool->shows_functions) {
            bool is_named = frame->function && frame->function[0];
            output_text(output, is_named ? frame->function : "??", CLEW_QUOTE_TERMINAL);
            output_string(output, tool->is_pretty ? " at " : "\n");
        }
        print_place(tool, output, frame);
    }
}

/* NAME or NAME+OFFSET. A name that the file does not have stands for 0, whatever its offset. */
static uint64_t parse_symbol(clew_module *module, char *name)
{
    char *end = name + strcspn(name, "+" SPACES);
    const char *plus = end + strspn(end, SPACES);
    uint64_t offset = *plus == '+' ? strtoull(plus + 1, NULL, 0) : 0;
    *end = '\0';
    clew_symbol symbol;
    bool is_found = clew_find_symbols(module, name, 0, &symbol, 1) ||
                    clew_find_symbols(module, name, CLEW_DEMANGLE, &symbol, 1);
    return is_found ? symbol.address + offset : 0;
}

/* 0x and lower-case digits, as nearly every line is. strtoull shows in profiles. */
static bool parse_plain_address(const char *line, uint64_t *address)
{
    size_t size = line[0] == '0' && line[1] == 'x' ? strspn(line + 2, "0123456789abcdef") : 0;
    *address = 0;
    for (size_t i = 2; i < 2 + size; i++)
        *address = *address << 4 | (uint64_t)((line[i] & 15) + 9 * (line[i] >> 6));
    return size >= 1 && size <= 16 && line[2 + size] == '\0';
}

/* As in GNU's tool, `add` is a number and `add+0` a symbol, and any other line is address 0. */
static uint64_t parse_address(clew_module *module, char *line)
{
    uint64_t address;
    if (parse_plain_address(line, &address))
        return address;
    while (isspace((unsigned char)*line))
        line++;
    bool is_number = isdigit((unsigned char)*line) || *line == '+' ||
                     (toupper((unsigned char)*line) <= 'F' && !strchr(line, '+'));
    return is_number ? strtoull(line, NULL, 16) : parse_symbol(module, line);
}

static bool answer(void *context, char **lines, size_t count)
{
    struct addr2line *tool = context;
    uint64_t mask = clew_module_address_size(tool->module) == 4 ? UINT32_MAX : UINT64_MAX;
    uint64_t *addresses = resize_array(NULL, count, sizeof *addresses);
    for (size_t i = 0; i < count; i++)
        addresses[i] = tool->section_address + (parse_address(tool->module, lines[i]) & mask);
    clew_error error;
    tool->locations = clew_symbolize(tool->module, addresses, count, tool->flags, &error);
    free(addresses);
    if (!tool->locations) {
        complain_of(&error);
        return false;
    }
    output_items(&tool->output, count, print_location, tool);
    clew_locations_free(tool->locations);
    output_flush(&tool->output);
    return true;
}

static bool find_section(struct addr2line *tool)
{
    if (!tool->section || clew_module_section_address(tool->module, tool->section,
                                                      &tool->section_address, &tool->section_size))
        return true;
    complain("%s: cannot find section %s", tool->path, tool->section);
    return false;
}

static int symbolize(struct addr2line *tool, char **arguments, size_t argument_count)
{
    clew_error error;
    tool->module = clew_module_open(tool->path, &tool->options, &error);
    if (!tool->module) {
        complain_of(&error);
        return EXIT_FAILURE;
    }
    bool served = find_section(tool) && serve_requests(arguments, argument_count, answer, tool);
    const clew_error *problem = clew_module_problem(tool->module);
    if (problem)
        complain_of(problem);
    clew_module_close(tool->module);
    return served ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* A name's own prefix tells C++ from Rust, so a style only says whether to demangle. */
static bool take_demangling_style(struct addr2line *tool, const char *style)
{
    static const struct {
        const char *name;
        unsigned flag;
    } styles[] = {
        {"auto", CLEW_DEMANGLE},
        {"gnu-v3", CLEW_DEMANGLE},
        {"java", CLEW_DEMANGLE},
        {"rust", CLEW_DEMANGLE},
        {"none", 0},
        {"dlang", 0},
        {"gnat", 0},
    };
    for (size_t i = 0; i < sizeof styles / sizeof *styles; i++) {
        if (strcmp(style, styles[i].name) == 0) {
            tool->flags = (tool->flags & ~(unsigned)CLEW_DEMANGLE) | styles[i].flag;
            return true;
        }
    }
    complain("unknown demangling style '%s'", style);
    return false;
}

static bool take_option(struct addr2line *tool, int code, char *value)
{
    switch (code) {
    case 'a':
        tool->shows_addresses = true;
        return true;
    case 'C':
        return take_demangling_style(tool, value ? value : "auto");
    case 'e':
        tool->path = value;
        return true;
    case 'f':
        tool->shows_functions = true;
        return true;
    case 'i':
        tool->shows_inlines = true;
        return true;
    case 'j':
        tool->section = value;
        return true;
    case 'p':
        tool->is_pretty = true;
        return true;
    case 's':
        tool->shows_base_names = true;
        return true;
    case 'b': /* a file's own bytes tell its format */
    case 'r': /* the demangler's one limit is past any real name */
    case 'R':
        return true;
    default:
        return take_file_option(&tool->options, code, value);
    }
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
        {"section", required_argument, NULL, 'j'},
        {"target", required_argument, NULL, 'b'},
        {"recurse-limit", no_argument, NULL, 'R'},
        {"recursion-limit", no_argument, NULL, 'R'},
        {"no-recurse-limit", no_argument, NULL, 'r'},
        {"no-recursion-limit", no_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        FILE_OPTIONS,
        {0},
    };
    for (int code; (code = getopt_long(argc, argv, "ab:Ce:fHhij:pRrsVv", options, NULL)) != -1;) {
        if (code == 'h' || code == 'H')
            return show_help(&addr2line_command);
        if (code == 'v' || code == 'V')
            return show_version("GNU addr2line");
        if (!take_option(tool, code, optarg))
            return usage_error(&addr2line_command, NULL);
    }
    return symbolize(tool, argv + optind, (size_t)(argc - optind));
}

static int run(int argc, char **argv)
{
    if (strstr(basename(argv[0]), "llvm-addr2line"))
        return run_llvm_addr2line(argc, argv);
    static struct addr2line tool; /* static, so that its buffer costs only the pages it uses */
    tool.path = "a.out";
    tool.flags = CLEW_USE_THREADS;
    struct arguments arguments;
    int status = arguments_expand(&arguments, argc, argv, NULL)
                     ? run_with(&tool, arguments.count, arguments.words)
                     : EXIT_USAGE;
    arguments_free(&arguments);
    free_file_options(&tool.options);
    return status;
}

const struct command addr2line_command = {
    .name = "addr2line",
    .tool_name = "addr2line",
    .summary = "turn addresses into functions, files and lines, as GNU addr2line does",
    .help = "usage: clew addr2line [OPTIONS] [ADDRESS...]\n\n"
            "Turns hex addresses, or SYMBOL+OFFSET, into files and lines. With no ADDRESS, reads\n"
            "one from each line of stdin. @FILE stands for the options in FILE.\n\n"
            "  -e, --exe FILE                   the program or library (default: a.out)\n"
            "  -a, --addresses                  show each address before its answer\n"
            "  -f, --functions                  show function names\n"
            "  -i, --inlines                    show the functions that it was inlined into\n"
            "  -C, --demangle[=STYLE]           demangle C++ and Rust names\n"
            "  -j, --section NAME               take offsets in that section\n"
            "  -p, --pretty-print               show each frame on one line\n"
            "  -s, --basenames                  show file names without their folders\n"
            "  -v, --version                    show the version\n" FILE_OPTIONS_HELP
            "\nGNU's -b, --target, -R, --recurse-limit, --recursion-limit, -r, --no-recurse-limit\n"
            "and --no-recursion-limit are accepted, and have no effect.\n"
            "\nexample: clew addr2line -fipC -e ./server 0x11c9\n",
    .run = run,
};
