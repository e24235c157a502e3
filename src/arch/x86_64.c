#include <elf.h>

#include "arch/arch.h"
#include "base/cursor.h"

enum {
    RAX,
    RDX,
    RCX,
    RBX,
    RSI,
    RDI,
    RBP,
    RSP,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    SLOT_COUNT
};

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define PUSH_RBP "\x55"
#define MOV_RSP_TO_RBP "\x48\x89\xe5"
#define RET "\xc3"
#define CALL "\xe8"
#define CALL_THROUGH_GOT "\xff\x15"
#define JMP_THROUGH_GOT "\xff\x25"
#define PUSH_FROM_GOT "\xff\x35"
#define PUSH_IMMEDIATE "\x68"
#define JMP "\xe9"
#define BND "\xf2"
#define NOP4 "\x0f\x1f\x40\x00"

static bool is_sigreturn(const uint8_t code[CODE_WINDOW])
{
    /* mov $15, %rax or %eax; syscall */
    return CODE_STARTS_WITH(code, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05") ||
           CODE_STARTS_WITH(code, "\xb8\x0f\0\0\0\x0f\x05");
}

/* glibc's __start_context, whose tables do not say that it is outermost. */
static bool is_fiber_start(const uint8_t code[CODE_WINDOW])
{
#define TAKE_LINK "\x48\x89\xdc\x48\x8b\x3c\x24" /* mov %rbx, %rsp; mov (%rsp), %rdi */
    return CODE_STARTS_WITH(code, TAKE_LINK) || CODE_STARTS_WITH(code, ENDBR64 TAKE_LINK);
}

/* glibc's tables end before it: test %rax, %rax; jl to the error; je past the next; ret */
static bool is_after_clone(const uint8_t code[CODE_WINDOW])
{
    return CODE_STARTS_WITH(code, "\x48\x85\xc0\x7c") && CODE_STARTS_WITH(code + 5, "\x74\x01\xc3");
}

/* The size of an instruction of one opcode byte and this ModR/M byte. */
static size_t size_with_operand(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6;
    if (mode == 3)
        return 2;
    bool has_sib = (modrm & 7) == 4;
    bool has_no_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
    return 2U + has_sib + (mode == 1 ? 1U : mode == 2 || has_no_base ? 4U : 0U);
}

/* For an instruction that ends at `end`, which is at `address`, with a distance from there. */
static uint64_t relative_to(const uint8_t *end, uint64_t address)
{
    struct cursor distance = cursor_over((struct span){end - 4, 4}, false);
    return address + (uint64_t)cursor_int(&distance, 4);
}

static enum call_kind call_before(const uint8_t code[CODE_WINDOW], uint64_t return_address,
                                  uint64_t *target)
{
    const uint8_t *end = code + CODE_WINDOW;
    bool is_direct = CODE_STARTS_WITH(end - 5, CALL);
    if (is_direct || CODE_STARTS_WITH(end - 6, CALL_THROUGH_GOT)) {
        *target = relative_to(end, return_address);
        return is_direct ? DIRECT_CALL : INDIRECT_CALL;
    }
    for (size_t size = 2; size <= 7; size++) {
        const uint8_t *start = end - size;
        if (start[0] == 0xff && (start[1] >> 3 & 7) == 2 &&
            size_with_operand(start[1], size > 2 ? start[2] : 0) == size)
            return INDIRECT_CALL;
    }
    return NOT_A_CALL;
}

static enum call_kind jump_at(const uint8_t code[CODE_WINDOW], uint64_t address, uint64_t *target)
{
    size_t prefix = CODE_STARTS_WITH(code, ENDBR64) ? 4 : 0;
    prefix += CODE_STARTS_WITH(code + prefix, BND);
    bool is_direct = CODE_STARTS_WITH(code + prefix, JMP);
    if (!is_direct && !CODE_STARTS_WITH(code + prefix, JMP_THROUGH_GOT))
        return NOT_A_CALL;
    size_t size = prefix + (is_direct ? 5 : 6);
    *target = relative_to(code + size, address + size);
    return is_direct ? DIRECT_CALL : INDIRECT_CALL;
}

static int pushed_without_frame(const uint8_t code[CODE_WINDOW])
{
    /* Lazy binding: an entry pushes its index and jumps to the first, which pushes once more. */
    if (CODE_STARTS_WITH(code, PUSH_IMMEDIATE) &&
        (CODE_STARTS_WITH(code + 5, JMP) || CODE_STARTS_WITH(code + 5, BND JMP)))
        return 0;
    if (CODE_STARTS_WITH(code, PUSH_FROM_GOT) && CODE_STARTS_WITH(code + 6, JMP_THROUGH_GOT))
        return 8;
    if (CODE_STARTS_WITH(code, JMP_THROUGH_GOT))
        return CODE_STARTS_WITH(code + 6, NOP4) ? 16 : 0;
    if (CODE_STARTS_WITH(code, MOV_RSP_TO_RBP))
        return 8;
    bool is_bare = CODE_STARTS_WITH(code, ENDBR64) || CODE_STARTS_WITH(code, BND JMP_THROUGH_GOT) ||
                   CODE_STARTS_WITH(code, PUSH_RBP MOV_RSP_TO_RBP) || CODE_STARTS_WITH(code, RET);
    return is_bare ? 0 : -1;
}

static bool is_stub(const uint8_t code[CODE_WINDOW])
{
    uint64_t slot;
    return jump_at(code, 0, &slot) == INDIRECT_CALL;
}

static bool sets_up_frame(const uint8_t code[CODE_WINDOW])
{
    return CODE_STARTS_WITH(code, PUSH_RBP MOV_RSP_TO_RBP) ||
           CODE_STARTS_WITH(code, ENDBR64 PUSH_RBP MOV_RSP_TO_RBP);
}

const struct arch arch_x86_64 = {
    .name = "x86-64",
    .machine = EM_X86_64,
    .address_size = 8,
    .first_run_count = SLOT_COUNT,
    .stack_pointer = RSP,
    .frame_pointer = RBP,
    .link_register = NO_REGISTER,
    .preserved_count = 6,
    .preserved = {RBP, RBX, R12, R13, R14, R15},
    .preserved_mask = 1 << RBP | 1 << RBX | 0xf << R12,
    .system_call_arguments = {RDI, RSI, RDX, R10, R8, R9},
    .address_mask = UINT64_MAX,
    /* clang-format off */
    .thread_status = {27, 16, SLOT_COUNT, {
        [R15] = 0, [R14] = 1, [R13] = 2, [R12] = 3, [RBP] = 4, [RBX] = 5, [R11] = 6, [R10] = 7,
        [R9] = 8, [R8] = 9, [RAX] = 10, [RCX] = 11, [RDX] = 12, [RSI] = 13, [RDI] = 14, [RSP] = 19}},
    .signal_context = {22, 21, SLOT_COUNT, {
        [R8] = 5, [R9] = 6, [R10] = 7, [R11] = 8, [R12] = 9, [R13] = 10, [R14] = 11, [R15] = 12,
        [RDI] = 13, [RSI] = 14, [RBP] = 15, [RBX] = 16, [RDX] = 17, [RAX] = 18, [RCX] = 19,
        [RSP] = 20}},
    /* clang-format on */
    .signal_context_offset = 0,
    .is_sigreturn = is_sigreturn,
    .is_fiber_start = is_fiber_start,
    .is_after_clone = is_after_clone,
    .call_before = call_before,
    .jump_at = jump_at,
    .pushed_without_frame = pushed_without_frame,
    .is_stub = is_stub,
    .sets_up_frame = sets_up_frame,
};
