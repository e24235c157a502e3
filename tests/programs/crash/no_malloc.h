/* A malloc that ends the process once the heap has been declared broken. */
#pragma once

#include <stddef.h>
#include <unistd.h>

#define EXIT_MALLOC_WAS_CALLED 99

static volatile int heap_is_broken;

#ifndef KEEP_MALLOC
#ifdef __cplusplus
extern "C" {
#endif

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static void touch_heap(void)
{
    if (heap_is_broken)
        _exit(EXIT_MALLOC_WAS_CALLED);
}

/* NOLINTBEGIN(misc-definitions-in-headers) */
void *malloc(size_t size)
{
    touch_heap();
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    touch_heap();
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    touch_heap();
    return __libc_realloc(block, size);
}

void free(void *block)
{
    if (block)
        touch_heap();
    __libc_free(block);
}
/* NOLINTEND(misc-definitions-in-headers) */

#ifdef __cplusplus
}
#endif
#endif
