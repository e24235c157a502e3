/*
 * measure RESULT COMMAND...: writes the command's seconds and peak kilobytes to the file RESULT.
 * A child's peak includes its parent's at the fork, so the parent must be small.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0)
        return 1;
    double seconds = now() - start;
    FILE *result = fopen(argv[1], "w");
    if (!result || fprintf(result, "%f %ld\n", seconds, usage.ru_maxrss) < 0 || fclose(result) != 0)
        return 1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
