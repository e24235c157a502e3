/* Starting a program, traced from before its first instruction. */
#pragma once

#include <clew/error.h>
#include <signal.h>

#include "base/arena.h"

/* What the program is to start with, since the launcher has changed its own. */
struct inherited_signals {
    sigset_t blocked;
    bool ignores_children;
};

struct launch_plan {
    const char *program; /* from find_command */
    char *const *argv;
    struct inherited_signals signals;
    long options;          /* ptrace's */
    bool keeps_privileges; /* rather than be traced */
    /* Optional. It runs in the child, and fails with errno set. */
    bool (*prepare)(const void *context);
    const void *context;
};

/* The path of what execvp would run; NULL if there is nothing. */
const char *find_command(const char *command, struct arena *arena);

struct launch {
    int pid;
    const char *untraced_because; /* NULL if it is traced */
    int channel;
};

bool launch_start(struct launch *launch, const struct launch_plan *plan, clew_error *error);

/* Once the child has exited or become the program: false if it could not run that. */
bool launch_finish(struct launch *launch, const char *command, clew_error *error);

extern const char privileges_reason[];
