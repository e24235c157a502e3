/* `clew symbolizer`: llvm-symbolizer's options, requests and styles. */
#pragma once

#include "cli/cli.h"

enum output_style {
    STYLE_LLVM,
    STYLE_GNU,
    STYLE_JSON,
};

enum function_names {
    NAMES_NONE,
    NAMES_SHORT,
    NAMES_LINKAGE,
};

enum path_style {
    PATHS_WHOLE,
    PATHS_RELATIVE,
    PATHS_BASE_NAMES,
};

struct symbolizer_settings {
    bool is_addr2line;       /* llvm-addr2line, whose addresses are hex even without 0x */
    const char *module_name; /* for every request, or NULL */
    bool module_is_build_id;
    enum output_style style;
    enum function_names names;
    enum path_style paths;
    bool shows_addresses;
    bool shows_inlines;
    bool demangles;
    bool is_pretty;
    bool is_verbose;
    bool skips_line_zero;
    bool addresses_are_relative;
    bool filters_markup;
    bool uses_color;
    uint64_t adjustment; /* added to the file's addresses */
    uint64_t context_lines;
    uint64_t cache_size;
    clew_options options;
};

enum {
    OPTIONS_TAKEN = -1,
};

/* Returns OPTIONS_TAKEN, with `optind` at the first request, or else the exit status. */
int take_symbolizer_options(struct symbolizer_settings *settings, int argc, char **argv);

extern const char symbolizer_help[];

/* The same command, with the defaults that LLVM gives it under that name. */
int run_llvm_addr2line(int argc, char **argv);
