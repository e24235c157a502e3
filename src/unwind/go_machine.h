/*
 * Go's records of a goroutine, its g, and of a thread, its m, as far as they can be read without
 * debug info. Compiled code depends on how they start, and that has not changed since Go 1.9.
 */
#pragma once

#include "unwind/frame.h"

struct go_g {
    uint64_t address; /* 0 if there is none */
    struct range stack;
    uint64_t m;
    /* Where it will go on, while it is not running. */
    uint64_t sp;
    uint64_t pc;
    /* Where a CPU has a link register, one of these is its value. Go 1.25 dropped the first. */
    uint64_t link[2];
};

struct go_machine {
    uint64_t address;
    struct go_g system; /* g0, which has the thread's own stack */
    struct go_g user;   /* curg */
};

/* The register in which Go code keeps the g of its stack, or NO_REGISTER. */
uint8_t go_g_register(const struct arch *arch);

static inline void go_set_g(const struct arch *arch, struct frame *frame, uint64_t g)
{
    uint8_t slot = go_g_register(arch);
    if (slot != NO_REGISTER)
        register_set(&frame->registers, slot, g);
}

/* The m that runs a frame of Go code. False if it cannot be found. */
bool go_machine_of(struct address_space *space, const struct frame *frame,
                   struct go_machine *machine);

bool go_read_g(struct address_space *space, uint64_t address, struct go_g *g);
