#include "target/sample_mappings.h"

#include "base/sort.h"

void mappings_add(struct vector *mappings, struct sampled_mapping added)
{
    struct range range = added.range;
    size_t count = mappings->count;
    if (range.start >= range.end ||
        (count + 2 > mappings->capacity && !vector_reserve(mappings, 2 * count + 8, sizeof added)))
        return;
    struct sampled_mapping *items = mappings->items;
    size_t end = count_at_most(items, count, sizeof added, range.end - 1);
    size_t first = end;
    while (first && items[first - 1].range.end > range.start)
        first--;

    /* What takes the place of those from `first` to `end`. */
    struct sampled_mapping pieces[3];
    size_t piece_count = 0;
    if (first < end && items[first].range.start < range.start) {
        pieces[piece_count] = items[first];
        pieces[piece_count++].range.end = range.start;
    }
    if (added.file)
        pieces[piece_count++] = added;
    if (first < end && items[end - 1].range.end > range.end) {
        struct sampled_mapping rest = items[end - 1];
        rest.file_offset += range.end - rest.range.start;
        rest.range.start = range.end;
        pieces[piece_count++] = rest;
    }
    memmove(items + first + piece_count, items + end, (count - end) * sizeof added);
    memcpy(items + first, pieces, piece_count * sizeof added);
    mappings->count = count - (end - first) + piece_count;
}

struct sampled_mapping *mappings_find(const struct vector *mappings, uint64_t address)
{
    struct sampled_mapping *items = mappings->items;
    size_t started = count_at_most(items, mappings->count, sizeof *items, address);
    return started && address < items[started - 1].range.end ? &items[started - 1] : NULL;
}
