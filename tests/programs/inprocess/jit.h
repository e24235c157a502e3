/* Makes functions at run time, with tables. Each has a frame of a chosen size and calls its
 * argument. */
#pragma once

#include "check.h"

#define JIT_CODE_SIZE 32

typedef void jit_function(void (*callee)(void));

struct __attribute__((packed, aligned(8))) jit_tables {
    struct __attribute__((packed)) {
        uint32_t length, id;
        uint8_t version, augmentation, code_factor, data_factor, return_column, instructions[3];
    } cie;
    struct __attribute__((packed)) {
        uint32_t length, cie_distance;
        uint64_t start, size; /* absolute, so the code may be anywhere */
        uint8_t instructions[8];
    } fde;
    uint32_t terminator;
};

static inline uint8_t *jit_map(size_t functions)
{
    void *code = mmap(NULL, functions * JIT_CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    return (uint8_t *)code;
}

/* The frame is 16 to 112 bytes. */
static inline jit_function *jit_make(uint8_t *code, struct jit_tables *tables, unsigned variant)
{
    const uint8_t size = (uint8_t)(16 + variant % 7 * 16);
#if defined(__x86_64__)
    const uint8_t below = (uint8_t)(size - 8);
    const uint8_t bytes[] = {0x48, 0x83, 0xec, below, /* sub $below, %rsp */
                             0xff, 0xd7,              /* call *%rdi */
                             0x48, 0x83, 0xc4, below, /* add $below, %rsp */
                             0xc3};
    const struct jit_tables made = {
        {12, 0, 1, 0, 1, 0x78, 16, {0x0c, 7, 8}},
        {28, 20, (uintptr_t)code, sizeof bytes, {0x90, 1, 0x44, 0x0e, size, 0x46, 0x0e, 8}},
        0};
#else
    const uint32_t bytes[] = {0xf8000ffe | (-(uint32_t)size & 0x1ff)
                                               << 12,            /* str x30, [sp, -size]! */
                              0xd63f0000,                        /* blr x0 */
                              0xf84007fe | (uint32_t)size << 12, /* ldr x30, [sp], size */
                              0xd65f03c0};
    const struct jit_tables made = {
        {12, 0, 1, 0, 4, 0x78, 30, {0x0c, 31, 0}},
        {28, 20, (uintptr_t)code, sizeof bytes, {0x41, 0x0e, size, 0x9e, (uint8_t)(size / 8)}},
        0};
#endif
    *tables = made;
    memcpy(code, bytes, sizeof bytes);
    __builtin___clear_cache((char *)code, (char *)code + sizeof bytes);
    return (jit_function *)code;
}
