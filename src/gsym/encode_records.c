/* Each function's record: its line program and its tree of inlined calls. */
#include "gsym/encode.h"
#include "gsym/format.h"

/* The steps between lines that a special opcode can take. */
#define LEAST_LINE_STEP (-3)
#define LINE_STEP_COUNT 10

/* The most that each part of a record can take. A 32-bit number takes up to 5 bytes. */
#define MOST_FOR_FUNCTION 48
#define MOST_FOR_ROW 18
#define MOST_FOR_CALL 21
#define MOST_FOR_RANGE 10

static ALWAYS_INLINE uint8_t *put_uleb(uint8_t *out, uint32_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static ALWAYS_INLINE uint8_t *put_sleb(uint8_t *out, int64_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)(value & 0x7f);
    return out;
}

static ALWAYS_INLINE uint8_t *put_advance(uint8_t *out, uint32_t distance, int64_t line_step)
{
    uint64_t step_index = (uint64_t)(line_step - LEAST_LINE_STEP);
    uint64_t special = GSYM_LINE_FIRST_SPECIAL + (uint64_t)distance * LINE_STEP_COUNT;
    if (step_index >= LINE_STEP_COUNT || special + step_index > UINT8_MAX) {
        if (line_step) {
            *out++ = GSYM_LINE_ADVANCE_LINE;
            out = put_sleb(out, line_step);
        }
        step_index = -LEAST_LINE_STEP;
    }
    if (special + step_index > UINT8_MAX) {
        *out++ = GSYM_LINE_ADVANCE_ADDRESS;
        return put_uleb(out, distance);
    }
    *out++ = (uint8_t)(special + step_index);
    return out;
}

static uint8_t *put_lines(uint8_t *out, const struct draft *draft,
                          const struct draft_function *function)
{
    struct draft_row last = {.line = function->rows[0].line};
    uint32_t file = 1;
    out = put_sleb(out, LEAST_LINE_STEP);
    out = put_sleb(out, LEAST_LINE_STEP + LINE_STEP_COUNT - 1);
    out = put_uleb(out, last.line);
    for (size_t i = 0; i < function->row_count; i++) {
        struct draft_row row = function->rows[i];
        if (draft->paths.in_index[row.path] != file) {
            file = draft->paths.in_index[row.path];
            *out++ = GSYM_LINE_SET_FILE;
            out = put_uleb(out, file);
        }
        out = put_advance(out, row.offset - last.offset, (int64_t)row.line - last.line);
        last = row;
    }
    *out++ = GSYM_LINE_END;
    return out;
}

static uint8_t *put_call(uint8_t *out, const struct draft *draft,
                         const struct draft_function *function, const struct draft_call *call)
{
    uint32_t base = function->ranges[function->calls[call->site.caller].first_range].start;
    out = put_uleb(out, call->range_count);
    for (uint32_t i = 0, next = call->first_range; i < call->range_count; i++) {
        struct draft_range range = function->ranges[next];
        out = put_uleb(out, range.start - base);
        out = put_uleb(out, range.end - range.start);
        next = range.next;
    }
    *out++ = call->first_child != 0;
    out = put_uint(out, draft->names.in_index[call->site.name], 4);
    out = put_uleb(out, draft->paths.in_index[call->site.path]);
    return put_uleb(out, call->site.line);
}

static uint8_t *put_calls(uint8_t *out, const struct draft *draft,
                          const struct draft_function *function)
{
    const struct draft_call *calls = function->calls;
    uint32_t index = 0;
    do {
        out = put_call(out, draft, function, &calls[index]);
        if (calls[index].first_child) {
            index = calls[index].first_child;
            continue;
        }
        for (; index && !calls[index].next_sibling; index = calls[index].site.caller)
            *out++ = 0; /* the end of a list of children */
        index = calls[index].next_sibling;
    } while (index);
    return out;
}

#define CHUNK_HEADER_SIZE 8

/* Puts the header before a chunk that has been written up to `end`. */
static uint8_t *close_chunk(uint8_t *header, enum gsym_chunk type, uint8_t *end)
{
    put_uint(put_uint(header, type, 4), (size_t)(end - header) - CHUNK_HEADER_SIZE, 4);
    return end;
}

static uint8_t *put_function(uint8_t *out, const struct draft *draft,
                             const struct draft_function *function)
{
    out = put_uint(out, function->range.end - function->range.start, 4);
    out = put_uint(out, draft->names.in_index[function->calls[0].site.name], 4);
    if (function->row_count)
        out =
            close_chunk(out, GSYM_CHUNK_LINES, put_lines(out + CHUNK_HEADER_SIZE, draft, function));
    if (function->call_count > 1)
        out =
            close_chunk(out, GSYM_CHUNK_CALLS, put_calls(out + CHUNK_HEADER_SIZE, draft, function));
    out = close_chunk(out, GSYM_CHUNK_END, out + CHUNK_HEADER_SIZE);
    return put_uint(out, 0, -(uintptr_t)out % 4);
}

void gsym_encode(struct draft *draft, struct arena *arena)
{
    size_t most = 0;
    for (size_t i = 0; i < draft->function_count; i++) {
        const struct draft_function *function = &draft->functions[i];
        most += MOST_FOR_FUNCTION + function->row_count * MOST_FOR_ROW +
                function->call_count * MOST_FOR_CALL + function->range_count * MOST_FOR_RANGE;
    }
    uint8_t *records = arena_alloc(arena, most);
    if (!records)
        return;
    size_t size = 0;
    for (size_t i = 0; i < draft->function_count; i++) {
        draft->functions[i].record_offset = size;
        size = (size_t)(put_function(records + size, draft, &draft->functions[i]) - records);
    }
    draft->records = (struct span){arena_resize(arena, records, most, size), size};
}
