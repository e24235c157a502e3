#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return usage_error(&resolve_command, "this command is not written yet");
}

const struct command resolve_command = {.name = "resolve", .summary = "", .help = "", .run = run};
