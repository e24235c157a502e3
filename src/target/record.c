/* Recording pcs with the identity of their images, and symbolizing the records. */
#include <clew/stacks.h>
#include <errno.h>

#include "module/by_image.h"
#include "symbolize/batch.h"
#include "target/self/image.h"
#include "unwind/frame.h"

#define BUCKET_BITS 8
#define MOST_PERMANENT_SEGMENTS 32

/* Never freed, so that readers need no lock. */
struct known_image {
    clew_image public;
    struct arena arena;
    uint64_t identity;
    struct known_image *next;
};

static _Atomic(struct known_image *) known_images[1 << BUCKET_BITS];

static NEVER_INLINE struct known_image *describe(const struct image *image, uint64_t identity)
{
    int saved_errno = errno;
    struct known_image *known = ARENA_NEW_OWNER(struct known_image, arena);
    if (known) {
        /* The first chunk of an arena has room for these. */
        struct arena *arena = &known->arena;
        const char *path = image->path[0] ? file_real_path(image->path, arena) : "[vdso]";
        known->identity = identity;
        known->public.path = arena_strdup(arena, path);
        known->public.build_id = build_id_text(image_build_id(image), arena);
        known->public.stamp = known->public.build_id ? 0 : file_stamp(image->path);
    }
    errno = saved_errno;
    return known;
}

static const clew_image *intern(const struct image *image)
{
    uint64_t identity = image_identity(image);
    _Atomic(struct known_image *) *bucket = &known_images[identity >> (64 - BUCKET_BITS)];
    struct known_image *fresh = NULL;
    for (struct known_image *first = *bucket;;) {
        for (const struct known_image *known = first; known; known = known->next) {
            if (known->identity != identity)
                continue;
            if (fresh) /* another thread was quicker */
                arena_release(&fresh->arena);
            return &known->public;
        }
        if (!fresh && !(fresh = describe(image, identity)))
            return NULL;
        fresh->next = first;
        if (atomic_compare_exchange_strong(bucket, &first, fresh))
            return &fresh->public;
    }
}

struct known_segment {
    struct range range;
    uint64_t bias;
    const clew_image *image;
};

/* Segments of images that are never unloaded, as they were met. A slot is written once. */
static struct {
    atomic_size_t claimed;
    struct {
        atomic_bool is_ready;
        struct known_segment segment;
    } slots[MOST_PERMANENT_SEGMENTS];
} permanent;

static const struct known_segment *permanent_segment_at(uint64_t pc)
{
    for (size_t i = 0; i < MOST_PERMANENT_SEGMENTS && permanent.slots[i].is_ready; i++) {
        if (range_holds(permanent.slots[i].segment.range, pc))
            return &permanent.slots[i].segment;
    }
    return NULL;
}

static NEVER_INLINE struct known_segment find_segment(uint64_t pc)
{
    struct image image;
    const clew_image *known = self_image_at(pc, &image) ? intern(&image) : NULL;
    if (!known)
        return (struct known_segment){0};
    const ElfW(Phdr) *header = image_segment_at(&image, pc);
    uint64_t start = image.bias + header->p_vaddr;
    struct known_segment segment = {{start, start + header->p_memsz}, image.bias, known};
    size_t slot = image.is_permanent ? permanent.claimed++ : SIZE_MAX;
    if (slot < MOST_PERMANENT_SEGMENTS) {
        permanent.slots[slot].segment = segment;
        permanent.slots[slot].is_ready = true;
    }
    return segment;
}

void clew_record(void *const *pcs, size_t count, clew_recorded_pc *recorded)
{
    /* Stacks go back and forth between a few images. The others are remembered for this call. */
    struct known_segment seen[4];
    size_t misses = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t pc = (uintptr_t)pcs[i];
        const struct known_segment *segment = NULL;
        for (size_t j = 0; !segment && j < min_u64(misses, COUNT_OF(seen)); j++)
            segment = range_holds(seen[j].range, pc) ? &seen[j] : NULL;
        if (!segment && !(segment = permanent_segment_at(pc))) {
            struct known_segment *slot = &seen[misses++ % COUNT_OF(seen)];
            *slot = find_segment(pc);
            segment = slot;
        }
        recorded[i] = (clew_recorded_pc){segment->image, pc - segment->bias};
    }
}

struct opened_image {
    clew_module *module; /* NULL if it was not found */
    struct opened_image *next;
};

struct openings {
    struct arena arena;
    struct table by_image;
    struct opened_image *first;
};

static clew_module *open_once(struct openings *openings, const clew_image *image,
                              const clew_options *options)
{
    struct opened_image *opened = table_get(&openings->by_image, (uintptr_t)image);
    if (!opened && (opened = ARENA_NEW(&openings->arena, struct opened_image))) {
        *opened = (struct opened_image){clew_image_open(image, options, NULL), openings->first};
        openings->first = opened;
        table_put(&openings->by_image, (uintptr_t)image, opened, &openings->arena);
    }
    return opened ? opened->module : NULL;
}

clew_locations *clew_symbolize_recorded(const clew_recorded_pc *recorded, size_t count,
                                        unsigned flags, const clew_options *options,
                                        clew_error *error)
{
    struct openings openings = {0};
    struct batch *batch = batch_new(count);
    for (size_t i = 0; batch && i < count; i++) {
        const clew_image *image = recorded[i].image;
        batch->items[i] = (clew_location){
            .module = image ? open_once(&openings, image, options) : NULL,
            .address = lookup_address(recorded[i].address, !(flags & CLEW_RETURN_ADDRESSES)),
            .missing = image ? CLEW_MISSING_FILE : CLEW_MISSING_MODULE,
        };
    }
    if (batch && openings.arena.exhausted) {
        clew_locations_free(&batch->public);
        batch = NULL;
    }
    clew_locations *locations = batch_run(batch, flags, error);
    for (struct opened_image *opened = openings.first; opened; opened = opened->next)
        clew_module_close(opened->module);
    arena_release(&openings.arena);
    return locations;
}
