/* The CPU that we run on. The functions are in host_CPU.S. */
#pragma once

#include "arch/arch.h"

#if defined(__x86_64__)
#define HOST_ARCH (&arch_x86_64)
#define HOST_IS_X86_64 true
#define HOST_SIGNS_RETURN_ADDRESSES false
#define HOST_INSTRUCTION_SHIFT 0
#elif defined(__aarch64__)
#define HOST_ARCH (&arch_aarch64)
#define HOST_IS_X86_64 false
#define HOST_SIGNS_RETURN_ADDRESSES true
#define HOST_INSTRUCTION_SHIFT 2
#else
#error "clew runs on x86-64 and AArch64"
#endif

/* The stack pointer as it was before the call to the function that this is written in. */
#if defined(__aarch64__) && defined(__clang__)
#define HOST_CALLERS_SP() __builtin_sponentry() /* clang's other one gives the frame pointer */
#else
#define HOST_CALLERS_SP() __builtin_dwarf_cfa()
#endif

/* Keeps what every walk runs on one page of code. */
#define HOT __attribute__((hot))

/*
 * Stores, by slot, the caller's stack pointer and the registers that calls preserve, as they will
 * be when this call has returned. Returns the address that it returns to.
 */
uint64_t host_capture_registers(uint64_t slots[MOST_REGISTERS]);

/*
 * Loads the registers from their slots and jumps. One that no call or landing pad expects anything
 * in is used up: r11, or x16 and x17. The shadow stack is popped up to `shadow_sp`, unless that is
 * 0.
 */
_Noreturn void host_resume(const uint64_t slots[MOST_REGISTERS], uint64_t pc, uint64_t shadow_sp);

/* Ends a signal handler, given the stack pointer that its trampoline would have. */
_Noreturn void host_sigreturn(uint64_t sp, uint64_t shadow_sp);

/* The caller's pointer into the hardware's shadow stack, or 0 if that is off. */
uint64_t host_shadow_sp(void);

/* The bits of a return address that are not its signature. */
uint64_t host_address_mask(void);

/* The length of this thread's SVE vectors in units of 64 bits, or 0 if it has none. */
uint64_t host_vector_granules(void);

/*
 * Code for a process that has just been through execve: it calls execve again, with the path in the
 * register of the fourth system-call argument, and exits with 126 if that fails.
 */
#define HOST_EXEC_CODE_SIZE 32
extern const uint8_t host_exec_code[HOST_EXEC_CODE_SIZE];
