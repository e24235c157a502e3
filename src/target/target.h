/* A space that holds still, and its threads. */
#pragma once

#include <clew/dwarf.h>
#include <clew/target.h>

#include "target/space.h"
#include "unwind/frame.h"

/* A thread or a goroutine. Every clew_thread that a target hands out is one of these. */
struct target_thread {
    clew_thread public;
    bool has_frame; /* else `public.end` says why not */
    struct frame frame;
    int register_owner; /* the thread that has the rest of `frame`'s registers, or 0 */
};

/* What differs between cores, held processes and the debugger. Any may be NULL. */
struct target_kind {
    /* One of a thread's sets of registers, by its ELF note type; empty if it cannot be had. */
    struct span (*register_set)(struct clew_target *target, int thread_id, unsigned note_type);
    bool (*write_register_set)(struct clew_target *target, int thread_id, unsigned note_type,
                               struct span bytes);
    bool (*write)(struct clew_target *target, uint64_t address, struct span bytes);
    /* Lets a process go. The target's modules stay, and nothing more is read from it. */
    void (*release)(struct clew_target *target);
};

struct clew_target {
    struct arena lasting;
    struct arena arena;     /* lasts while it holds still */
    struct arena transient; /* the same, for frames and values: see clew_target_release */
    const struct target_kind *kind;
    void *owner;              /* the kind's own state */
    struct clew_space *space; /* being visited */
    int pid;
    unsigned user; /* whose files the program may read */
    const char *program;
    uint64_t entry;        /* AT_ENTRY, which tells the program from its libraries; or 0 */
    uint64_t loader;       /* AT_BASE, of a process */
    struct vector threads; /* of struct target_thread * */
    struct vector notes;   /* of const char *: see clew_stacks */
    struct vector modules; /* of clew_loaded_module, listed on first need */
    struct table knowledge;
    struct vector dwarfs;
    bool is_released;

    /* What the layers above work out on first need, and keep in `arena`. */
    struct target_values *values;
    struct target_go *go;
};

/* Takes the space, even on failure, and begins to visit it. The caller fills in the rest. */
struct clew_target *target_new(struct clew_space *space, const struct target_kind *kind,
                               void *owner, clew_error *error);

/* For a program that is about to run: drops its threads, and all else that is in `arena`. */
void target_forget(struct clew_target *target);

/* Lets a process go ahead of clew_target_close. */
void target_let_go(struct clew_target *target);

/* Adds a thread with copies of its name and signal. `frame` may be NULL. NULL without memory. */
struct target_thread *target_add_thread(struct clew_target *target, clew_thread thread,
                                        const struct frame *frame);

/* Adds a copy of a sentence for the user, unless it is there. */
void target_note(struct clew_target *target, const char *note);

/* All of it or nothing. */
static inline bool target_read(struct clew_target *target, uint64_t address, void *buffer,
                               size_t size)
{
    return target->space->source->read(target->space->source, address, buffer, size);
}

/*
 * A register of a thread's innermost frame by its DWARF number, even one that unwinding does not
 * track, in the target's byte order. Empty if it cannot be had.
 */
struct span target_register(struct clew_target *target, int thread_id, uint64_t number);
bool target_set_register(struct clew_target *target, int thread_id, uint64_t number,
                         struct span bytes);

/* Where the thread's own storage is reached from: fs_base, tpidr_el0 and the like. */
bool target_thread_pointer(struct clew_target *target, int thread_id, uint64_t *pointer);

/*
 * A module's DWARF, or NULL, and a place where the layers above keep what they have learnt of the
 * module. It lasts as long as the space, and so through all stops of a debugger's program.
 */
struct module_knowledge {
    clew_dwarf *dwarf;
    struct arena *arena;
    struct module_values *values;
    struct module_go *go;
    struct table statements; /* the debugger's, by unit */
};

/* NULL without memory. */
struct module_knowledge *target_knowledge_of(struct clew_target *target, clew_module *module);
