#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/shrunken_file.h"

static const struct command *const commands[] = {
    &run_command,   &stack_command, &resolve_command, &addr2line_command, &symbolizer_command,
    &index_command, &dwarf_command, &debug_command,   &dap_command,       &profile_command,
    NULL,
};

static const struct command *command_named(const char *name)
{
    const struct command *const *command = commands;
    while (*command && strcmp(name, (*command)->name) != 0)
        command++;
    return *command;
}

static void list_commands(FILE *stream)
{
    fputs("usage: clew COMMAND [OPTIONS]\n\n"
          "Tells where a native program is, how it got there and what it holds.\n\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\n'clew COMMAND --help' says more, and 'clew --version' gives the version.\n", stream);
}

/* Distributions add to the names: x86_64-linux-gnu-addr2line, llvm-symbolizer-22. */
static const struct command *command_called_as(const char *path)
{
    const char *slash = strrchr(path, '/');
    for (const struct command *const *command = commands; *command; command++) {
        if ((*command)->tool_name && strstr(slash ? slash + 1 : path, (*command)->tool_name))
            return *command;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    catch_shrunken_files();
    const struct command *tool = argc > 0 ? command_called_as(argv[0]) : NULL;
    if (tool)
        return tool->run(argc, argv);

    const char *name = argc > 1 ? argv[1] : "";
    const struct command *command = command_named(name);
    if (command) {
        argv[1] = "clew"; /* for getopt's messages */
        return command->run(argc - 1, argv + 1);
    }
    if (strcmp(name, "help") == 0 && argc > 2 && (command = command_named(argv[2])))
        return show_help(command);
    if (strcmp(name, "--version") == 0) {
        printf("clew %s\n", clew_version());
    } else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 ||
               strcmp(name, "help") == 0) {
        list_commands(stdout);
    } else {
        if (argc > 1)
            complain("there is no command '%s'", name);
        list_commands(stderr);
        return EXIT_USAGE;
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
