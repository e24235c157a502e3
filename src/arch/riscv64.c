#include <elf.h>

#include "arch/arch.h"
#include "base/cursor.h"

enum {
    RA = 1,
    SP,
    GP,
    TP,
    S0 = 8,
    S1,
    A0,
    S2 = 18,
    SLOT_COUNT = 32
};

#define JAL_TO_RA 0x0ef
#define JALR_TO_RA 0x0e7
#define SHORT_JALR 0x9002

static bool is_sigreturn(const uint8_t code[CODE_WINDOW])
{
    return CODE_STARTS_WITH(code, "\x93\x08\xb0\x08\x73\0\0\0"); /* li a7, 139; ecall */
}

static uint64_t jal_distance(uint32_t jal)
{
    const uint64_t sign = 1 << 20;
    uint64_t bits = (jal >> 11 & sign) | (jal & 0xff000) | (jal >> 9 & 0x800) | (jal >> 20 & 0x7fe);
    return (bits ^ sign) - sign;
}

static enum call_kind call_before(const uint8_t code[CODE_WINDOW], uint64_t return_address,
                                  uint64_t *target)
{
    struct cursor cursor = cursor_at((struct span){code, CODE_WINDOW}, CODE_WINDOW - 4, false);
    uint32_t last = cursor_u32(&cursor);
    if ((last & 0xfff) == JAL_TO_RA) {
        *target = return_address - 4 + jal_distance(last);
        return DIRECT_CALL;
    }
    bool is_short_call = (last >> 16 & 0xf07f) == SHORT_JALR && last >> 16 != SHORT_JALR;
    return is_short_call || (last & 0x7fff) == JALR_TO_RA ? INDIRECT_CALL : NOT_A_CALL;
}

const struct arch arch_riscv64 = {
    .name = "RISC-V 64",
    .machine = EM_RISCV,
    .address_size = 8,
    .first_run_count = SLOT_COUNT,
    .stack_pointer = SP,
    .frame_pointer = S0,
    .link_register = RA,
    .frame_chain = RECORD_UNDER_CFA,
    .preserved_count = 14,
    .preserved = {S0, S1, EIGHT_FROM(S2), S2 + 8, S2 + 9, GP, TP},
    .preserved_mask = 1 << S0 | 1 << S1 | 0x3ff << S2 | 1 << GP | 1 << TP,
    .system_call_arguments = {FOUR_FROM(A0), A0 + 4, A0 + 5},
    .address_mask = UINT64_MAX,
    /* The pc stands in the place of x0, which is always zero, and which no table names. */
    .thread_status = {32, 0, SLOT_COUNT, {THIRTY_TWO_FROM(0)}},
    .signal_context = {54, 22, SLOT_COUNT, {THIRTY_TWO_FROM(22)}},
    .signal_context_offset = 128, /* past the siginfo_t */
    .is_sigreturn = is_sigreturn,
    .call_before = call_before,
};
