#include "arch/instructions.h"
#include "base/cursor.h"

#define SIZE 4
#define B 0x14000000
#define B_REACH ((int64_t)1 << 27)

struct pattern {
    uint32_t mask;
    uint32_t bits;
};

static const struct pattern bl = {0xfc000000, 0x94000000};
static const struct pattern blr = {0xfefff000, 0xd63f0000}; /* with the signed forms */
static const struct pattern br = {0xfefff000, 0xd61f0000};
static const struct pattern svc = {0xffe0001f, 0xd4000001};

/* These depend on their address, or raise an exception there. */
static const struct pattern unmovable[] = {
    {0x1f000000, 0x10000000}, /* adr, adrp */
    {0x3b000000, 0x18000000}, /* a load of a literal */
    {0x7c000000, 0x14000000}, /* b, bl */
    {0xff000000, 0x54000000}, /* b.cond */
    {0x7c000000, 0x34000000}, /* cbz, cbnz, tbz, tbnz */
    {0xff000000, 0xd4000000}, /* svc, brk */
    {0xfefff000, 0xd63f0000}, /* blr */
};

static bool matches(uint32_t word, struct pattern pattern)
{
    return (word & pattern.mask) == pattern.bits;
}

static uint32_t word_of(const uint8_t code[CODE_WINDOW])
{
    struct cursor cursor = cursor_over((struct span){code, SIZE}, false);
    return cursor_u32(&cursor);
}

static struct instruction decode(const uint8_t code[CODE_WINDOW], uint64_t address)
{
    uint32_t word = word_of(code);
    enum instruction_kind kind = matches(word, bl)    ? INSTRUCTION_DIRECT_CALL
                                 : matches(word, blr) ? INSTRUCTION_INDIRECT_CALL
                                 : matches(word, br)  ? INSTRUCTION_INDIRECT_JUMP
                                 : matches(word, svc) ? INSTRUCTION_SYSTEM_CALL
                                                      : INSTRUCTION_PLAIN;
    int64_t distance = (int32_t)(word << 6) / (1 << 4);
    return (struct instruction){kind, SIZE, address + (uint64_t)distance};
}

static size_t write_detour(const uint8_t code[CODE_WINDOW], uint64_t from, uint64_t to,
                           uint8_t detour[DETOUR_SIZE])
{
    int64_t back = (int64_t)(from - to);
    if (back < -B_REACH || back >= B_REACH)
        return 0;
    for (size_t i = 0; i < COUNT_OF(unmovable); i++) {
        if (matches(word_of(code), unmovable[i]))
            return 0;
    }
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
