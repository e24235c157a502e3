#include "profile/sample.h"

#include <elf.h>

#define WORD sizeof(uint64_t)

enum {
    BRANCHES_HAVE_INDEX = 1 << 17,
    BRANCHES_HAVE_COUNTERS = 1 << 19,
};

enum register_width {
    REGISTERS_NONE,
    REGISTERS_32_BIT,
};

static uint64_t take_if(struct cursor *cursor, uint64_t is_there)
{
    return is_there ? cursor_u64(cursor) : 0;
}

static struct cursor take_array(struct cursor *cursor, uint64_t count, uint64_t words_each)
{
    return cursor_take(cursor, min_u64(count, UINT32_MAX) * words_each * WORD);
}

static uint64_t count_of(uint64_t bits)
{
    return (uint64_t)__builtin_popcountll(bits);
}

#define COUNTER_TIMES (COUNTER_TIME_ENABLED | COUNTER_TIME_RUNNING)

/* The times come before a group's values, and after a lone one. */
static struct cursor take_counters(struct cursor *cursor, uint64_t fields)
{
    uint64_t words_each = 1 + count_of(fields & (COUNTER_ID | COUNTER_LOST));
    if (!(fields & COUNTER_GROUP))
        return take_array(cursor, 1, words_each + count_of(fields & COUNTER_TIMES));
    uint64_t count = cursor_u64(cursor);
    take_array(cursor, 1, count_of(fields & COUNTER_TIMES));
    return take_array(cursor, count, words_each);
}

bool sample_next_counter(struct sample *sample, uint64_t *id, uint64_t *value)
{
    uint64_t fields = sample->event->counter_fields;
    struct cursor *cursor = &sample->counters;
    *value = cursor_u64(cursor);
    if (!(fields & COUNTER_GROUP))
        take_array(cursor, 1, count_of(fields & COUNTER_TIMES));
    *id = take_if(cursor, fields & COUNTER_ID);
    take_if(cursor, fields & COUNTER_LOST);
    return !cursor->failed;
}

static void skip_branches(struct cursor *cursor, uint64_t fields)
{
    uint64_t count = cursor_u64(cursor);
    take_if(cursor, fields & BRANCHES_HAVE_INDEX);
    take_array(cursor, count, fields & BRANCHES_HAVE_COUNTERS ? 4 : 3);
}

static void take_user_state(struct cursor *cursor, struct sample *sample)
{
    const struct event *event = sample->event;
    uint64_t width = take_if(cursor, event->fields & SAMPLE_REGISTERS);
    sample->is_32_bit = width == REGISTERS_32_BIT;
    if (width != REGISTERS_NONE)
        sample->registers = take_array(cursor, count_of(event->register_mask), 1);
    struct span room = cursor_bytes(cursor, take_if(cursor, event->fields & SAMPLE_STACK));
    sample->stack = span_slice(room, 0, take_if(cursor, room.size));
    sample->copy_is_full = sample->stack.size == room.size;
}

bool sample_decode(struct sample *sample, struct event *event, const struct record *record)
{
    struct cursor cursor = record->body;
    uint64_t fields = event->fields;
    *sample = (struct sample){.event = event, .mode = record_mode(record)};
    take_if(&cursor, fields & SAMPLE_IDENTIFIER);
    sample->ip = take_if(&cursor, fields & SAMPLE_IP);
    sample->pid = fields & SAMPLE_TID ? cursor_u32(&cursor) : UINT32_MAX;
    sample->tid = fields & SAMPLE_TID ? cursor_u32(&cursor) : UINT32_MAX;
    sample->time = take_if(&cursor, fields & SAMPLE_TIME);
    take_array(&cursor, 1, count_of(fields & (SAMPLE_ADDRESS | SAMPLE_ID | SAMPLE_STREAM_ID)));
    if (fields & SAMPLE_CPU) {
        sample->cpu = cursor_u32(&cursor);
        cursor_u32(&cursor);
    }
    sample->period = fields & SAMPLE_PERIOD ? cursor_u64(&cursor) : event->period;
    if (fields & SAMPLE_COUNTERS)
        sample->counters = take_counters(&cursor, event->counter_fields);
    if (fields & SAMPLE_CHAIN)
        sample->chain = take_array(&cursor, cursor_u64(&cursor), 1);
    if (fields & SAMPLE_RAW)
        cursor_skip(&cursor, cursor_u32(&cursor));
    if (fields & SAMPLE_BRANCHES)
        skip_branches(&cursor, event->branch_fields);
    take_user_state(&cursor, sample);
    return !cursor.failed;
}

static struct span keep_bytes(struct span bytes, struct arena *arena)
{
    const uint8_t *copy = bytes.size ? arena_copy(arena, bytes.data, bytes.size) : NULL;
    return (struct span){copy, copy ? bytes.size : 0};
}

static void keep_words(struct cursor *words, struct arena *arena)
{
    *words = cursor_over(keep_bytes(cursor_rest(words), arena), words->big_endian);
}

struct sample *sample_keep(const struct sample *sample, struct arena *arena)
{
    struct sample *kept = arena_copy(arena, sample, sizeof *sample);
    if (!kept)
        return NULL;
    keep_words(&kept->counters, arena);
    keep_words(&kept->chain, arena);
    keep_words(&kept->registers, arena);
    kept->stack = keep_bytes(kept->stack, arena);
    return kept;
}

/* DWARF's number for each of perf's, which are in the kernel's <asm/perf_regs.h>. */
enum {
    THE_PC = NO_REGISTER - 1,
    UNUSED = NO_REGISTER,
};

static unsigned dwarf_number(const struct arch *arch, unsigned number)
{
    /* ax, bx, cx, dx, si, di, bp, sp, ip, the flags, six segments, and r8 on. */
    static const uint8_t x86_64[] = {0,      3,      2,      1,      4,      5,      6,      7,
                                     THE_PC, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED,
                                     8,      9,      10,     11,     12,     13,     14,     15};
    static const uint8_t x86_32[] = {0, 3, 1, 2, 6, 7, 5, 4, THE_PC};
    if (arch->machine == EM_386)
        return number < COUNT_OF(x86_32) ? x86_32[number] : UNUSED;
    if (arch->machine == EM_X86_64)
        return number < COUNT_OF(x86_64) ? x86_64[number] : UNUSED;
    return number < 32 ? number : number == 32 ? THE_PC : UNUSED;
}

bool sample_user_frame(const struct sample *sample, const struct arch *arch, struct frame *frame)
{
    struct cursor words = sample->registers;
    bool has_pc = false;
    *frame = (struct frame){.pc_is_exact = true};
    for (uint64_t left = sample->event->register_mask; left && !cursor_at_end(&words);
         left &= left - 1) {
        unsigned number = dwarf_number(arch, (unsigned)__builtin_ctzll(left));
        uint64_t value = cursor_u64(&words) & all_ones(arch->address_size);
        if (number == THE_PC) {
            frame->pc = value;
            has_pc = true;
        } else if (arch_slot(arch, number) != NO_REGISTER) {
            register_set(&frame->registers, arch_slot(arch, number), value);
        }
    }
    return has_pc;
}

uint16_t machine_of_registers(uint64_t register_mask)
{
    const uint64_t x86_64 = 0xff0fff;
    const uint64_t aarch64 = 0x1ffffffff;
    const uint64_t vector_length = (uint64_t)1 << 46;
    return register_mask == x86_64                       ? EM_X86_64
           : (register_mask & ~vector_length) == aarch64 ? EM_AARCH64
                                                         : EM_NONE;
}
