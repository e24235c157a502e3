/*
 * What clew knows about a CPU. To port it:
 *   1. write a descriptor in a file named for the CPU, and list it in arch.c;
 *   2. to run on that CPU as well, add host_CPU.S and a case in host.h.
 *
 * Registers are kept in slots. The first slots are DWARF's first numbers; a second run of numbers,
 * such as the floating-point registers that calls preserve, may follow.
 */
#pragma once

#include "base/span.h"

#define MOST_REGISTERS 40
#define MOST_PRESERVED 20
#define NO_REGISTER UINT8_MAX

/* Where the kernel puts registers in one of its structures, as indices of address-sized words. */
struct register_layout {
    uint8_t word_count; /* enough to hold them all */
    uint8_t pc;
    uint8_t slot_count; /* it holds the first so many slots */
    uint8_t words[MOST_REGISTERS];
};

#define FOUR_FROM(first) (first), (first) + 1, (first) + 2, (first) + 3
#define EIGHT_FROM(first) FOUR_FROM(first), FOUR_FROM((first) + 4)
#define THIRTY_TWO_FROM(first) \
    EIGHT_FROM(first), EIGHT_FROM((first) + 8), EIGHT_FROM((first) + 16), EIGHT_FROM((first) + 24)

/* How frames are linked. A record is the caller's frame pointer, then the return address. */
enum frame_chain {
    RECORD_AT_FRAME_POINTER,
    RECORD_UNDER_CFA, /* and the frame pointer is the CFA */
    BACK_CHAIN,       /* the top of the stack points to the caller's, whose third word is its pc */
};

/* How many bytes of code the recognizers below are shown. */
#define CODE_WINDOW 16
#define CODE_STARTS_WITH(code, bytes) (memcmp(code, bytes, sizeof(bytes) - 1) == 0)

enum call_kind {
    NOT_A_CALL,
    DIRECT_CALL,
    INDIRECT_CALL,
};

struct arch {
    const char *name;
    uint16_t machine; /* EM_* */
    uint8_t address_size;

    uint8_t first_run_count;
    uint8_t second_run_count;
    uint16_t second_run_number;
    uint8_t stack_pointer;
    uint8_t frame_pointer;
    uint8_t link_register;   /* NO_REGISTER if calls push the return address */
    uint8_t granules_number; /* DWARF's, for the length of scalable vectors; or 0 */
    enum frame_chain frame_chain;
    uint8_t preserved_count;
    uint8_t preserved[MOST_PRESERVED]; /* by calls; the frame pointer first */
    uint64_t preserved_mask;           /* the same, a bit for each slot */
    uint8_t system_call_arguments[6];

    /* The bits of a return address that remain when its signature is taken off, by default. */
    uint64_t address_mask;

    struct register_layout thread_status;  /* ptrace's, and a core's NT_PRSTATUS */
    struct register_layout signal_context; /* ucontext_t */
    uint16_t signal_context_offset;        /* from the stack pointer when a handler has returned */

    /* What the code just before a return address is. Sets `*target` for a direct call,
     * and for an indirect one through a fixed word sets it to that word's address. */
    enum call_kind (*call_before)(const uint8_t code[CODE_WINDOW], uint64_t return_address,
                                  uint64_t *target);

    /* The rest may be NULL. They serve where unwind tables are silent. */

    /* Whether the code at a return address is a trampoline that ends a signal handler. Only with
     * this is `signal_context` needed. */
    bool (*is_sigreturn)(const uint8_t code[CODE_WINDOW]);

    /* In place of `signal_context_offset`, where that depends on the trampoline. */
    int (*signal_context_offset_for)(const uint8_t code[CODE_WINDOW]);

    /* Whether this is the code that makecontext has a fiber's function return to. */
    bool (*is_fiber_start)(const uint8_t code[CODE_WINDOW]);

    /* Whether this is the code after clone's system call, whose result is in register 0. */
    bool (*is_after_clone)(const uint8_t code[CODE_WINDOW]);

    /* As call_before, for a jump that the code at `address` starts with. With this the stack is
     * searched for callers, which is of no use where all frames have records. */
    enum call_kind (*jump_at)(const uint8_t code[CODE_WINDOW], uint64_t address, uint64_t *target);

    /* If this code can only be a stub's or stand where a function has no frame of its own, how many
     * bytes have been pushed since the call; else -1. */
    int (*pushed_without_frame)(const uint8_t code[CODE_WINDOW]);

    /* Whether this code starts a stub that jumps on through a table, as those of the PLT do. */
    bool (*is_stub)(const uint8_t code[CODE_WINDOW]);

    /* Whether a function that starts with this code sets up the frame pointer. */
    bool (*sets_up_frame)(const uint8_t code[CODE_WINDOW]);
};

extern const struct arch arch_x86_64;
extern const struct arch arch_aarch64;
extern const struct arch arch_i386;
extern const struct arch arch_riscv64;
extern const struct arch arch_ppc64;

/* NULL if stacks of that machine cannot be unwound. */
const struct arch *arch_for_machine(uint16_t machine);

/* The slot of a DWARF register, or NO_REGISTER if unwinding does not track it. */
static inline uint8_t arch_slot(const struct arch *arch, uint64_t number)
{
    if (number < arch->first_run_count)
        return (uint8_t)number;
    uint64_t index = number - arch->second_run_number;
    return index < arch->second_run_count ? (uint8_t)(arch->first_run_count + index) : NO_REGISTER;
}

static inline uint64_t slot_bit(unsigned slot)
{
    return (uint64_t)1 << slot;
}
