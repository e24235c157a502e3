#include "base/table.h"

#define FIRST_CAPACITY 32

struct table_slot {
    uint64_t key;
    void *value;
};

static struct table_slot *slot_for(const struct table *table, uint64_t key)
{
    size_t index = hash_word(0, key) >> (64 - __builtin_ctzll(table->capacity));
    while (table->slots[index].value && table->slots[index].key != key)
        index = (index + 1) & (table->capacity - 1);
    return &table->slots[index];
}

void *table_get(const struct table *table, uint64_t key)
{
    return table->count ? slot_for(table, key)->value : NULL;
}

static bool enlarge(struct table *table, struct arena *arena)
{
    struct table larger = {
        .capacity = max_u64(2 * table->capacity, FIRST_CAPACITY),
        .count = table->count,
    };
    larger.slots = ARENA_ARRAY(arena, struct table_slot, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].value)
            *slot_for(&larger, table->slots[i].key) = table->slots[i];
    }
    *table = larger;
    return true;
}

bool table_put(struct table *table, uint64_t key, void *value, struct arena *arena)
{
    if (table->count >= table->capacity / 2 && !enlarge(table, arena))
        return false;
    struct table_slot *slot = slot_for(table, key);
    table->count += !slot->value;
    *slot = (struct table_slot){key, value};
    return true;
}

uint64_t hash_bytes(uint64_t hash, struct span bytes)
{
    uint64_t word;
    size_t done = 0;
    for (; bytes.size - done >= sizeof word; done += sizeof word) {
        memcpy(&word, bytes.data + done, sizeof word);
        hash = hash_word(hash, word);
    }
    for (word = bytes.size; done < bytes.size; done++)
        word = word << 8 | bytes.data[done];
    return hash_word(hash, word);
}
