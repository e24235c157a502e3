/* Both ABIs and both byte orders. The vDSO's tables describe signal frames in full. */
#include <elf.h>

#include "arch/arch.h"
#include "base/cursor.h"

enum {
    SP = 1,
    R3 = 3,
    R13 = 13,
    R31 = 31,
    LR,
    LR_NUMBER = 65
};

static bool is_call(uint32_t instruction)
{
    return (instruction & 0xfc000003) == 0x48000001 /* bl */ ||
           instruction == 0x4e800421 /* bctrl */;
}

/* The byte order is not known here, so neither is the target. */
static enum call_kind call_before(const uint8_t code[CODE_WINDOW], uint64_t return_address,
                                  uint64_t *target)
{
    (void)return_address;
    *target = 0;
    struct cursor cursor = cursor_at((struct span){code, CODE_WINDOW}, CODE_WINDOW - 4, false);
    uint32_t last = cursor_u32(&cursor);
    return is_call(last) || is_call(__builtin_bswap32(last)) ? INDIRECT_CALL : NOT_A_CALL;
}

const struct arch arch_ppc64 = {
    .name = "PowerPC 64",
    .machine = EM_PPC64,
    .address_size = 8,
    .first_run_count = R31 + 1,
    .second_run_count = 1,
    .second_run_number = LR_NUMBER,
    .stack_pointer = SP,
    .frame_pointer = R31,
    .link_register = LR,
    .frame_chain = BACK_CHAIN,
    .preserved_count = 19,
    .preserved = {R31, EIGHT_FROM(R13), EIGHT_FROM(R13 + 8), R13 + 16, R13 + 17},
    .preserved_mask = 0x7ffffULL << R13,
    .system_call_arguments = {FOUR_FROM(R3), R3 + 4, R3 + 5},
    .address_mask = UINT64_MAX,
    .thread_status = {48, 32, LR + 1, {THIRTY_TWO_FROM(0), 36}},
    .call_before = call_before,
};
