/* For `make demo`: a setting has no value. Build it with: cc -O2 -g -pthread crash.c -o crash */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

struct setting {
    const char *name;
    const int *value;
};

static inline bool is_on(const struct setting *setting)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the bug */
    return *setting->value > 0;
}

__attribute__((noinline)) static int count_on(const struct setting *settings, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += is_on(&settings[i]);
    return sum;
}

static void *wait_for_work(void *unused)
{
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t workers[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&workers[i], NULL, wait_for_work, NULL);
    usleep(20000);

    const int width = 80;
    const struct setting settings[] = {{"width", &width}, {argv[0], NULL}};
    printf("%d\n", count_on(settings, argc + 1));
    return 0;
}
