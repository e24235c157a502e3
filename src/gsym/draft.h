/*
 * The functions of one stretch of code, on their way into an index. A draft is told the frames at
 * each address where they change, and folds them into rows and a tree of calls. Its strings have
 * numbers of its own, so threads make drafts side by side, and the index is the same for any number
 * of threads. A lack of memory is left for the arenas to remember.
 */
#pragma once

#include <clew/symbolize.h>

#include "base/range_map.h"
#include "gsym/strings.h"

/* Offsets are from the function's start. String number 0 is the empty string. */
struct draft_row {
    uint32_t offset;
    uint32_t path;
    uint32_t line;
};

/* Links are indexes within the function, and 0 ends a list. */
struct draft_range {
    uint32_t start;
    uint32_t end;
    uint32_t next;
};

struct draft_site {
    uint32_t caller;
    uint32_t name;
    uint32_t path;
    uint32_t line;
};

/* Call 0 is the function itself. */
struct draft_call {
    struct draft_site site;
    uint32_t first_child, last_child, next_sibling;
    uint32_t first_range, last_range, range_count;
};

struct draft_function {
    struct range range;
    const struct draft_row *rows;
    const struct draft_call *calls;
    const struct draft_range *ranges;
    size_t row_count; /* 0 if no row has a file */
    size_t call_count;
    size_t range_count;
    size_t record_offset; /* in the draft's `records` */
};

struct draft_strings {
    const struct numbered_string *strings;
    size_t count;
    uint32_t *in_index; /* what the index knows each by, once drafts are joined */
};

struct draft {
    struct draft_function *functions; /* by address */
    size_t function_count;
    struct draft_strings names;
    struct draft_strings paths;
    struct span records; /* once it is encoded */
};

struct draft_numbering {
    struct string_set set;
    struct table by_address; /* 1 + the number; most strings come again by the same pointer */
};

struct drafter {
    struct workspace *work;
    struct draft_numbering names;
    struct draft_numbering paths;
    struct vector functions;

    /* The function in hand. */
    uint64_t start;
    const char *row_path;
    struct vector rows;
    struct vector calls;
    struct vector ranges;
    struct vector open_calls;
    struct table calls_by_site;
};

/* The draft will be in `work->keep`. Rewind `work->scratch` after drafter_finish. */
struct drafter drafter_begin(struct workspace *work);
struct draft drafter_finish(struct drafter *drafter);

/* Functions come in order and do not overlap. Each is under 4 GB. */
void drafter_begin_function(struct drafter *drafter, uint64_t address, const char *name);
void drafter_end_function(struct drafter *drafter, uint64_t address);

/* From `address` on, the frames are these: innermost first, and at least one. */
void drafter_set_frames(struct drafter *drafter, uint64_t address, const clew_source_frame *frames,
                        size_t count);

/* From `address` on, the innermost frame is at another line. */
void drafter_set_line(struct drafter *drafter, uint64_t address, const char *path, uint32_t line);
