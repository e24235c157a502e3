#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return usage_error(&index_command, "this command is not written yet");
}

const struct command index_command = {.name = "index", .summary = "", .help = "", .run = run};
