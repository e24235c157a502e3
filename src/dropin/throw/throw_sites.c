#include "dropin/throw/throw_sites.h"

#include <clew/unwind.h>
#include <stdlib.h>

#include "base/sync.h"
#include "base/table.h"

#define BUCKET_BITS 10
#define MOST_OWN_FRAMES 4

struct site {
    struct site *next;
    const void *object;
    destructor *destroy;
    int count;
    void *pcs[];
};

/* A line each, so that threads which throw at once seldom touch the same one. */
static struct bucket {
    _Alignas(64) struct lock lock;
    struct site *sites;
} buckets[1 << BUCKET_BITS];

static struct bucket *lock_bucket(const void *object)
{
    struct bucket *bucket = &buckets[hash_word(0, (uintptr_t)object) >> (64 - BUCKET_BITS)];
    lock_acquire(&bucket->lock);
    return bucket;
}

static struct site **link_to(struct bucket *bucket, const void *object)
{
    struct site **link = &bucket->sites;
    while (*link && (*link)->object != object)
        link = &(*link)->next;
    return link;
}

static void forget_and_destroy(void *object)
{
    struct bucket *bucket = lock_bucket(object);
    struct site **link = link_to(bucket, object);
    struct site *site = *link;
    if (site)
        *link = site->next;
    lock_release(&bucket->lock);
    destructor *destroy = site ? site->destroy : NULL;
    free(site);
    if (destroy)
        destroy(object);
}

destructor *throw_site_record(void *object, destructor *destroy, const void *return_address)
{
    void *pcs[MOST_OWN_FRAMES + CLEW_THROW_FRAMES];
    int count = clew_backtrace(pcs, COUNT_OF(pcs));
    int first = 0;
    while (first < count && pcs[first] != return_address)
        first++;
    count = count - first < CLEW_THROW_FRAMES ? count - first : CLEW_THROW_FRAMES;

    /* Without memory, as when bad_alloc is thrown, the exception goes on with no stack. */
    size_t size = (size_t)count * sizeof *pcs;
    struct site *site = malloc(sizeof *site + size);
    if (!site)
        return destroy;
    memcpy(site->pcs, pcs + first, size);
    site->object = object;
    site->destroy = destroy;
    site->count = count;
    struct bucket *bucket = lock_bucket(object);
    site->next = bucket->sites;
    bucket->sites = site;
    lock_release(&bucket->lock);
    return forget_and_destroy;
}

int clew_throw_stack(const void *object, void **pcs, int capacity)
{
    struct bucket *bucket = lock_bucket(object);
    const struct site *site = *link_to(bucket, object);
    int count = 0;
    for (; site && count < site->count && count < capacity; count++)
        pcs[count] = site->pcs[count];
    lock_release(&bucket->lock);
    return count;
}
