#include <getopt.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

#define MOST_WORDS 16

void run_with_input(int (*run)(int argc, char **argv), const char *const *words, struct span text)
{
    int fd = memfd_create("input", 0);
    require(fd >= 0 && pwrite(fd, text.data, text.size, 0) == (ssize_t)text.size &&
                dup2(fd, STDIN_FILENO) == STDIN_FILENO,
            "cannot make the standard input");
    close(fd);
    char *argv[MOST_WORDS + 1] = {0};
    int argc = 0;
    for (; argc < MOST_WORDS && words[argc]; argc++)
        argv[argc] = (char *)words[argc];
    optind = 0;
    run(argc, argv);
}
