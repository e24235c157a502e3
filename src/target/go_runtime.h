/* The Go runtimes in a target, of which each shared library may bring one, and their threads. */
#pragma once

#include "target/go_layout.h"

struct go_runtime {
    const struct module_go *layout;
    uint64_t bias;
};

/* An m, the runtime's record of a thread. */
struct go_thread {
    struct go_runtime runtime;
    uint64_t address;
    uint64_t id;     /* as the process itself sees it */
    uint64_t user_g; /* or 0 */
    struct range stacks[4];
};

struct target_go {
    struct vector runtimes; /* of struct go_runtime: those whose layout is known */
    struct vector threads;  /* of struct go_thread */
    struct vector excuses;  /* of const char *: why there are no runtimes, or not more */
    struct goroutines *goroutines;
};

/* Looks for them on first need. NULL without memory. */
struct target_go *target_go_of(struct clew_target *target);

/* The one that has a stack with that address, or NULL. */
const struct go_thread *go_thread_at(const struct target_go *go, uint64_t sp);

/* The find_go_machine of a target's space. */
uint64_t target_go_machine_at(struct address_space *space, uint64_t sp);

/* A g's status, without the bit that the collector sets while it scans the stack. */
enum go_status {
    GO_IDLE,
    GO_RUNNABLE,
    GO_RUNNING,
    GO_SYSCALL,
    GO_WAITING,
    GO_DEAD = 6,
    GO_COPYSTACK = 8,
    GO_PREEMPTED,
    GO_LEAKED,
    GO_DEAD_EXTRA, /* kept for the next thread of C that calls Go */
};

static inline enum go_status go_status_of(const struct go_record *g, const struct module_go *layout)
{
    return (enum go_status)(go_record_number(g, layout->g.status) & 0xfff);
}

static inline bool go_is_dead(enum go_status status)
{
    return status == GO_DEAD || status == GO_DEAD_EXTRA;
}
