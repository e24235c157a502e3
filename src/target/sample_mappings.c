#include "target/sample_mappings.h"

#include "base/sort.h"

/* Splits the mapping that lies across the address. Returns how many then start before it. */
static size_t split_at(struct vector *mappings, uint64_t address)
{
    struct sampled_mapping *items = mappings->items;
    size_t before = address ? count_at_most(items, mappings->count, sizeof *items, address - 1) : 0;
    if (before && items[before - 1].range.end > address) {
        struct sampled_mapping rest = items[before - 1];
        rest.file_offset += address - rest.range.start;
        rest.range.start = items[before - 1].range.end = address;
        VECTOR_INSERT(mappings, before, rest);
    }
    return before;
}

void mappings_add(struct vector *mappings, struct sampled_mapping added)
{
    if (added.range.start >= added.range.end)
        return;
    size_t first = split_at(mappings, added.range.start);
    size_t end = split_at(mappings, added.range.end);
    vector_remove(mappings, first, end - first, sizeof added);
    if (added.file)
        VECTOR_INSERT(mappings, first, added);
}

struct sampled_mapping *mappings_find(const struct vector *mappings, uint64_t address)
{
    struct sampled_mapping *items = mappings->items;
    size_t started = count_at_most(items, mappings->count, sizeof *items, address);
    return started && address < items[started - 1].range.end ? &items[started - 1] : NULL;
}
