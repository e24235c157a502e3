#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/file_options.h"
#include "cli/symbolizer/request.h"

const char symbolizer_help[] =
    "usage: clew symbolizer [OPTIONS] [REQUEST...]\n\n"
    "A request is [CODE|DATA|FRAME] [FILE|BUILDID:HEX] ADDRESS, and an address may be\n"
    "SYMBOL+OFFSET. With no REQUEST, reads one from each line of stdin. @FILE stands for the\n"
    "options in FILE.\n\n"
    "  -e, --obj FILE                   the file for all requests\n"
    "      --build-id HEX               the same, by its build id\n"
    "      --output-style STYLE         LLVM, GNU or JSON\n"
    "  -a, --addresses                  show each address before its answer\n"
    "  -p, --pretty-print               show each frame on one line, or indent JSON\n"
    "      --verbose                    also show where each function starts\n"
    "  -f, --functions[=KIND]           linkage, short or none\n"
    "  -i, --inlines, --no-inlines      show inlined calls, or do not\n"
    "  -C, --demangle, --no-demangle    demangle C++ and Rust names, or do not\n"
    "  -s, --basenames                  show file names without their folders\n"
    "      --relativenames              show them relative to where they were compiled\n"
    "      --print-source-context-lines N   show N lines of source\n"
    "      --skip-line-zero             where there is no line, show the one before\n"
    "      --adjust-vma OFFSET          add OFFSET to the file's addresses\n"
    "      --relative-address           take addresses as relative to the image base\n"
    "      --dwp FILE                   the package of split debug info\n"
    "      --dsym-hint BUNDLE           also look for debug info in this .dSYM\n"
    "      --cache-size BYTES           keep no more than this of files open\n"
    "      --filter-markup              copy stdin, with its {{{markup}}} symbolized\n"
    "      --color[=WHEN]               color that: always, auto or never\n"
    "  -v, --version                    show the version\n" FILE_OPTIONS_HELP
    "\nAs in LLVM, --exe is --obj, --print-address is --addresses and --inlining is --inlines.\n"
    "--fallback-debug-path and --gsym-file-directory act as --debug-file-directory. --dia,\n"
    "--disable-gsym, --untag-addresses and --no-untag-addresses have no effect.\n"
    "\nexample: clew symbolizer -e ./server 0x11c9 'DATA 0x4010'\n";

enum {
    OPTION_ADJUST = 0x100,
    OPTION_BUILD_ID,
    OPTION_CACHE_SIZE,
    OPTION_COLOR,
    OPTION_CONTEXT,
    OPTION_IGNORED,
    OPTION_MARKUP,
    OPTION_NO_DEMANGLE,
    OPTION_NO_INLINES,
    OPTION_PACKAGE,
    OPTION_RELATIVE_ADDRESS,
    OPTION_RELATIVE_NAMES,
    OPTION_SKIP_LINE_ZERO,
    OPTION_STYLE,
    OPTION_VERBOSE,
};

static const struct option options[] = {
    {"addresses", no_argument, NULL, 'a'},
    {"adjust-vma", required_argument, NULL, OPTION_ADJUST},
    {"basenames", no_argument, NULL, 's'},
    {"build-id", required_argument, NULL, OPTION_BUILD_ID},
    {"cache-size", required_argument, NULL, OPTION_CACHE_SIZE},
    {"color", optional_argument, NULL, OPTION_COLOR},
    {"demangle", optional_argument, NULL, 'C'},
    {"dia", no_argument, NULL, OPTION_IGNORED},
    {"disable-gsym", no_argument, NULL, OPTION_IGNORED},
    {"dsym-hint", required_argument, NULL, OPTION_DEBUG_FOLDER},
    {"dwp", required_argument, NULL, OPTION_PACKAGE},
    {"exe", required_argument, NULL, 'e'},
    {"fallback-debug-path", required_argument, NULL, OPTION_DEBUG_FOLDER},
    {"filter-markup", no_argument, NULL, OPTION_MARKUP},
    {"functions", optional_argument, NULL, 'f'},
    {"gsym-file-directory", required_argument, NULL, OPTION_DEBUG_FOLDER},
    {"help", no_argument, NULL, 'h'},
    {"inlines", no_argument, NULL, 'i'},
    {"inlining", optional_argument, NULL, 'i'},
    {"no-demangle", no_argument, NULL, OPTION_NO_DEMANGLE},
    {"no-inlines", no_argument, NULL, OPTION_NO_INLINES},
    {"no-untag-addresses", no_argument, NULL, OPTION_IGNORED},
    {"obj", required_argument, NULL, 'e'},
    {"output-style", required_argument, NULL, OPTION_STYLE},
    {"pretty-print", no_argument, NULL, 'p'},
    {"print-address", no_argument, NULL, 'a'},
    {"print-source-context-lines", required_argument, NULL, OPTION_CONTEXT},
    {"relative-address", no_argument, NULL, OPTION_RELATIVE_ADDRESS},
    {"relativenames", no_argument, NULL, OPTION_RELATIVE_NAMES},
    {"skip-line-zero", no_argument, NULL, OPTION_SKIP_LINE_ZERO},
    {"untag-addresses", no_argument, NULL, OPTION_IGNORED},
    {"verbose", no_argument, NULL, OPTION_VERBOSE},
    {"version", no_argument, NULL, 'v'},
    FILE_OPTIONS,
    {0},
};

