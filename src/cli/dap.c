#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return usage_error(&dap_command, "this command is not built yet");
}

const struct command dap_command = {.name = "dap", .summary = "", .help = "", .run = run};
