#include "base/arena.h"

#include <stdatomic.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define RED_ZONE_SIZE ((size_t)16) /* after each block, so that an overrun meets poison */
#else
#define RED_ZONE_SIZE ((size_t)0)
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
atomic_size_t arena_chunks_in_use;
#define COUNT_CHUNKS(change) (arena_chunks_in_use += (size_t)(change))
#else
#define COUNT_CHUNKS(change) ((void)0)
#define arena_is_refused() false
#endif

#define ALIGNMENT ((size_t)16)
#define FIRST_CHUNK_SIZE (64 * KIB)
#define HUGE_PAGE_SIZE (2 * MIB)

struct arena_chunk {
    struct arena_chunk *previous;
    size_t size; /* with this header */
};

/*
 * Chunks double in size up to a huge page. A few of each size outlive their arenas, so that a run
 * of queries makes no system call and takes no page fault.
 */
#define SIZE_CLASSES 6
#define IDLE_PER_CLASS 4

static _Atomic(struct arena_chunk *) idle_chunks[SIZE_CLASSES][IDLE_PER_CLASS];

static unsigned size_class(size_t size)
{
    unsigned class = 0;
    while (class < SIZE_CLASSES && FIRST_CHUNK_SIZE << class < size)
        class ++;
    return class;
}

static void *map_pages(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* One fault then does the work of 512, and faults are most of the cost of fresh memory. */
static void *map_huge_pages(size_t size)
{
    uint8_t *pages = map_pages(size + HUGE_PAGE_SIZE);
    if (!pages)
        return NULL;
    size_t slack = align_up((uintptr_t)pages, HUGE_PAGE_SIZE) - (uintptr_t)pages;
    if (slack)
        munmap(pages, slack);
    munmap(pages + slack + size, HUGE_PAGE_SIZE - slack);
    madvise(pages + slack, size, MADV_HUGEPAGE);
    return pages + slack;
}

static struct arena_chunk *obtain_chunk(size_t size, bool is_huge)
{
    struct arena_chunk *chunk = NULL;
    unsigned class = size_class(size);
    size = class < SIZE_CLASSES ? FIRST_CHUNK_SIZE << class : align_up(size, FIRST_CHUNK_SIZE);
    for (size_t i = 0; class < SIZE_CLASSES && !chunk && i < IDLE_PER_CLASS; i++)
        chunk = atomic_exchange(&idle_chunks[class][i], NULL);
    if (!chunk)
        chunk = is_huge ? map_huge_pages(size) : map_pages(size);
    if (chunk) {
        chunk->size = size;
        COUNT_CHUNKS(1);
        ASAN_POISON_MEMORY_REGION(chunk + 1, size - sizeof *chunk);
    }
    return chunk;
}

static void unmap_chunk(struct arena_chunk *chunk)
{
    if (!chunk)
        return;
    ASAN_UNPOISON_MEMORY_REGION(chunk, chunk->size);
    munmap(chunk, chunk->size);
}

static void discard_chunks(struct arena_chunk *chunk)
{
    while (chunk) {
        struct arena_chunk *previous = chunk->previous;
        size_t size = chunk->size;
        COUNT_CHUNKS(-1);
        ASAN_POISON_MEMORY_REGION(chunk + 1, size - sizeof *chunk);
        unsigned class = size_class(size);
        for (size_t i = 0; class < SIZE_CLASSES && chunk && i < IDLE_PER_CLASS; i++)
            chunk = atomic_exchange(&idle_chunks[class][i], chunk);
        unmap_chunk(chunk);
        chunk = previous;
    }
}

static struct arena_chunk *take_spare(struct arena *arena, size_t size)
{
    for (struct arena_chunk **link = &arena->spare; *link; link = &(*link)->previous) {
        struct arena_chunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->previous;
            return chunk;
        }
    }
    return NULL;
}

static NEVER_INLINE bool add_chunk(struct arena *arena, size_t wanted)
{
    struct arena_chunk *chunk = NULL;
    if (wanted < SIZE_MAX / 2) {
        size_t size = wanted + sizeof *chunk + ALIGNMENT + RED_ZONE_SIZE;
        chunk = take_spare(arena, size);
        if (!chunk) {
            /* A huge page is all resident at once, which only a large arena can afford. */
            bool is_huge = size >= HUGE_PAGE_SIZE || arena->mapped >= 2 * HUGE_PAGE_SIZE;
            chunk = obtain_chunk(max_u64(size, min_u64(arena->mapped, HUGE_PAGE_SIZE)), is_huge);
            arena->mapped += chunk ? chunk->size : 0;
        }
    }
    if (!chunk) {
        arena->exhausted = true;
        return false;
    }
    chunk->previous = arena->chunk;
    arena->chunk = chunk;
    arena->next = (uint8_t *)(chunk + 1);
    arena->limit = (uint8_t *)chunk + chunk->size;
    return true;
}

