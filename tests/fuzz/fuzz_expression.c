/* DWARF expressions as the unwinder evaluates them: for the CFA, and for where registers are. */
#include "harness/harness.h"
#include "unwind/row.h"

#define STACK ((struct range){0x10000, 0x20000})
#define LONGEST 127 /* whose length is one byte */

static bool read_stack(struct address_space *space, uint64_t address, void *buffer, size_t size)
{
    (void)space;
    memset(buffer, (int)(address & 0xff), size);
    return range_covers(STACK, address, size);
}

static void apply(const struct arch *arch, struct span block, const struct cfi_row *row)
{
    struct address_space space = {.arch = arch, .address_mask = UINT64_MAX, .read = read_stack};
    struct unwind_info info = {.fde.section = {.bytes = block, .address_size = arch->address_size}};
    struct frame frame = {.pc = 0x1000, .pc_is_exact = true};
    for (unsigned slot = 0; slot < arch->first_run_count; slot++)
        register_set(&frame.registers, slot, STACK.start + 0x100 * slot);
    row_apply(row, &info, &space, &frame);
}

void fuzz(struct span input)
{
    if (input.size > LONGEST)
        return;
    /* At the array's end, so that a read past the expression is seen. */
    uint8_t bytes[1 + LONGEST];
    uint8_t *start = bytes + LONGEST - input.size;
    *start = (uint8_t)input.size;
    memcpy(start + 1, input.data, input.size);
    struct span block = {start, 1 + input.size};

    apply(&arch_x86_64, block, &(struct cfi_row){.cfa_is_expression = true});
    struct cfi_row row = {.cfa_slot = arch_aarch64.stack_pointer, .cfa_offset = 16};
    row.rules.kinds[0] = RULE_AT_EXPRESSION;
    row.rules.kinds[RETURN_COLUMN] = RULE_IS_EXPRESSION;
    apply(&arch_aarch64, block, &row);
}
