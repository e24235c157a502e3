#include <elf.h>

#include "arch/arch.h"

enum {
    EAX,
    ECX,
    EDX,
    EBX,
    ESP,
    EBP,
    ESI,
    EDI,
    SLOT_COUNT
};

#define PUSH_EBP "\x55"
#define MOV_ESP_TO_EBP "\x89\xe5"
#define RET "\xc3"

/* A handler with no siginfo_t has an older kind of frame: its argument, and then the registers. */
#define RT_SIGRETURN "\xb8\xad\0\0\0\xcd\x80"  /* mov $173, %eax; int $0x80 */
#define SIGRETURN "\x58\xb8\x77\0\0\0\xcd\x80" /* pop %eax; mov $119, %eax; int $0x80 */
#define REGISTERS_IN_CONTEXT 20

static bool is_sigreturn(const uint8_t code[CODE_WINDOW])
{
    return CODE_STARTS_WITH(code, RT_SIGRETURN) || CODE_STARTS_WITH(code, SIGRETURN);
}

static int signal_context_offset_for(const uint8_t code[CODE_WINDOW])
{
    return CODE_STARTS_WITH(code, SIGRETURN) ? 4 - REGISTERS_IN_CONTEXT
                                             : 3 * 4 + 128; /* the arguments and the siginfo_t */
}

/* Calls are encoded as on x86-64, but none is relative to the pc unless it is direct. */
static enum call_kind call_before(const uint8_t code[CODE_WINDOW], uint64_t return_address,
                                  uint64_t *target)
{
    enum call_kind kind = arch_x86_64.call_before(code, return_address, target);
    *target = kind == DIRECT_CALL ? (uint32_t)*target : 0;
    return kind;
}

static bool sets_up_frame(const uint8_t code[CODE_WINDOW])
{
    return CODE_STARTS_WITH(code, PUSH_EBP MOV_ESP_TO_EBP);
}

static int pushed_without_frame(const uint8_t code[CODE_WINDOW])
{
    if (CODE_STARTS_WITH(code, MOV_ESP_TO_EBP))
        return 4;
    return sets_up_frame(code) || CODE_STARTS_WITH(code, RET) ? 0 : -1;
}

const struct arch arch_i386 = {
    .name = "i386",
    .machine = EM_386,
    .address_size = 4,
    .first_run_count = SLOT_COUNT,
    .stack_pointer = ESP,
    .frame_pointer = EBP,
    .link_register = NO_REGISTER,
    .preserved_count = 4,
    .preserved = {EBP, EBX, ESI, EDI},
    .preserved_mask = 1 << EBP | 1 << EBX | 1 << ESI | 1 << EDI,
    .system_call_arguments = {EBX, ECX, EDX, ESI, EDI, EBP},
    .address_mask = UINT32_MAX,
    /* clang-format off */
    .thread_status = {17, 12, SLOT_COUNT, {
        [EBX] = 0, [ECX] = 1, [EDX] = 2, [ESI] = 3, [EDI] = 4, [EBP] = 5, [EAX] = 6, [ESP] = 15}},
    .signal_context = {20, 19, SLOT_COUNT, {
        [EDI] = 9, [ESI] = 10, [EBP] = 11, [ESP] = 12, [EBX] = 13, [EDX] = 14, [ECX] = 15,
        [EAX] = 16}},
    /* clang-format on */
    .signal_context_offset_for = signal_context_offset_for,
    .is_sigreturn = is_sigreturn,
    .call_before = call_before,
    .pushed_without_frame = pushed_without_frame,
    .sets_up_frame = sets_up_frame,
};
