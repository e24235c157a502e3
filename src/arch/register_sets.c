#include "arch/register_sets.h"

#include <elf.h>

/* Stands for a number where DWARF has none. */
#define THREAD_POINTER UINT16_MAX

/* Consecutive registers that unwinding does not track. */
static const struct run {
    uint16_t machine;
    uint16_t first;
    uint16_t count;
    struct register_place place;
} runs[] = {
    {EM_X86_64, 16, 1, {NT_PRSTATUS, 128, 8}},   /* rip */
    {EM_X86_64, 17, 16, {NT_FPREGSET, 160, 16}}, /* xmm0 */
    {EM_X86_64, 33, 8, {NT_FPREGSET, 32, 16}},   /* st0 */
    {EM_X86_64, 49, 1, {NT_PRSTATUS, 144, 8}},   /* rflags */
    {EM_X86_64, 50, 1, {NT_PRSTATUS, 192, 8}},   /* es */
    {EM_X86_64, 51, 1, {NT_PRSTATUS, 136, 8}},   /* cs */
    {EM_X86_64, 52, 1, {NT_PRSTATUS, 160, 8}},   /* ss */
    {EM_X86_64, 53, 1, {NT_PRSTATUS, 184, 8}},   /* ds */
    {EM_X86_64, 54, 2, {NT_PRSTATUS, 200, 8}},   /* fs, gs */
    {EM_X86_64, 58, 2, {NT_PRSTATUS, 168, 8}},   /* fs_base, gs_base */
    {EM_X86_64, THREAD_POINTER, 1, {NT_PRSTATUS, 168, 8}},
    {EM_AARCH64, 32, 1, {NT_PRSTATUS, 256, 8}}, /* pc */
    {EM_AARCH64, 64, 32, {NT_FPREGSET, 0, 16}}, /* v0 */
    {EM_AARCH64, THREAD_POINTER, 1, {NT_ARM_TLS, 0, 8}},
    {EM_386, 11, 8, {NT_FPREGSET, 28, 10}},  /* st0 */
    {EM_386, 21, 8, {NT_PRXFPREG, 160, 16}}, /* xmm0 */
    {EM_RISCV, 32, 32, {NT_FPREGSET, 0, 8}}, /* f0 */
    {EM_RISCV, THREAD_POINTER, 1, {NT_PRSTATUS, 32, 8}},
    {EM_PPC64, 32, 32, {NT_FPREGSET, 0, 8}}, /* f0 */
    {EM_PPC64, THREAD_POINTER, 1, {NT_PRSTATUS, 104, 8}},
};

static struct register_place place_in_runs(const struct arch *arch, uint64_t number)
{
    for (const struct run *run = runs; run < runs + COUNT_OF(runs); run++) {
        if (run->machine == arch->machine && number - run->first < run->count) {
            struct register_place place = run->place;
            place.offset = (uint16_t)(place.offset + (number - run->first) * place.size);
            return place;
        }
    }
    return (struct register_place){0};
}

struct register_place register_place_of(const struct arch *arch, uint64_t number)
{
    uint8_t slot = arch_slot(arch, number);
    if (slot >= arch->thread_status.slot_count)
        return number < THREAD_POINTER ? place_in_runs(arch, number) : (struct register_place){0};
    uint16_t word = arch->address_size;
    return (struct register_place){NT_PRSTATUS, (uint16_t)(word * arch->thread_status.words[slot]),
                                   word};
}

struct register_place thread_pointer_place(const struct arch *arch)
{
    return place_in_runs(arch, THREAD_POINTER);
}
