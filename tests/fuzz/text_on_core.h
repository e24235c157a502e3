/* For targets whose input is a text, and then as its files a core and its program. */
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "harness/harness.h"

/* Returns the text. `*core` is a descriptor for the caller to close. */
static struct span take_text_and_core(struct span input, int *core)
{
    struct cursor files = cursor_over(input, false);
    struct span text = take_until(&files, FILE_MARK);
    cursor_string(&files);
    struct span bytes = take_until(&files, FILE_MARK);
    *core = memfd_create("core", 0);
    require(pwrite(*core, bytes.data, bytes.size, 0) == (ssize_t)bytes.size,
            "cannot make the core");
    return text;
}

#define LONGEST_TEXT_FUZZED 2048

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* The files are most of the input, and have targets of their own. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    (void)seed;
    struct cursor files = cursor_over((struct span){data, size}, false);
    size_t old_size = take_until(&files, FILE_MARK).size;
    size_t rest = size - old_size;
    uint8_t text[LONGEST_TEXT_FUZZED];
    size_t room = min_u64(sizeof text, capacity - rest);
    if (room == 0 || old_size > room)
        return size;
    memcpy(text, data, old_size);
    size_t new_size = LLVMFuzzerMutate(text, old_size, room);
    memmove(data + new_size, data + old_size, rest);
    memcpy(data, text, new_size);
    return new_size + rest;
}
