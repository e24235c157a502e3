/* To our parent and the terminal we are the program. This passes on what was meant for it. */
#pragma once

#include <signal.h>

#include "inspect/run/bystander.h"

struct stand_in {
    int pid; /* the program's */
    struct bystander bystander;
};

void stand_in_pass_on(const struct stand_in *stand_in, const siginfo_t *info);

/* The program has been stopped by that signal. Returns when it, or we, have been continued. */
void stand_in_stop(const struct stand_in *stand_in, int number);
