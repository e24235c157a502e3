/* The size of an instruction, and what in it depends on its address. Intel's manual, volume 2. */
#include "arch/instructions.h"
#include "base/cursor.h"

#define LONGEST_INSTRUCTION 15

/*
 * What follows each opcode, sixteen to a row:
 *   .  nothing     b  a byte           w  two bytes   z  two or four    m  ModR/M
 *   B  ModR/M, b   Z  ModR/M, z        e  w and b     v  z, or eight    o  an address
 *   j  a short distance                J  a long one  t  ModR/M, and for `test` an operand
 *   p  it is a prefix                  !  invalid, or something that is never moved
 */
static const char one_byte[256 + 1] = "mmmmbz!!mmmmbz!!"
                                      "mmmmbz!!mmmmbz!!"
                                      "mmmmbzp!mmmmbzp!"
                                      "mmmmbzp!mmmmbzp!"
                                      "pppppppppppppppp"
                                      "................"
                                      "!!!mppppzZbB...."
                                      "jjjjjjjjjjjjjjjj"
                                      "BZ!Bmmmmmmmmmmmm"
                                      "..........!....."
                                      "oooo....bz......"
                                      "bbbbbbbbvvvvvvvv"
                                      "BBw.!!BZe.!!!!!!"
                                      "mmmm!!!.mmmmmmmm"
                                      "!!!!bbbbJJ!j...."
                                      "p!pp..tt......mm";

/* After 0x0f. */
static const char two_bytes[256 + 1] = "mmmm!.!!!!!.!m.!"
                                       "mmmmmmmmmmmmmmmm"
                                       "!!!!!!!!mmmmmmmm"
                                       "!.!.!!!!!!!!!!!!"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm"
                                       "BBBBmmm.!!!!mmmm"
                                       "JJJJJJJJJJJJJJJJ"
                                       "mmmmmmmmmmmmmmmm"
                                       "...mBm!!..!mBmmm"
                                       "mmmmmmmmmmBmmmmm"
                                       "mmBmBBBm........"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm";

enum {
    OPERAND_SIZE_PREFIX = 0x66,
    ADDRESS_SIZE_PREFIX = 0x67,
    EVEX = 0x62,
    VEX3 = 0xc4,
    VEX2 = 0xc5,
    XOP_OR_POP = 0x8f,
    ESCAPE = 0x0f,
    ESCAPED = 0x100, /* added to an opcode that is not of the one-byte map */
    SYSCALL = ESCAPED | 0x05,
    LONG_CONDITIONAL_JUMP = 0x80,
    LEA = 0x8d,
    RETURN_AND_POP = 0xc2,
    RETURN = 0xc3,
    CALL = 0xe8,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    MOV_OR_XBEGIN = 0xc7,
    XBEGIN_MODRM = 0xf8,
    BYTE_TEST_GROUP = 0xf6,
    CALL_AND_JUMP_GROUP = 0xff,
};

struct shape {
    size_t size; /* 0 if it is not understood */
    unsigned opcode;
    uint8_t modrm;
    size_t relative_at; /* where an operand's distance from the next instruction is, or 0 */
    bool is_branch;
    int64_t distance; /* of that operand, or of the branch */
    bool has_short_operands;
    bool has_short_addresses;
    bool is_wide;
};

static int operands_in_map(unsigned map, uint8_t opcode)
{
    if (map == 1)
        return two_bytes[opcode];
    return map == 3 ? 'B' : map == 2 || map == 5 || map == 6 ? 'm' : '!';
}

/* Reads up to the opcode, and returns its letter. */
static int read_opcode(struct cursor *cursor, struct shape *shape)
{
    uint8_t byte = cursor_u8(cursor);
    for (; one_byte[byte] == 'p'; byte = cursor_u8(cursor)) {
        shape->has_short_operands |= byte == OPERAND_SIZE_PREFIX;
        shape->has_short_addresses |= byte == ADDRESS_SIZE_PREFIX;
        shape->is_wide = (byte & 0xf8) == 0x48;
    }
    shape->opcode = byte;
    unsigned map = 1;
    if (byte == VEX2) {
        cursor_skip(cursor, 1);
    } else if (byte == VEX3 || byte == EVEX) {
        map = cursor_u8(cursor) & (byte == VEX3 ? 0x1f : 0x07);
        cursor_skip(cursor, byte == VEX3 ? 1 : 2);
    } else if (byte != ESCAPE) {
        return one_byte[byte];
    }
    uint8_t opcode = cursor_u8(cursor);
    if (byte == ESCAPE && (opcode == 0x38 || opcode == 0x3a)) {
        map = opcode == 0x38 ? 2 : 3;
        opcode = cursor_u8(cursor);
    }
    shape->opcode = map * ESCAPED | opcode;
    int operands = operands_in_map(map, opcode);
    /* EVEX has given a use to 0x78 to 0x7b. */
    return byte == EVEX && map == 1 && operands == '!' ? 'm' : operands;
}

