/* A program for an editor to debug. Its first argument chooses what it does. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

struct point {
    int x;
    int y;
};

struct shape {
    struct point corners[2];
    struct shape *next;
    char name[8];
};

int many[50000];
char vast[10 << 20];
int total;
volatile int may_end;
unsigned char bytes[] = {1, 2, 3, 4, 5, 6, 7};

static int square(int number)
{
    int result = number * number; /* square */
    return result;
}

static int sum(struct shape *shape)
{
    int level = 1;
    for (int i = 0; i < 10; i++) {
        int level = 2;
        total += square(i);           /* loop */
        shape->corners[0].x += level; /* after */
    }
    return total + level; /* end of sum */
}

static int descend(int depth)
{
    if (depth == 0)
        return *(volatile int *)16; /* fault */
    return descend(depth - 1) + 1;
}

static void *work(void *unused)
{
    return unused; /* work */
}

static void talk(char **argv)
{
    char folder[4096];
    char line[64];
    printf("%s|%s|%s|", argv[2], getenv("ADDED"), getenv("HOME") ? "home" : "homeless");
    printf("%s|%s\n", getcwd(folder, sizeof folder),
           fgets(line, sizeof line, stdin) ? line : "end");
    fputs("Content-Length: 2\r\n\r\n{}", stderr);
    (void)!write(1, "\xff\0\xe2\x82", 4);
    (void)!write(1, "\xac\n", 2); /* split */
    for (int i = 0; i < 20000; i++)
        printf("%d \xc3\xa9\n", i);
    fputs("\xf0\x9f", stdout);
}

static void spin(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    puts("spinning");
    fflush(stdout);
    while (!may_end && access("may-end", F_OK) != 0)
        usleep(1000); /* spin */
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : ""; /* main */
    struct shape second = {.name = "second"};
    struct shape first = {{{1, 2}, {3, 4}}, &second, "first"};
    pthread_t thread;
    for (int i = 0; i < 50000; i++)
        many[i] = i;
    if (strcmp(mode, "talk") == 0)
        talk(argv);
    if (strcmp(mode, "fork") == 0 && fork() == 0)
        pause();
    if (strcmp(mode, "spin") == 0)
        spin();
    if (strcmp(mode, "crash") == 0)
        descend(300);
    if (strcmp(mode, "thread") == 0 && pthread_create(&thread, NULL, work, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(mode, "load") == 0)
        ((int (*)(void))dlsym(dlopen(argv[2], RTLD_NOW), "plugged"))();
    printf("sum %d\n", sum(&first));
    return 3;
}
