/* A text report as it is being written. */
#pragma once

#include <clew/stacks.h>

#include "base/table.h"
#include "base/writer.h"

struct page {
    struct writer *writer;
    bool has_color;
    unsigned owner; /* of the program, whose debug info names the source files */
    struct arena arena;
    struct table unreadable; /* source files, by the address of the path */
};

#define INK_PLAIN "\033[0m"
#define INK_ALARM "\033[1;31m"
#define INK_HEADING "\033[1m"
#define INK_FUNCTION "\033[33m"
#define INK_PLACE "\033[32m"
#define INK_FAINT "\033[2m"

static inline void use_ink(struct page *page, const char *ink)
{
    if (page->has_color)
        write_string(page->writer, ink);
}

/* Writes threads, or goroutines, with those that are alike under one heading. */
void write_groups(struct page *page, const clew_thread *threads, size_t count);

/* Writes a thread's frames, with the source line of the first few whose files exist. */
void write_stack(struct page *page, const clew_thread *thread, size_t excerpt_count);

/* Where a goroutine was started, and by which other unless `parent_id` is 0. */
void write_creator(struct page *page, const clew_stack_frame *creator, uint64_t parent_id);

/* The frame's line with a caret under its column. False if the source cannot be shown. */
bool write_excerpt(struct page *page, const clew_source_frame *frame, const char *module_path);