static void read_modrm(struct cursor *cursor, const uint8_t *code, struct shape *shape)
{
    shape->modrm = cursor_u8(cursor);
    unsigned mode = shape->modrm >> 6;
    unsigned base = shape->modrm & 7;
    if (mode == 0 && base == 5) {
        shape->relative_at = (size_t)(cursor->at - code);
        shape->distance = cursor_int(cursor, 4);
        return;
    }
    if (mode != 3 && base == 4)
        base = cursor_u8(cursor) & 7;
    cursor_skip(cursor, mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

static unsigned group_member(const struct shape *shape)
{
    return shape->modrm >> 3 & 7;
}

static size_t immediate_size(int operands, const struct shape *shape)
{
    size_t usual = shape->has_short_operands && !shape->is_wide ? 2 : 4;
    switch (operands) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return shape->is_wide ? 8 : usual;
    case 'o':
        return shape->has_short_addresses ? 4 : 8;
    case 't':
        return group_member(shape) > 1 ? 0 : shape->opcode == BYTE_TEST_GROUP ? 1 : usual;
    default:
        return 0;
    }
}

static struct shape measure(const uint8_t code[CODE_WINDOW])
{
    struct shape shape = {0};
    struct cursor cursor = cursor_over((struct span){code, LONGEST_INSTRUCTION}, false);
    int operands = read_opcode(&cursor, &shape);
    if (strchr("mBZt", operands))
        read_modrm(&cursor, code, &shape);
    cursor_skip(&cursor, immediate_size(operands, &shape));
    shape.is_branch = operands == 'j' || operands == 'J';
    if (shape.is_branch)
        shape.distance = cursor_int(&cursor, operands == 'j' ? 1 : 4);
    bool is_odd = (shape.opcode == XOP_OR_POP && group_member(&shape) != 0) ||
                  (shape.opcode == MOV_OR_XBEGIN && shape.modrm == XBEGIN_MODRM);
    if (operands != '!' && !is_odd && !cursor.failed)
        shape.size = (size_t)(cursor.at - code);
    return shape;
}

static enum instruction_kind kind_of(const struct shape *shape)
{
    unsigned member = shape->opcode == CALL_AND_JUMP_GROUP ? group_member(shape) : 0;
    if (!shape->size)
        return INSTRUCTION_UNKNOWN;
    if (shape->opcode == CALL)
        return INSTRUCTION_DIRECT_CALL;
    if (shape->is_branch)
        return shape->opcode == JUMP || shape->opcode == SHORT_JUMP ? INSTRUCTION_JUMP
                                                                    : INSTRUCTION_BRANCH;
    if (shape->opcode == RETURN || shape->opcode == RETURN_AND_POP)
        return INSTRUCTION_RETURN;
    if (shape->opcode == LEA && shape->relative_at)
        return INSTRUCTION_ADDRESS;
    if (member == 2 || member == 3)
        return INSTRUCTION_INDIRECT_CALL;
    if (member == 4 || member == 5)
        return INSTRUCTION_INDIRECT_JUMP;
    return shape->opcode == SYSCALL ? INSTRUCTION_SYSTEM_CALL : INSTRUCTION_PLAIN;
}

static struct instruction decode(const uint8_t code[CODE_WINDOW], uint64_t address)
{
    struct shape shape = measure(code);
    return (struct instruction){kind_of(&shape), (uint8_t)shape.size,
                                address + shape.size + (uint64_t)shape.distance};
}

static void store(uint8_t *bytes, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

/* Rewrites a branch in its long form, and returns where the distance goes. */
static size_t write_long_branch(unsigned opcode, uint8_t *out)
{
    if (opcode == JUMP || opcode == SHORT_JUMP) {
        out[0] = JUMP;
        return 1;
    }
    out[0] = ESCAPE;
    out[1] = (uint8_t)(LONG_CONDITIONAL_JUMP | (opcode & 0xf));
    return 2;
}

static size_t write_detour(const uint8_t code[CODE_WINDOW], uint64_t from, uint64_t to,
                           uint8_t detour[DETOUR_SIZE])
{
    static const uint8_t jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    struct shape shape = measure(code);
    enum instruction_kind kind = kind_of(&shape);
    if (kind == INSTRUCTION_UNKNOWN || is_call((struct instruction){.kind = kind}) ||
        (shape.relative_at && shape.has_short_addresses))
        return 0;
    uint64_t next = from + shape.size;
    size_t size = shape.size;
    size_t distance_at = shape.relative_at;
    memcpy(detour, code, size);
    if (shape.is_branch) {
        distance_at = write_long_branch(shape.opcode, detour);
        size = distance_at + 4;
    }
    if (distance_at) {
        int64_t distance = (int64_t)(next - (to + size)) + shape.distance;
        if (distance != (int32_t)distance)
            return 0;
        store(detour + distance_at, (uint64_t)distance, 4);
    }
    memcpy(detour + size, jump_through_next_word, sizeof jump_through_next_word);
    store(detour + size + sizeof jump_through_next_word, next, 8);
    return size;
}

const struct instruction_set x86_64_instructions = {
    .trap = {0xcc},
    .trap_size = 1,
    .trap_advance = 1,
    .system_call_size = 2,
    .decode = decode,
    .write_detour = write_detour,
};
