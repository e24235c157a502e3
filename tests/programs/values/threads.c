/* threads LIBRARY: the second thread sets each thread-local, the first only some. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

struct opaque;
extern struct opaque hidden;
extern int copied;
const char *set_linked(long value);

struct opaque *handle = &hidden;
static const char *same_name = "program";
static __thread char own __attribute__((aligned(64))) = 'a';
static pthread_barrier_t ready;

static void *second(void *path)
{
    const char *(*set_opened)(long) = dlsym(dlopen(path, RTLD_NOW), "set_opened");
    own = 'c';
    set_linked(22);
    set_opened(32);
    pthread_barrier_wait(&ready);
    pause();
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    own = 'b';
    copied = 2;
    set_linked(21);
    pthread_barrier_init(&ready, NULL, 2);
    pthread_create(&thread, NULL, second, argv[argc - 1]);
    pthread_barrier_wait(&ready);
    puts(same_name);
    fflush(stdout);
    return getchar();
}
