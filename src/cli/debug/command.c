#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return usage_error(&debug_command, "this command is not built yet");
}

const struct command debug_command = {.name = "debug", .summary = "", .help = "", .run = run};