/* LLVM also takes these with one dash, as pprof passes them, and getopt would not. */
static void respell(char **word)
{
    static const char *const spellings[][2] = {
        {"-demangle=", "--demangle="},
        {"-e=", "--exe="},
        {"-f=", "--functions="},
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        size_t size = strlen(spellings[i][0]);
        if (strncmp(*word, spellings[i][0], size) == 0) {
            char *respelled = resize_array(NULL, strlen(spellings[i][1]) + strlen(*word), 1);
            stpcpy(stpcpy(respelled, spellings[i][1]), *word + size);
            free(*word);
            *word = respelled;
        }
    }
}

static bool is(const char *value, const char *word)
{
    return value && strcmp(value, word) == 0;
}

/* False for a switch of another kind. */
static bool take_switch(struct symbolizer_settings *settings, int code, const char *value)
{
    bool is_on = !is(value, "false");
    const struct {
        int code;
        bool value;
        bool *setting;
    } switches[] = {
        {'a', true, &settings->shows_addresses},
        {'C', is_on, &settings->demangles},
        {'i', is_on, &settings->shows_inlines},
        {'p', true, &settings->is_pretty},
        {OPTION_MARKUP, true, &settings->filters_markup},
        {OPTION_NO_DEMANGLE, false, &settings->demangles},
        {OPTION_NO_INLINES, false, &settings->shows_inlines},
        {OPTION_RELATIVE_ADDRESS, true, &settings->addresses_are_relative},
        {OPTION_SKIP_LINE_ZERO, true, &settings->skips_line_zero},
        {OPTION_VERBOSE, true, &settings->is_verbose},
    };
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++) {
        if (switches[i].code == code) {
            *switches[i].setting = switches[i].value;
            return true;
        }
    }
    return code == OPTION_IGNORED;
}

static bool take_number(const char *value, uint64_t *number)
{
    bool is_number = parse_llvm_number(value, number);
    if (!is_number)
        complain("expected a non-negative integer, but got '%s'", value);
    return is_number;
}

static bool terminal_wants_color(void)
{
    const char *no_color = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(no_color && no_color[0]);
}

static bool take_option(struct symbolizer_settings *settings, int code, char *value)
{
    switch (code) {
    case 'e':
    case OPTION_BUILD_ID:
        settings->module_name = value[0] ? value : NULL;
        settings->module_is_build_id = code == OPTION_BUILD_ID;
        return true;
    case 'f':
        settings->names = is(value, "none")    ? NAMES_NONE
                          : is(value, "short") ? NAMES_SHORT
                                               : NAMES_LINKAGE;
        return true;
    case 's':
    case OPTION_RELATIVE_NAMES:
        settings->paths = code == 's' ? PATHS_BASE_NAMES : PATHS_RELATIVE;
        return true;
    case OPTION_STYLE:
        settings->style = is(value, "GNU")    ? STYLE_GNU
                          : is(value, "JSON") ? STYLE_JSON
                                              : STYLE_LLVM;
        return true;
    case OPTION_COLOR:
        settings->uses_color = is(value, "auto") ? terminal_wants_color() : !is(value, "never");
        return true;
    case OPTION_ADJUST:
        return take_number(value, &settings->adjustment);
    case OPTION_CACHE_SIZE:
        return take_number(value, &settings->cache_size);
    case OPTION_CONTEXT:
        return take_number(value, &settings->context_lines);
    case OPTION_PACKAGE:
        settings->options.package_path = value;
        return true;
    default:
        return take_switch(settings, code, value) ||
               take_file_option(&settings->options, code, value);
    }
}

int take_symbolizer_options(struct symbolizer_settings *settings, int argc, char **argv)
{
    settings->style = settings->is_addr2line ? STYLE_GNU : STYLE_LLVM;
    settings->names = settings->is_addr2line ? NAMES_NONE : NAMES_LINKAGE;
    settings->shows_inlines = settings->demangles = !settings->is_addr2line;
    settings->cache_size = (uint64_t)4 << 30;
    settings->uses_color = terminal_wants_color();
    for (int i = 1; i < argc; i++)
        respell(&argv[i]);
    for (int code; (code = getopt_long(argc, argv, "aCe:fhipsv", options, NULL)) != -1;) {
        if (code == 'h')
            return show_help(&symbolizer_command);
        if (code == 'v')
            return show_version(settings->is_addr2line ? "llvm-addr2line" : "llvm-symbolizer");
        if (!take_option(settings, code, optarg))
            return usage_error(&symbolizer_command, NULL);
    }
    return OPTIONS_TAKEN;
}
