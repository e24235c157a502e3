/* Where the kernel keeps a thread's registers, as ptrace and the notes of a core give them. */
#pragma once

#include "arch/arch.h"

#define LARGEST_REGISTER_SET 528 /* AArch64's vectors */

struct register_place {
    unsigned note_type; /* 0 if the register is in no set that we know */
    uint16_t offset;
    uint16_t size;
};

/* By DWARF number. */
struct register_place register_place_of(const struct arch *arch, uint64_t number);

struct register_place thread_pointer_place(const struct arch *arch);
