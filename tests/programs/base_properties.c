/* Seeded checks of the base layer against brute force. Exits 0, or says what differed. */
#include <stdio.h>
#include <stdlib.h>

#include "base/cursor.h"
#include "base/range_map.h"
#include "base/sort.h"
#include "base/table.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), exit(1)))

static uint64_t next_random(void)
{
    static uint64_t state = 88172645463325252;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static void sorting_is_stable(struct arena *arena, size_t count, unsigned key_bits)
{
    struct range *records = ARENA_ARRAY(arena, struct range, count);
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        records[i] = (struct range){~(next_random() >> (64 - key_bits)), i};
        sum += hash_word(records[i].start, i);
    }
    REQUIRE(sort_by_key(records, count, sizeof *records, arena));
    for (size_t i = 0; i < count; i++) {
        sum -= hash_word(records[i].start, records[i].end);
        REQUIRE(i == 0 || records[i - 1].start < records[i].start ||
                (records[i - 1].start == records[i].start && records[i - 1].end < records[i].end));
    }
    REQUIRE(sum == 0);
}

static void range_map_finds_every_holder(struct workspace *work, size_t count)
{
    struct vector entries = vector_in(&work->scratch);
    for (size_t i = 0; i < count; i++) {
        uint64_t start = next_random() % 300;
        range_map_add(&entries, (struct range){start, start + next_random() % (i % 7 ? 9 : 200)},
                      i);
    }
    struct range_map map = range_map_build(&entries, FIRST_ADDED_WINS, work);
    const struct range_entry *added = entries.items;
    for (uint64_t address = 0; address < 520; address++) {
        size_t holders = 0;
        for (size_t i = 0; i < entries.count; i++)
            holders += address >= added[i].start && address < added[i].end;
        static size_t hint;
        uint64_t asked = address % 50 ? address : next_random() % 520;
        REQUIRE(range_map_find_near(&map, asked, &hint) == range_map_find(&map, asked));
        const struct range_entry *last = NULL;
        for (const struct range_entry *found = range_map_find(&map, address); found;
             last = found, found = range_map_next(&map, found, address), holders--) {
            REQUIRE(address >= found->start && address < found->end);
            REQUIRE(!last || found->start < last->start || found->value > last->value);
        }
        REQUIRE(holders == 0);
    }
}

static void leb128_round_trips_and_truncation_fails(int64_t value)
{
    uint8_t bytes[10];
    size_t size = 0;
    for (int64_t rest = value; size == 0 || bytes[size - 1] & 0x80; rest >>= 7)
        bytes[size++] = (uint8_t)((rest & 0x7f) | (rest >= -64 && rest < 64 ? 0 : 0x80));
    struct cursor whole = cursor_over((struct span){bytes, size}, false);
    REQUIRE(cursor_sleb(&whole) == value && !whole.failed && cursor_at_end(&whole));
    struct cursor cut = cursor_over((struct span){bytes, size - 1}, false);
    cursor_sleb(&cut);
    REQUIRE(cut.failed && cursor_u32(&cut) == 0);
}

int main(void)
{
    struct workspace work = {0};
    for (size_t round = 0; round < 400; round++) {
        sorting_is_stable(&work.keep, round * round / 16, 1 + round % 64);
        range_map_finds_every_holder(&work, round % 90);
        leb128_round_trips_and_truncation_fails((int64_t)next_random() >> round % 64);
    }
    REQUIRE(!arena_alloc(&work.keep, SIZE_MAX - 8) && work.keep.exhausted);
    arena_release(&work.keep);
    arena_release(&work.scratch);
    return 0;
}
