/*
 * Prints a stack in passing, and then overflows a thread's stack and reports that.
 *
 *     cc -g -pthread report_crashes.c $(pkg-config --cflags --libs clew) -o report_crashes
 */
#include <clew/crash.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

struct node {
    const struct node *parent;
};

static int depth_of(const struct node *node)
{
    return node ? 1 + depth_of(node->parent) : 0;
}

static void *work(void *unused)
{
    clew_crash_prepare_thread(NULL);
    clew_print_stack(STDOUT_FILENO);

    struct node own_parent = {&own_parent};
    printf("%d\n", depth_of(&own_parent));
    return unused;
}

int main(void)
{
    clew_error error;
    char line[200];
    if (!clew_crash_install(NULL, &error))
        fprintf(stderr, "%s\n", clew_error_format(&error, line, sizeof line));

    pthread_t worker;
    return pthread_create(&worker, NULL, work, NULL) || pthread_join(worker, NULL);
}
