/* For each unit, its DIEs sorted by the hash of each name. Units are built apart, and never merged.
 */
#include "base/sort.h"
#include "dwarf/walk.h"
#include "query/scan.h"

/* An entry has the hash in its high half, and in the low half the DIE's offset in its unit. */
struct unit_names {
    const uint64_t *entries;
    size_t count;
    bool is_built;
};

struct name_index {
    struct unit_names *units;
};

static uint64_t key_of(struct span name)
{
    return hash_bytes(0, name) & ~(uint64_t)UINT32_MAX;
}

static void add_name(struct vector *entries, const char *name, const struct die *die)
{
    if (!name)
        return;
    struct span whole = span_of_string(name);
    uint64_t offset = die->offset - die->unit->offset;
    uint64_t entry = key_of(whole) | offset;
    VECTOR_PUSH(entries, entry);
    struct span stem = name[strcspn(name, "<[.")] || name[0] == 'o' ? name_stem(name) : whole;
    if (stem.size != whole.size) {
        entry = key_of(stem) | offset;
        VECTOR_PUSH(entries, entry);
    }
}

static bool index_unit(void *index, struct query *query, struct unit *unit, size_t number,
                       unsigned worker)
{
    (void)worker;
    if (unit->end - unit->offset > UINT32_MAX)
        return true;
    struct workspace *work = query->work;
    struct vector entries = vector_in(&work->scratch);
    for (struct walk walk = walk_from(unit, unit->root_offset); walk_next(&walk);
         walk_skip_values(&walk)) {
        struct die die = walk_die(&walk);
        struct declaration declared = die_declaration(die, work);
        add_name(&entries, inherited_string(declared.name, work), &die);
        add_name(&entries, inherited_string(declared.linkage_name, work), &die);
    }
    sort_by_key(entries.items, entries.count, sizeof(uint64_t), &work->scratch);
    ((struct name_index *)index)->units[number] =
        (struct unit_names){VECTOR_FREEZE(&entries, uint64_t, &work->keep), entries.count, true};
    return true;
}

static const struct name_index *build_index(clew_dwarf *dwarf)
{
    struct query query;
    if (!for_each_unit(dwarf, NULL, NULL) || !query_begin(&query, dwarf))
        return NULL;
    struct name_index *index = ARENA_NEW(&query.work->keep, struct name_index);
    if (index)
        index->units = ARENA_ARRAY(&query.work->keep, struct unit_names,
                                   dwarf->main->unit_starts.count + dwarf->others.count);
    query_end(&query);
    return index && index->units && for_each_unit(dwarf, index_unit, index) ? index : NULL;
}

bool clew_dwarf_index_names(clew_dwarf *dwarf)
{
    if (once_begin(&dwarf->index_once)) {
        dwarf->index = build_index(dwarf);
        once_end(&dwarf->index_once);
    }
    return dwarf->index != NULL;
}

static void look_up(const struct unit_names *names, const char *name, struct unit *unit,
                    struct matcher *matcher, struct vector *offsets, struct workspace *work)
{
    uint64_t key = key_of(span_of_string(name));
    const uint64_t *entries = names->entries;
    /* No DIE is at offset 0 of its unit, so no entry equals the key. */
    for (size_t i = count_at_most(entries, names->count, sizeof key, key);
         i < names->count && entries[i] - key <= UINT32_MAX; i++) {
        struct die die;
        if ((i == 0 || entries[i] != entries[i - 1]) &&
            die_at(unit, unit->offset + (uint32_t)entries[i], work, &die) &&
            matcher_accepts_die(matcher, &die, work))
            VECTOR_PUSH(offsets, die.offset);
    }
}

bool name_index_look_up(const struct name_index *index, size_t unit_index, struct unit *unit,
                        struct matcher *matcher, struct vector *offsets, struct workspace *work)
{
    const struct unit_names *names = &index->units[unit_index];
    look_up(names, matcher->name, unit, matcher, offsets, work);
    if (matcher->last_part != matcher->name) {
        look_up(names, matcher->last_part, unit, matcher, offsets, work);
        sort_by_key(offsets->items, offsets->count, sizeof(uint64_t), &work->scratch);
    }
    return names->is_built;
}
