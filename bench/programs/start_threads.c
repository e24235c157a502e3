/* Starts and joins as many threads as its argument says, one after another. */
#include <pthread.h>
#include <stdlib.h>

static void *nothing(void *unused)
{
    return unused;
}

int main(int argc, char **argv)
{
    for (long left = strtol(argv[argc - 1], NULL, 10); left > 0; left--) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, nothing, NULL) || pthread_join(thread, NULL))
            return 1;
    }
    return 0;
}
