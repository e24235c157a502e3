/* One goroutine: what its g says, and where its stack starts. */
#pragma once

#include "target/go_runtime.h"

struct goroutine {
    uint64_t id;
    uint64_t address;
    const struct go_runtime *runtime;
};

/* What is kept for a target's stop. */
struct goroutines {
    bool is_listed;
    struct vector listed;        /* of struct goroutine, by id */
    struct table handles;        /* of struct goroutine_description, by the address of the g */
    struct table wait_reasons;   /* of char, by the address of the text */
    struct table function_names; /* by address */
    bool has_runners;
    struct table runners; /* of the struct target_thread that runs a g, by the g's address */
};

/* NULL without memory. */
struct goroutines *goroutines_of(struct clew_target *target);

struct goroutine_description {
    struct target_thread thread;
    clew_goroutine goroutine;
    uint64_t creator_pc; /* or 0 */
};

/* Its strings belong to the target. False if its g cannot be read. */
bool goroutine_describe(struct clew_target *target, const struct goroutine *goroutine,
                        struct goroutine_description *description);

/* The runtime's record of a thread, or NULL. */
const struct go_thread *go_thread_of(struct clew_target *target,
                                     const struct target_thread *thread);
