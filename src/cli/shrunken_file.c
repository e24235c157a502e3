#include "cli/shrunken_file.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

/* Sets the path of the file that is mapped at the address, and the offset in it. */
static void find_place(uintptr_t address, clew_error *error)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL;
    for (size_t capacity = 0; maps && getline(&line, &capacity, maps) > 0;) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16);
        if (address < start || address >= strtoull(rest + 1, &rest, 16))
            continue;
        line[strcspn(line, "\n")] = '\0';
        error->section = "the file";
        error->offset = address - start + strtoull(rest + strlen(" r--p"), NULL, 16);
        error->path = strchr(rest, '/');
        return;
    }
}

/* The fault is at a read of the file, and so never inside stdio or malloc. */
static void report(int signal_number, siginfo_t *fault, void *context)
{
    (void)signal_number, (void)context;
    clew_error error = {.what = "it shrank, or its disk failed, while it was being read"};
    find_place((uintptr_t)fault->si_addr, &error);
    complain_of(&error);
    _exit(EXIT_FAILURE);
}

void catch_shrunken_files(void)
{
    /* A program that we run inherits a signal that is ignored, but not one that is handled. */
    struct sigaction before;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = report, .sa_flags = SA_SIGINFO}, &before);
    if (before.sa_handler == SIG_IGN)
        sigaction(SIGBUS, &before, NULL);
}
