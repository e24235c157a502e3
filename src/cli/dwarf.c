#include "cli/cli.h"

static int run(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return usage_error(&dwarf_command, "this command is not written yet");
}

const struct command dwarf_command = {.name = "dwarf", .summary = "", .help = "", .run = run};
