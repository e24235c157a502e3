#include "pclntab/image.h"

struct span go_image_at(const struct go_image *image, uint64_t address)
{
    for (size_t i = 0; i < image->area_count; i++) {
        const struct go_area *area = &image->areas[i];
        if (address - area->address < area->bytes.size)
            return span_from(area->bytes, address - area->address);
    }
    return (struct span){0};
}

struct pointer {
    uint64_t address;
    uint64_t target;
};

/* Whatever the CPU calls it, a relocation that names no symbol stores its addend. */
static ALWAYS_INLINE bool next_pointer(const struct go_image *image, struct cursor *relocations,
                                       struct pointer *pointer)
{
    while (cursor_left(relocations) >= 3U * image->word_size) {
        pointer->address = cursor_uint(relocations, image->word_size);
        uint64_t info = cursor_uint(relocations, image->word_size);
        pointer->target = cursor_uint(relocations, image->word_size);
        if (info != 0 && info >> (image->word_size == 8 ? 32 : 8) == 0)
            return true;
    }
    return false;
}

static void store_word(const struct go_image *image, uint8_t *bytes, uint64_t value)
{
    for (size_t i = 0; i < image->word_size; i++)
        bytes[image->big_endian ? image->word_size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

struct span go_image_relocated(const struct go_image *image, uint64_t address, uint64_t size,
                               struct arena *arena)
{
    struct span stored = go_image_at(image, address);
    stored.size = min_u64(stored.size, size);
    uint8_t *copy = arena_copy(arena, stored.data, stored.size);
    if (!copy)
        return (struct span){0};
    struct cursor relocations = cursor_over(image->relocations, image->big_endian);
    for (struct pointer pointer; next_pointer(image, &relocations, &pointer);) {
        if (span_holds(stored, pointer.address - address, image->word_size))
            store_word(image, copy + (pointer.address - address), pointer.target);
    }
    return (struct span){copy, stored.size};
}

bool go_image_find_pointer(const struct go_image *image, uint64_t target,
                           bool (*accept)(void *context, uint64_t address), void *context)
{
    struct cursor relocations = cursor_over(image->relocations, image->big_endian);
    for (struct pointer pointer; next_pointer(image, &relocations, &pointer);) {
        if (pointer.target == target && accept(context, pointer.address))
            return true;
    }
    /* Backwards, since writable data comes last and is smaller than the rest. */
    for (size_t i = image->area_count; i-- > 0;) {
        const struct go_area *area = &image->areas[i];
        uint64_t address = align_up(area->address, image->word_size);
        struct cursor words = cursor_at(area->bytes, address - area->address, image->big_endian);
        for (; cursor_left(&words) >= image->word_size; address += image->word_size) {
            if (cursor_uint(&words, image->word_size) == target && accept(context, address))
                return true;
        }
    }
    return false;
}
