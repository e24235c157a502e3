/* Starting a program, traced from before its first instruction. */
#pragma once

#include <clew/error.h>
#include <signal.h>

/* What the program is to start with, since the launcher has changed its own. */
struct inherited_signals {
    sigset_t blocked;
    struct sigaction on_child;
};

struct launch {
    int pid;
    const char *untraced_because; /* NULL if it is traced */
    int channel;
};

bool launch_start(struct launch *launch, char *const *argv, const struct inherited_signals *signals,
                  clew_error *error);

/* Once the child has exited: false if that was because it could not run the program. */
bool launch_finish(struct launch *launch, const char *command, clew_error *error);

extern const char privileges_reason[];
