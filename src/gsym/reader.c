#include "gsym/reader.h"

/* Runs up to the next row. `row` holds the one before. */
static ALWAYS_INLINE void run_to_row(const struct gsym_lines *lines, struct cursor *program,
                                     struct gsym_row *row)
{
    for (;;) {
        uint8_t opcode = cursor_u8(program);
        if (opcode >= GSYM_LINE_FIRST_SPECIAL) {
            uint32_t advance = opcode - GSYM_LINE_FIRST_SPECIAL;
            row->address += advance / lines->step_count;
            row->line += lines->least_step + advance % lines->step_count;
            return;
        }
        if (opcode == GSYM_LINE_ADVANCE_LINE) {
            row->line += (uint32_t)cursor_sleb(program);
        } else if (opcode == GSYM_LINE_SET_FILE) {
            row->file = (uint32_t)cursor_uleb(program);
        } else {
            row->address =
                opcode == GSYM_LINE_END ? UINT64_MAX : row->address + cursor_uleb(program);
            return;
        }
    }
}

static void start_lines(struct gsym_reader *reader)
{
    struct gsym_lines *lines = &reader->lines;
    *lines = (struct gsym_lines){.next.address = UINT64_MAX};
    if (!reader->function.lines.data)
        return;
    lines->program = cursor_over(reader->function.lines, reader->gsym->big_endian);
    lines->least_step = (uint32_t)cursor_sleb(&lines->program);
    lines->step_count = (uint32_t)cursor_sleb(&lines->program) - lines->least_step + 1;
    if (lines->step_count == 0)
        cursor_fail(&lines->program);
    lines->next =
        (struct gsym_row){reader->function.range.start, 1, (uint32_t)cursor_uleb(&lines->program)};
    run_to_row(lines, &lines->program, &lines->next);
}

static void advance_lines(struct gsym_lines *lines, uint64_t address)
{
    struct cursor program = lines->program;
    struct gsym_row row = lines->row;
    struct gsym_row next = lines->next;
    while (next.address <= address && next.address != UINT64_MAX) {
        row = next;
        run_to_row(lines, &program, &next);
    }
    lines->program = program;
    lines->row = program.failed ? (struct gsym_row){0} : row;
    lines->next = next;
}

/* Ranges are stored from the start of the caller's first one. */
static ALWAYS_INLINE struct range read_range(struct cursor *cursor, uint64_t base)
{
    uint64_t start = base + cursor_uleb(cursor);
    return (struct range){start, start + cursor_uleb(cursor)};
}

static ALWAYS_INLINE uint64_t base_of(const struct gsym_reader *reader, uint32_t index,
                                      uint32_t caller)
{
    const struct gsym_call *calls = reader->calls.items;
    return index ? calls[caller].hull.start : reader->function.range.start;
}

/* A call with children is followed by them, and then by a call with no ranges. */
static bool read_calls(struct gsym_reader *reader)
{
    struct cursor cursor = cursor_over(reader->function.calls, reader->gsym->big_endian);
    uint32_t open = 0;
    while (!cursor.failed) {
        uint32_t index = (uint32_t)reader->calls.count;
        struct gsym_call call = {.ranges = cursor.at, .caller = open, .end = index + 1};
        uint64_t range_count = cursor_uleb(&cursor);
        if (range_count == 0) {
            struct gsym_call *calls = reader->calls.items;
            if (index)
                calls[open].end = index;
            if (open == 0)
                break;
            open = calls[open].caller;
            continue;
        }
        uint64_t base = base_of(reader, index, open);
        call.hull = read_range(&cursor, base);
        while (--range_count && !cursor.failed)
            call.hull.end = read_range(&cursor, base).end;
        bool has_children = cursor_u8(&cursor);
        call.name = cursor_u32(&cursor);
        call.file = (uint32_t)cursor_uleb(&cursor);
        call.line = (uint32_t)cursor_uleb(&cursor);
        if (!VECTOR_PUSH(&reader->calls, call))
            return false;
        if (has_children)
            open = index;
        else if (index == 0)
            break;
    }
    return !cursor.failed;
}

static bool enter_function(struct gsym_reader *reader, uint64_t address)
{
    struct gsym_function function;
    if (!gsym_find_function(reader->gsym, address, &function, &reader->served))
        return false;
    reader->function = function;
    reader->calls.count = 0;
    if (function.calls.data && !read_calls(reader)) {
        reader->calls.count = 0;
        reader->function.is_damaged |= !reader->calls.arena->exhausted;
    }
    start_lines(reader);
    return true;
}

bool gsym_reader_seek(struct gsym_reader *reader, uint64_t address)
{
    if (!range_holds(reader->served, address)) {
        if (!enter_function(reader, address))
            return false;
    } else if (address < reader->lines.row.address) {
        start_lines(reader);
    }
    advance_lines(&reader->lines, address);
    reader->function.is_damaged |= reader->lines.program.failed;
    return true;
}

static bool call_holds(const struct gsym_reader *reader, uint32_t index, uint64_t address)
{
    const struct gsym_call *call = (const struct gsym_call *)reader->calls.items + index;
    if (!range_holds(call->hull, address))
        return false;
    struct cursor cursor = cursor_over(reader->function.calls, reader->gsym->big_endian);
    cursor.at = call->ranges;
    uint64_t base = base_of(reader, index, call->caller);
    for (uint64_t count = cursor_uleb(&cursor); count; count--) {
        struct range range = read_range(&cursor, base);
        if (address < range.end)
            return address >= range.start;
    }
    return false;
}

uint32_t gsym_reader_call_at(const struct gsym_reader *reader, uint64_t address)
{
    const struct gsym_call *calls = reader->calls.items;
    uint32_t found = 0;
    for (uint32_t next = 1; next < reader->calls.count && next < calls[found].end;) {
        if (call_holds(reader, next, address))
            found = next++;
        else
            next = calls[next].end;
    }
    return found;
}
