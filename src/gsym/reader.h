/*
 * From address to line and inlined calls. Both are stored as streams that can only be read from the
 * start, so a reader keeps its place in one function: rising addresses cost one pass in all.
 */
#pragma once

#include "gsym/gsym.h"

struct gsym_row {
    uint64_t address;
    uint32_t file;
    uint32_t line;
};

/* One inlined call, or at index 0 the function itself. Its descendants follow it. */
struct gsym_call {
    struct range hull;     /* of its ranges */
    const uint8_t *ranges; /* as stored */
    uint32_t caller;
    uint32_t end; /* the index after its last descendant */
    uint32_t name;
    uint32_t file;
    uint32_t line;
};

struct gsym_lines {
    struct cursor program;
    uint32_t least_step; /* of the line, by a special opcode; wraps around to go back */
    uint32_t step_count;
    struct gsym_row row;
    struct gsym_row next; /* at UINT64_MAX after the last */
};

/* Belongs to one thread. Set `gsym` and `calls`, and zero the rest. */
struct gsym_reader {
    const struct gsym *gsym;
    struct vector calls; /* of gsym_call */
    struct gsym_function function;
    struct range served;     /* by `function` */
    struct gsym_lines lines; /* `row` is the answer */
};

/* Moves to an address. False if no function holds it. */
bool gsym_reader_seek(struct gsym_reader *reader, uint64_t address);

/* The index of the innermost call at the address that was sought; 0 if there is none. */
uint32_t gsym_reader_call_at(const struct gsym_reader *reader, uint64_t address);
