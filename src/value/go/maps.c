/*
 * Maps: chains of buckets until Go 1.23, and Swiss tables since. Both keep their entries in blocks
 * of eight, which start with a byte for each that tells whether it is in use.
 */
#include "target/go_layout.h"
#include "value/go/go.h"

#define BLOCK_ENTRIES 8

/* Where a block has its keys, or its elements. */
struct column {
    struct type *type;
    uint64_t offset;
    uint64_t stride;
    bool is_indirect; /* large ones are kept elsewhere */
};

struct walk {
    clew_target *target;
    clew_value *header;
    struct visit *visit;
    uint64_t block_size;
    struct column keys;
    struct column elements;
    uint64_t steps;

    uint64_t overflow_offset; /* in a bucket */
    struct type *table;       /* of a Swiss map; else NULL */
};

/* NULL if there is no such member. Adds its offset to `*offset`. */
static struct type *member_of(clew_target *target, struct type *record, const char *name,
                              uint64_t *offset)
{
    struct member *member = record ? type_member(target, record, name) : NULL;
    if (!member)
        return NULL;
    *offset += member->stated.bit_offset / 8;
    return member_type(target, record, member);
}

static struct type *pointee_of(clew_target *target, struct type *record, const char *name)
{
    uint64_t offset = 0;
    return type_target(target, member_of(target, record, name, &offset));
}

/* The items of the block's `array`, or one `field` of each. */
static bool place_column(clew_target *target, struct type *block, const char *array,
                         const char *field, struct column *column)
{
    column->offset = 0;
    struct type *item = type_target(target, member_of(target, block, array, &column->offset));
    struct type *stored = field ? member_of(target, item, field, &column->offset) : item;
    if (!stored || !column->type)
        return false;
    column->stride = item->size;
    column->is_indirect = stored->size != column->type->size;
    return true;
}

static bool place_columns(struct walk *walk, struct type *block, const char *keys,
                          const char *elements)
{
    return place_column(walk->target, block, keys, NULL, &walk->keys) &&
           place_column(walk->target, block, elements, NULL, &walk->elements);
}

static bool find_swiss_layout(struct walk *walk)
{
    clew_target *target = walk->target;
    uint64_t offset = 0;
    walk->table = type_target(target, pointee_of(target, walk->header->type, "dirPtr"));
    struct type *group =
        pointee_of(target, member_of(target, walk->table, "groups", &offset), "data");
    walk->block_size = group ? group->size : 0;
    return (place_column(target, group, "slots", "key", &walk->keys) &&
            place_column(target, group, "slots", "elem", &walk->elements)) ||
           place_columns(walk, group, "keys", "elems");
}

static bool find_layout(clew_value *map, struct walk *walk)
{
    *walk = (struct walk){
        .target = map->target,
        .header = value_dereference(map),
        .keys.type = go_part_type(map, DW_AT_GO_key),
        .elements.type = go_part_type(map, DW_AT_GO_elem),
    };
    if (!walk->header)
        return false;
    struct type *bucket = pointee_of(map->target, walk->header->type, "buckets");
    if (!bucket)
        return find_swiss_layout(walk);
    walk->block_size = bucket->size;
    return place_columns(walk, bucket, "keys", "values") &&
           member_of(map->target, bucket, "overflow", &walk->overflow_offset);
}

static clew_value *item_of(const struct walk *walk, const struct column *column, uint64_t block,
                           size_t index)
{
    uint64_t address = block + column->offset + index * column->stride;
    if (column->is_indirect && !target_read_word(walk->target, address, &address))
        return value_missing(walk->target, column->type, CLEW_VALUE_UNREADABLE);
    return value_at(walk->target, column->type, address);
}

/* Each of the walks is false when it should stop. */
static bool visit_entry(struct walk *walk, uint64_t block, size_t index)
{
    if (walk->visit->skipped) {
        walk->visit->skipped--;
        return true;
    }
    clew_mark mark = clew_target_mark(walk->target);
    clew_child entry = {.key = item_of(walk, &walk->keys, block, index),
                        .value = item_of(walk, &walk->elements, block, index)};
    bool goes_on = entry.key && visit_child(walk->visit, entry);
    if (goes_on && walk->visit->keeps_none)
        clew_target_release(walk->target, mark);
    return goes_on;
}

