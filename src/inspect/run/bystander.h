/*
 * A small process in our group that takes no signal. Nothing tells whether a signal was sent to us
 * or to our whole group, in which case the program has its own copy; but then so has the bystander.
 * It also stays awake when we stop along with the program.
 */
#pragma once

#include <stdbool.h>

struct bystander {
    int pid; /* 0 if it could not be started */
    int channel;
};

/* Signals must be blocked already. */
struct bystander bystander_start(void);

/* Whether it has that signal too. It then forgets it. */
bool bystander_also_got(const struct bystander *bystander, int number);

/* Has it send us SIGCONT if `pid` is continued or killed before we next call; 0 for none. */
void bystander_watch_stopped(const struct bystander *bystander, int pid);

void bystander_end(struct bystander *bystander);
