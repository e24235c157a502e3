#include "cli/shrunken_file.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/cli.h"

static bool ends_gently;
static volatile sig_atomic_t has_shrunk;

/* Sets the path of the file that is mapped at the address, and the offset in it. Returns the end.
 */
static uintptr_t find_place(uintptr_t address, clew_error *error)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL;
    size_t capacity = 0;
    while (maps && getline(&line, &capacity, maps) > 0) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16);
        uint64_t end = strtoull(rest + 1, &rest, 16);
        if (address < start || address >= end)
            continue;
        line[strcspn(line, "\n")] = '\0';
        error->section = "the file";
        error->offset = address - start + strtoull(rest + strlen(" r--p"), NULL, 16);
        error->path = strchr(rest, '/');
        return end;
    }
    return 0;
}

/* The fault is at a read of the file, and so never inside stdio or malloc. */
static void report(int signal_number, siginfo_t *fault, void *context)
{
    (void)signal_number, (void)context;
    clew_error error = {.what = "it shrank, or its disk failed, while it was being read"};
    uintptr_t end = find_place((uintptr_t)fault->si_addr, &error);
    complain_of(&error);
    /* The readers bear any bytes, and so zeros, for as long as it takes to end. */
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)fault->si_addr / page_size * page_size);
    if (!ends_gently || !error.path ||
        mmap(page, end - (uintptr_t)page, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1,
             0) == MAP_FAILED)
        _exit(EXIT_FAILURE);
    has_shrunk = true;
    kill(getpid(), SIGTERM);
}

void end_gently_if_a_file_shrinks(void)
{
    ends_gently = true;
}

bool has_a_file_shrunk(void)
{
    return has_shrunk;
}

void catch_shrunken_files(void)
{
    /* A program that we run inherits a signal that is ignored, but not one that is handled. */
    struct sigaction before;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = report, .sa_flags = SA_SIGINFO}, &before);
    if (before.sa_handler == SIG_IGN)
        sigaction(SIGBUS, &before, NULL);
}
