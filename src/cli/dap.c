/* `clew dap`: a debugger for editors. */
#include "dap/dap.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/file_options.h"
#include "cli/shrunken_file.h"

enum {
    OPTION_CORES_ONLY = 0x100
};

static int serve(const struct dap_options *options)
{
#ifdef CLEW_WITH_JANSSON
    if (dap_serve(options))
        return has_a_file_shrunk() ? EXIT_FAILURE : EXIT_SUCCESS;
    complain("cannot serve: %s", strerror(errno));
#else
    (void)options;
    complain("this build has no Jansson, which the protocol needs");
#endif
    return EXIT_FAILURE;
}

static int run_with(struct dap_options *options, int argc, char **argv)
{
    static const struct option known[] = {{"cores-only", no_argument, NULL, OPTION_CORES_ONLY},
                                          {"help", no_argument, NULL, 'h'},
                                          FILE_OPTIONS,
                                          {0}};
    for (int code; (code = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (code == 'h')
            return show_help(&dap_command);
        if (code == OPTION_CORES_ONLY)
            options->is_for_cores_only = true;
        else if (!take_file_option(&options->files, code, optarg))
            return usage_error(&dap_command, NULL);
    }
    return optind < argc ? usage_error(&dap_command, "the editor says what to debug")
                         : serve(options);
}

static int run(int argc, char **argv)
{
    struct dap_options options = {.input = STDIN_FILENO, .output = STDOUT_FILENO};
    end_gently_if_a_file_shrinks();
    int status = run_with(&options, argc, argv);
    free_file_options(&options.files);
    return status;
}

const struct command dap_command = {
    .name = "dap",
    .summary = "debug from an editor, by the Debug Adapter Protocol",
    .help =
        "usage: clew dap [OPTIONS]\n\n"
        "Serves one editor on stdin and stdout. It launches a program, attaches to a process or\n"
        "opens a core dump, as the editor asks. It opens no port.\n\n"
        "      --cores-only                 refuse to launch or to attach\n" FILE_OPTIONS_HELP
        "\nexample: ssh server clew dap\n",
    .run = run,
};
