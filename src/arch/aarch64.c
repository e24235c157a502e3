#include <elf.h>

#include "arch/arch.h"
#include "base/cursor.h"

enum {
    X19 = 19,
    FP = 29,
    LR,
    SP,
    D8,
    VG_NUMBER = 46,
    D8_NUMBER = 72
};

#define MOV_SIGRETURN_TO_X8 0xd2801168
#define SVC_0 0xd4000001
#define RET 0xd65f03c0
#define BR_X17 0xd61f0220
#define MOV_SP_TO_FP 0x910003fd
#define PUSH_X16_AND_LR 0xa9bf7bf0

/* Instructions are little-endian whatever the data is. */
static uint32_t instruction(const uint8_t code[CODE_WINDOW], size_t index)
{
    struct cursor cursor = cursor_at((struct span){code, CODE_WINDOW}, 4 * index, false);
    return cursor_u32(&cursor);
}

static bool holds(const uint8_t code[CODE_WINDOW], uint32_t wanted)
{
    for (size_t i = 0; i < CODE_WINDOW / 4; i++) {
        if (instruction(code, i) == wanted)
            return true;
    }
    return false;
}

static bool is_sigreturn(const uint8_t code[CODE_WINDOW])
{
    return instruction(code, 0) == MOV_SIGRETURN_TO_X8 && instruction(code, 1) == SVC_0;
}

static enum call_kind call_before(const uint8_t code[CODE_WINDOW], uint64_t return_address,
                                  uint64_t *target)
{
    uint32_t last = instruction(code, CODE_WINDOW / 4 - 1);
    if ((last & 0xfc000000) == 0x94000000) { /* bl */
        const uint64_t sign = 1 << 25;
        *target = return_address - 4 + 4 * (((last & (2 * sign - 1)) ^ sign) - sign);
        return DIRECT_CALL;
    }
    /* blr, with or without authentication */
    return (last & 0xfefff000) == 0xd63f0000 ? INDIRECT_CALL : NOT_A_CALL;
}

static bool is_stub(const uint8_t code[CODE_WINDOW])
{
    return holds(code, BR_X17);
}

static int pushed_without_frame(const uint8_t code[CODE_WINDOW])
{
    uint32_t first = instruction(code, 0);
    return first == RET || first == PUSH_X16_AND_LR || is_stub(code) ? 0 : -1;
}

static bool sets_up_frame(const uint8_t code[CODE_WINDOW])
{
    return holds(code, MOV_SP_TO_FP);
}

const struct arch arch_aarch64 = {
    .name = "AArch64",
    .machine = EM_AARCH64,
    .address_size = 8,
    .first_run_count = SP + 1,
    .second_run_count = 8,
    .second_run_number = D8_NUMBER,
    .stack_pointer = SP,
    .frame_pointer = FP,
    .link_register = LR,
    .granules_number = VG_NUMBER,
    .preserved_count = 19,
    .preserved = {FP, EIGHT_FROM(X19), X19 + 8, X19 + 9, EIGHT_FROM(D8)},
    .preserved_mask = 0x7ffULL << X19 | 0xffULL << D8,
    .system_call_arguments = {FOUR_FROM(0), 4, 5},
    .address_mask = ((uint64_t)1 << 48) - 1,
    .thread_status = {34, 32, SP + 1, {THIRTY_TWO_FROM(0)}},
    .signal_context = {56, 55, SP + 1, {THIRTY_TWO_FROM(23)}},
    .signal_context_offset = 128, /* past the siginfo_t */
    .is_sigreturn = is_sigreturn,
    .call_before = call_before,
    .pushed_without_frame = pushed_without_frame,
    .is_stub = is_stub,
    .sets_up_frame = sets_up_frame,
};
