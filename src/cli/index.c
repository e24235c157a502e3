/* `clew index`: write a module's GSYM index. */
#include <clew/index.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/file_options.h"

static bool write_index(clew_module *module, const char *output)
{
    /* A limit on file size is then an error like a full disk, which leaves no temporary file. */
    signal(SIGXFSZ, SIG_IGN);
    clew_error error;
    clew_index_summary summary;
    if (!clew_write_index(module, output, CLEW_USE_THREADS, &summary, &error)) {
        complain_of(&error);
        return false;
    }
    const clew_error *problem = clew_module_problem(module);
    if (problem)
        complain_of(problem);
    if (summary.functions_with_lines == 0)
        complain_of(
            &(clew_error){.path = output,
                          .what = "the index has no lines",
                          .remedy = "index the program before it is stripped, built with -g"});
    return true;
}

static int index_file(const char *path, const char *output, const clew_options *options)
{
    clew_error error;
    clew_module *module = clew_module_open(path, options, &error);
    if (!module) {
        complain_of(&error);
        return EXIT_FAILURE;
    }
    size_t size = strlen(path) + sizeof ".gsym";
    char *beside = resize_array(NULL, size, 1);
    snprintf(beside, size, "%s.gsym", path);
    bool is_written = write_index(module, output ? output : beside);
    free(beside);
    clew_module_close(module);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_with(clew_options *file_options, int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        FILE_OPTIONS,
        {0},
    };
    const char *output = NULL;
    for (int code; (code = getopt_long(argc, argv, "ho:", options, NULL)) != -1;) {
        if (code == 'h')
            return show_help(&index_command);
        if (code == 'o')
            output = optarg;
        else if (!take_file_option(file_options, code, optarg))
            return usage_error(&index_command, NULL);
    }
    if (optind != argc - 1)
        return usage_error(&index_command, "name one file to index");
    if (file_options->source_map_count)
        return usage_error(&index_command, "give --source-map to the command that reads the index");
    return index_file(argv[optind], output, file_options);
}

static int run(int argc, char **argv)
{
    clew_options options = {0};
    int status = run_with(&options, argc, argv);
    free_file_options(&options);
    return status;
}

const struct command index_command = {
    .name = "index",
    .summary = "write a program's names, lines and inlined calls to a small GSYM file",
    .help =
        "usage: clew index [OPTIONS] FILE\n\n"
        "Writes an index that answers in the place of FILE's debug info, but without columns.\n"
        "Commands that name addresses find FILE.gsym by themselves, or take it for FILE.\n\n"
        "  -o, --output OUT                 where to write it (default: FILE.gsym)\n"
        "      --debug-file-directory DIR   also look for debug files in DIR\n"
        "      --debuginfod                 download missing debug files from $DEBUGINFOD_URLS\n"
        "      --no-debuginfod              undo an earlier --debuginfod\n"
        "      --default-arch ARCH          read this slice of a universal Mach-O file\n"
        "\nexample: clew index ./server && strip ./server\n",
    .run = run,
};
