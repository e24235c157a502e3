/*
 * Memory by lifetime, straight from mmap: no malloc and no lock, so it works in a signal handler
 * over a broken heap. An arena belongs to one thread at a time. A zeroed one is empty and ready.
 */
#pragma once

#include "base/span.h"

struct arena {
    struct arena_chunk *chunk; /* the one being filled */
    struct arena_chunk *spare; /* emptied by a rewind, kept for reuse */
    uint8_t *next;
    uint8_t *limit;
    size_t mapped;  /* bytes held from the kernel */
    bool exhausted; /* some allocation has failed */
};

struct arena_mark {
    struct arena_chunk *chunk;
    uint8_t *next;
};

/* Aligned for any scalar, not zeroed. NULL when there is no memory. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_alloc_zeroed(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc_zeroed(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc_zeroed(arena, count, sizeof(type)))

/* Changes a block's size, in place if nothing was allocated after it. */
void *arena_resize(struct arena *arena, void *block, size_t size, size_t new_size);

void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_string(struct arena *arena, struct span text);
char *arena_strdup(struct arena *arena, const char *string);

/* The strings up to a NULL, joined. */
char *arena_concat(struct arena *arena, const char *const *parts);
#define ARENA_CONCAT(arena, ...) arena_concat(arena, (const char *const[]){__VA_ARGS__, NULL})

static inline struct arena_mark arena_mark(const struct arena *arena)
{
    return (struct arena_mark){arena->chunk, arena->next};
}

/* Frees what was allocated since the mark. */
void arena_rewind(struct arena *arena, struct arena_mark mark);

/* Takes over the blocks of `other`, which is left empty. No mark of either stays valid. */
void arena_absorb(struct arena *arena, struct arena *other);

/* Frees everything. The arena may itself live in one of its blocks. */
void arena_release(struct arena *arena);

/* Released arenas leave up to 16 MB for the next to use. This gives that back to the kernel. */
void arena_unmap_idle(void);

/* A zeroed struct that owns the arena in which it lives, stored in its member `member`. */
void *arena_new_owner(size_t size, size_t arena_offset);
#define ARENA_NEW_OWNER(type, member) \
    ((type *)arena_new_owner(sizeof(type), offsetof(type, member)))

/* The two lifetimes that decoding needs. Each thread that works on a module borrows one. */
struct workspace {
    struct arena keep;    /* lives as long as the module */
    struct arena scratch; /* rewound by whoever used it */
};

/* Only in the build for fuzzing, whose harness fails each allocation in turn and looks for leaks.
 */
bool arena_is_refused(void);
extern _Atomic size_t arena_chunks_in_use;
