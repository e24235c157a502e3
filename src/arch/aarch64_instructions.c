#include "arch/instructions.h"
#include "base/cursor.h"

#define SIZE 4
#define B 0x14000000
#define B_REACH ((int64_t)1 << 27)

/* Every instruction that depends on its address, or leads elsewhere. */
static const struct pattern {
    uint32_t mask;
    uint32_t bits;
    enum instruction_kind kind;
    uint8_t distance_shift;
    uint8_t distance_width;
    bool is_movable;
} patterns[] = {
    {0xfc000000, 0x94000000, INSTRUCTION_DIRECT_CALL, 0, 26, false}, /* bl */
    {0xfc000000, B, INSTRUCTION_JUMP, 0, 26, false},
    {0xff000000, 0x54000000, INSTRUCTION_BRANCH, 5, 19, false},       /* b.cond */
    {0x7e000000, 0x34000000, INSTRUCTION_BRANCH, 5, 19, false},       /* cbz, cbnz */
    {0x7e000000, 0x36000000, INSTRUCTION_BRANCH, 5, 14, false},       /* tbz, tbnz */
    {0xfefff000, 0xd63f0000, INSTRUCTION_INDIRECT_CALL, 0, 0, false}, /* blr, blraa */
    {0xfefff000, 0xd61f0000, INSTRUCTION_INDIRECT_JUMP, 0, 0, true},  /* br */
    {0xfffff000, 0xd65f0000, INSTRUCTION_RETURN, 0, 0, true},
    {0xffe0001f, 0xd4000001, INSTRUCTION_SYSTEM_CALL, 0, 0, false}, /* svc */
    {0xff000000, 0xd4000000, INSTRUCTION_PLAIN, 0, 0, false},       /* brk */
    {0x1f000000, 0x10000000, INSTRUCTION_PLAIN, 0, 0, false},       /* adr, adrp */
    {0x3b000000, 0x18000000, INSTRUCTION_PLAIN, 0, 0, false},       /* a load of a literal */
    {0, 0, INSTRUCTION_PLAIN, 0, 0, true},
};

static const struct pattern *pattern_of(uint32_t word)
{
    const struct pattern *pattern = patterns;
    while ((word & pattern->mask) != pattern->bits)
        pattern++;
    return pattern;
}

static uint32_t word_of(const uint8_t code[CODE_WINDOW])
{
    struct cursor cursor = cursor_over((struct span){code, SIZE}, false);
    return cursor_u32(&cursor);
}

static struct instruction decode(const uint8_t code[CODE_WINDOW], uint64_t address)
{
    uint32_t word = word_of(code);
    const struct pattern *pattern = pattern_of(word);
    uint64_t span = (uint64_t)1 << pattern->distance_width;
    uint64_t field = word >> pattern->distance_shift & (span - 1);
    uint64_t distance = field < span / 2 ? field : field - span;
    return (struct instruction){pattern->kind, SIZE, address + distance * SIZE};
}

static size_t write_detour(const uint8_t code[CODE_WINDOW], uint64_t from, uint64_t to,
                           uint8_t detour[DETOUR_SIZE])
{
    int64_t back = (int64_t)(from - to);
    if (back < -B_REACH || back >= B_REACH || !pattern_of(word_of(code))->is_movable)
        return 0;
    uint32_t jump = B | ((uint32_t)(back / SIZE) & 0x03ffffff);
    memcpy(detour, code, SIZE);
    for (size_t i = 0; i < SIZE; i++)
        detour[SIZE + i] = (uint8_t)(jump >> 8 * i);
    return SIZE;
}

const struct instruction_set aarch64_instructions = {
    .trap = {0x00, 0x00, 0x20, 0xd4}, /* brk #0 */
    .trap_size = SIZE,
    .system_call_size = SIZE,
    .decode = decode,
    .write_detour = write_detour,
};
