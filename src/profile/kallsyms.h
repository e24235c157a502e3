/*
 * A listing of the kernel's symbols, in the form of /proc/kallsyms. It has megabytes, of which a
 * profile needs a few lines, so it is searched as it streams by.
 */
#pragma once

#include "base/vector.h"

struct kallsyms {
    const char *path;
    bool is_slow; /* to read, so that it is worth keeping once it is searched again */
    bool was_searched;
    struct vector kept;  /* of struct span: blocks of whole lines */
    struct arena *arena; /* for those, and for the names that are found */
};

struct kallsyms_query {
    uint64_t address;
    void *context;

    /* The function that holds it. The name is NULL if there is none. */
    const char *name;
    uint64_t start;
};

static inline struct kallsyms kallsyms_at(const char *path, bool is_slow, struct arena *arena)
{
    return (struct kallsyms){
        .path = path, .is_slow = is_slow, .kept = vector_in(arena), .arena = arena};
}

/* With no name, of the first symbol. 0 if it is not listed, or addresses are hidden from us. */
uint64_t kallsyms_address_of(struct kallsyms *listing, const char *name);

/* The queries are in the order of their addresses, and their answers are zero. */
void kallsyms_search(struct kallsyms *listing, struct kallsyms_query *queries, size_t count);
