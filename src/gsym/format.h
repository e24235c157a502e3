/*
 * GSYM, version 1. After the header come each function's distance from the base address, in order;
 * the file offset of each function's record; and a folder and a base name for each source file.
 * Names are offsets into one string table. A record is a size, a name and a list of typed chunks.
 */
#pragma once

#include "base/span.h"

#define GSYM_MAGIC 0x4753594d /* in the byte order of the whole file */
#define GSYM_VERSION 1
#define GSYM_UUID_CAPACITY 20
#define GSYM_HEADER_SIZE 48

/* Files are numbered from 1. */
#define GSYM_NO_FILE 0

enum gsym_chunk {
    GSYM_CHUNK_END,
    GSYM_CHUNK_LINES,
    GSYM_CHUNK_CALLS,
};

/* A line program starts at the function's address, in file 1. */
enum gsym_line_opcode {
    GSYM_LINE_END,
    GSYM_LINE_SET_FILE,
    GSYM_LINE_ADVANCE_ADDRESS, /* and add a row */
    GSYM_LINE_ADVANCE_LINE,
    GSYM_LINE_FIRST_SPECIAL, /* these advance both, and add a row */
};

/* What stands between a folder and a base name: an index does not say which system it is for. */
static inline char gsym_separator_after(struct span folder)
{
    bool is_windows =
        memchr(folder.data, '\\', folder.size) && !memchr(folder.data, '/', folder.size);
    return is_windows ? '\\' : '/';
}
