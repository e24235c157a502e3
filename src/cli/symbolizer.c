#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return usage_error(&symbolizer_command, "this command is not written yet");
}

const struct command symbolizer_command = {
    .name = "symbolizer", .summary = "", .help = "", .run = run};
