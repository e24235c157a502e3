/* What a debugger must know of a CPU's instructions. */
#pragma once

#include "arch/arch.h"

enum instruction_kind {
    INSTRUCTION_UNKNOWN, /* its size too; never a call */
    INSTRUCTION_PLAIN,
    INSTRUCTION_DIRECT_CALL,
    INSTRUCTION_INDIRECT_CALL,
    INSTRUCTION_RETURN,
    INSTRUCTION_JUMP,
    INSTRUCTION_BRANCH, /* on a condition */
    INSTRUCTION_INDIRECT_JUMP,
    INSTRUCTION_ADDRESS, /* it loads the address `target` */
    INSTRUCTION_SYSTEM_CALL,
};

struct instruction {
    enum instruction_kind kind;
    uint8_t size;
    uint64_t target; /* of a direct call, jump or branch */
};

static inline bool is_call(struct instruction instruction)
{
    return instruction.kind == INSTRUCTION_DIRECT_CALL ||
           instruction.kind == INSTRUCTION_INDIRECT_CALL;
}

#define DETOUR_SIZE 32
#define LONGEST_TRAP 4

struct instruction_set {
    uint8_t trap[LONGEST_TRAP];
    uint8_t trap_size;
    uint8_t trap_advance; /* how far past a trap the pc is when it is reported */
    uint8_t system_call_size;

    struct instruction (*decode)(const uint8_t code[CODE_WINDOW], uint64_t address);

    /*
     * Writes code for the address `to` that does what the instruction at `from` does, in one
     * instruction, and then jumps back. Returns the size of that one, or 0 if it cannot be moved.
     */
    size_t (*write_detour)(const uint8_t code[CODE_WINDOW], uint64_t from, uint64_t to,
                           uint8_t detour[DETOUR_SIZE]);
};

extern const struct instruction_set x86_64_instructions;
extern const struct instruction_set aarch64_instructions;
