/*
 * A frame as personality routines see it.
 *
 * Another unwinder is nearly always in the process: glibc loads libgcc_s by name to cancel a
 * thread, and some libraries carry a private libgcc. Then our accessors are handed its contexts,
 * and its accessors ours. libgcc never changes that structure's layout, for the sake of its own
 * older copies; so ours has the same one, and nobody needs to tell them apart.
 */
#pragma once

#include "dropin/eh/abi.h"
#include "unwind/frame.h"

#if defined(__x86_64__)
#define CONTEXT_COLUMNS 18
#define DATA_REGISTERS 2
#else
#define CONTEXT_COLUMNS 98
#define DATA_REGISTERS 4
#endif

#define CONTEXT_PC_IS_EXACT ((uint64_t)1 << 63)
#define CONTEXT_HAS_VALUES ((uint64_t)1 << 62)

struct unwind_context {
    uint64_t registers[CONTEXT_COLUMNS]; /* by DWARF number; addresses, unless `is_value` */
    uint64_t sp;                         /* the CFA of the frame that this one called */
    uint64_t pc;
    uint64_t lsda;
    struct unwind_bases bases;
    uint64_t flags;
    uint64_t version;
    uint64_t arguments_size;
    bool is_value[CONTEXT_COLUMNS];
};

void context_from_frame(struct unwind_context *context, const struct frame *frame,
                        const clew_procedure *procedure);

/* Jumps to the context's pc with its registers, and with `pushed` bytes of arguments popped. */
_Noreturn void context_install(struct unwind_context *context, uint64_t pushed, uint64_t shadow_sp);

/* A frame that a signal interrupted may have the same stack pointer as the one that it called. */
static inline uint64_t frame_identity(uint64_t sp, bool pc_is_exact)
{
    return sp - pc_is_exact;
}