static size_t footprint(size_t size)
{
    return align_up(size, ALIGNMENT) + RED_ZONE_SIZE;
}

static bool fits(const struct arena *arena, const uint8_t *start, size_t size)
{
    size_t room = (size_t)(arena->limit - start);
    return size < room && size + RED_ZONE_SIZE < room;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (arena_is_refused())
        size = SIZE_MAX;
    if (UNLIKELY(!fits(arena, arena->next, size)) && !add_chunk(arena, size))
        return NULL;
    uint8_t *block = arena->next;
    arena->next += footprint(size);
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

void *arena_alloc_zeroed(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        total = SIZE_MAX;
    void *block = arena_alloc(arena, total);
    return block ? memset(block, 0, total) : NULL;
}

void *arena_resize(struct arena *arena, void *block, size_t size, size_t new_size)
{
    uint8_t *start = block;
    if (start && start + footprint(size) == arena->next && fits(arena, start, new_size)) {
        arena->next = start + footprint(new_size);
        ASAN_POISON_MEMORY_REGION(start, size);
        ASAN_UNPOISON_MEMORY_REGION(start, new_size);
        return start;
    }
    void *moved = arena_alloc(arena, new_size);
    return moved && block ? memcpy(moved, block, min_u64(size, new_size)) : moved;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(struct arena *arena, struct span text)
{
    char *string = arena_alloc(arena, text.size + 1);
    if (!string)
        return NULL;
    if (text.size)
        memcpy(string, text.data, text.size);
    string[text.size] = '\0';
    return string;
}

char *arena_strdup(struct arena *arena, const char *string)
{
    return string ? arena_copy(arena, string, strlen(string) + 1) : NULL;
}

char *arena_concat(struct arena *arena, const char *const *parts)
{
    size_t size = 1;
    for (size_t i = 0; parts[i]; i++)
        size += strlen(parts[i]);
    char *string = arena_alloc(arena, size);
    if (!string)
        return NULL;
    char *end = string;
    *end = '\0';
    for (size_t i = 0; parts[i]; i++)
        end = stpcpy(end, parts[i]);
    return string;
}

void arena_rewind(struct arena *arena, struct arena_mark mark)
{
    while (arena->chunk != mark.chunk) {
        struct arena_chunk *chunk = arena->chunk;
        ASAN_POISON_MEMORY_REGION(chunk + 1, chunk->size - sizeof *chunk);
        arena->chunk = chunk->previous;
        chunk->previous = arena->spare;
        arena->spare = chunk;
    }
    arena->next = mark.next;
    arena->limit = mark.chunk ? (uint8_t *)mark.chunk + mark.chunk->size : NULL;
    ASAN_POISON_MEMORY_REGION(arena->next, (size_t)(arena->limit - arena->next));
}

void arena_absorb(struct arena *arena, struct arena *other)
{
    struct arena_chunk **oldest = &arena->chunk;
    while (*oldest)
        oldest = &(*oldest)->previous;
    *oldest = other->chunk;
    arena->mapped += other->mapped;
    arena->exhausted |= other->exhausted;
    other->chunk = NULL;
    arena_release(other);
}

void arena_release(struct arena *arena)
{
    struct arena dying = *arena;
    *arena = (struct arena){0};
    discard_chunks(dying.spare);
    discard_chunks(dying.chunk);
}

void arena_unmap_idle(void)
{
    for (size_t class = 0; class < SIZE_CLASSES; class ++) {
        for (size_t i = 0; i < IDLE_PER_CLASS; i++)
            unmap_chunk(atomic_exchange(&idle_chunks[class][i], NULL));
    }
}

void *arena_new_owner(size_t size, size_t arena_offset)
{
    struct arena arena = {0};
    uint8_t *owner = arena_alloc_zeroed(&arena, 1, size);
    if (owner)
        memcpy(owner + arena_offset, &arena, sizeof arena);
    return owner;
}