/* A byte below `least_hash` marks an entry that is empty, or has moved to the new buckets. */
static bool walk_buckets(struct walk *walk, uint64_t first, uint64_t count, uint64_t least_hash)
{
    for (uint64_t i = 0; first && i < count; i++) {
        for (uint64_t bucket = first + i * walk->block_size; bucket;) {
            uint8_t hashes[BLOCK_ENTRIES];
            if (++walk->steps > MOST_LINKS ||
                !target_read(walk->target, bucket, hashes, sizeof hashes))
                return false;
            for (size_t entry = 0; entry < BLOCK_ENTRIES; entry++) {
                if (hashes[entry] >= least_hash && !visit_entry(walk, bucket, entry))
                    return false;
            }
            if (!target_read_word(walk->target, bucket + walk->overflow_offset, &bucket))
                return false;
        }
    }
    return true;
}

/* Go 1.12 added a fifth mark, which only old buckets have. DWARF has had constants since 1.10. */
#define FIRST_LEAST_HASH 4

#define SAME_SIZE_GROWTH 8

static uint64_t least_hash_of(clew_dwarf *dwarf)
{
    clew_die constant = go_find_global(dwarf, "runtime.minTopHash");
    return constant.tag ? clew_die_own_attribute(constant, DW_AT_const_value).number
                        : FIRST_LEAST_HASH;
}

static void walk_bucket_map(struct walk *walk)
{
    uint64_t bits, flags, buckets, old;
    if (!value_field_word(walk->header, "B", &bits) || bits >= 64 ||
        !value_field_word(walk->header, "flags", &flags) ||
        !value_field_word(walk->header, "buckets", &buckets) ||
        !value_field_word(walk->header, "oldbuckets", &old))
        return;
    uint64_t count = (uint64_t)1 << bits;
    uint64_t old_count = flags & SAME_SIZE_GROWTH ? count : count / 2;
    if (!old || walk_buckets(walk, old, old_count, least_hash_of(walk->header->type->die.dwarf)))
        walk_buckets(walk, buckets, count, FIRST_LEAST_HASH);
}

static bool walk_groups(struct walk *walk, uint64_t first, uint64_t count)
{
    for (uint64_t i = 0; first && i < count; i++) {
        uint64_t group = first + i * walk->block_size;
        uint64_t controls;
        if (++walk->steps > MOST_LINKS ||
            !space_read_number(&walk->target->space->unwinding, group, BLOCK_ENTRIES, &controls))
            return false;
        for (size_t entry = 0; entry < BLOCK_ENTRIES; entry++, controls >>= 8) {
            if (!(controls & 0x80) && !visit_entry(walk, group, entry))
                return false;
        }
    }
    return true;
}

static bool walk_table(struct walk *walk, uint64_t address)
{
    clew_value *groups = value_field(value_at(walk->target, walk->table, address), "groups");
    uint64_t first, last;
    return value_field_word(groups, "data", &first) &&
           value_field_word(groups, "lengthMask", &last) && walk_groups(walk, first, last + 1);
}

static void walk_swiss_map(struct walk *walk)
{
    uint64_t directory, length;
    if (!value_field_word(walk->header, "dirPtr", &directory) ||
        !value_field_word(walk->header, "dirLen", &length))
        return;
    /* A small map is one group, in the place of the directory. */
    if (length == 0)
        walk_groups(walk, directory, 1);
    /* A table that has not split as often as others fills several places in a row. */
    uint64_t word = target_arch(walk->target)->address_size;
    for (uint64_t i = 0, table, last = 0; i < min_u64(length, MOST_LINKS); i++, last = table) {
        if (!target_read_word(walk->target, directory + i * word, &table) ||
            (table != last && !walk_table(walk, table)))
            return;
    }
}

static bool count_entries(clew_value *map, uint64_t *count)
{
    struct walk walk;
    return value_word(map, count) &&
           (!*count || (find_layout(map, &walk) &&
                        value_field_word(walk.header, walk.table ? "used" : "count", count)));
}

static void each_entry(clew_value *map, struct visit *visit)
{
    struct walk walk;
    if (!find_layout(map, &walk))
        return;
    walk.visit = visit;
    if (walk.table)
        walk_swiss_map(&walk);
    else
        walk_bucket_map(&walk);
}

const struct view go_map_view = {CLEW_KIND_MAP, .count = count_entries, .each_child = each_entry,
                                 .print = go_print};
