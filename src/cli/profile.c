#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return usage_error(&profile_command, "this command is not built yet");
}

const struct command profile_command = {.name = "profile", .summary = "", .help = "", .run = run};
