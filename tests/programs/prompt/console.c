/* A program that has to do with its surroundings. The first argument chooses how. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

volatile long ticks;
volatile int goes_on = 1;
const char *hostile = "\033[2J\033]0;title\a";

void tick(void)
{
    ticks++;
}

void heard(const char *line)
{
    printf("heard %s", line);
}

static int echoes(void)
{
    struct termios modes;
    return tcgetattr(0, &modes) == 0 && modes.c_lflag & ECHO;
}

static void converse(void)
{
    struct termios modes;
    if (tcgetattr(0, &modes) == 0) {
        modes.c_lflag &= ~(tcflag_t)ECHO;
        tcsetattr(0, TCSANOW, &modes);
    }
    puts("listening");
    for (char line[100]; fgets(line, sizeof line, stdin);) {
        tick();
        heard(line);
        printf("echo is %s\n", echoes() ? "on" : "off");
    }
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "converse") == 0) {
        converse();
    } else if (strcmp(mode, "spin") == 0) {
        puts("spinning");
        while (goes_on) {
            tick();
            usleep(200);
        }
    } else {
        for (int i = 1; i < argc; i++)
            printf("<%s>\n", argv[i]);
        char folder[4096];
        fprintf(stderr, "%s in %s\n", getenv("GREETING") ?: "nothing", getcwd(folder, 4096));
    }
    return 0;
}
