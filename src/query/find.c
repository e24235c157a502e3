/* A search over all units. */
#include "base/sort.h"
#include "base/workers.h"
#include "query/scan.h"

struct hit {
    uint64_t unit_index;
    clew_die die;
};

struct finder {
    const clew_search *search;
    const struct name_index *index;
    struct string_filter filter;
    struct matcher matchers[MOST_WORKERS];
    struct lock lock;
    struct vector hits;
};

static bool has_wanted_tag(const clew_search *search, unsigned tag)
{
    for (size_t i = 0; i < search->tag_count; i++) {
        if (search->tags[i] == tag)
            return true;
    }
    return search->tag_count == 0;
}

static bool is_outer(clew_die die)
{
    do
        die = clew_die_parent(die);
    while (die.tag && !hides_children(die.unit, die.tag));
    return !die.tag;
}

static bool is_wanted(const struct finder *finder, const struct matcher *matcher, clew_die die)
{
    const clew_search *search = finder->search;
    uint64_t address;
    return has_wanted_tag(search, die.tag) && !(search->definitions_only && is_declaration(die)) &&
           (!search->placed_only || clew_die_address(die, &address)) &&
           (!search->outer_only || !finder->index || is_outer(die)) &&
           matcher_accepts_scopes(matcher, die);
}

/* Units are started in order and all are finished, so the first hits are among those gathered. */
static bool search_unit(void *context, struct query *query, struct unit *unit, size_t index,
                        unsigned worker)
{
    struct finder *finder = context;
    struct matcher *matcher = &finder->matchers[worker];
    struct vector offsets = vector_in(&query->work->scratch);
    if (!finder->index ||
        !name_index_look_up(finder->index, index, unit, matcher, &offsets, query->work))
        scan_unit(unit, matcher, finder->search->outer_only, &offsets, query->work);
    size_t most = finder->search->limit ? finder->search->limit : SIZE_MAX;
    bool wants_more = true;
    for (size_t i = 0, taken = 0; i < offsets.count && taken < most; i++) {
        struct hit hit = {index, public_die_at(query, unit, ((uint64_t *)offsets.items)[i])};
        if (!is_wanted(finder, matcher, hit.die))
            continue;
        taken++;
        lock_acquire(&finder->lock);
        wants_more = VECTOR_PUSH(&finder->hits, hit) && finder->hits.count < most;
        lock_release(&finder->lock);
    }
    return wants_more;
}

static bool gather(clew_dwarf *dwarf, struct finder *finder, struct die_list *list)
{
    const clew_search *search = finder->search;
    bool is_by_name = search->match == CLEW_MATCH_NAME || search->match == CLEW_MATCH_STEM;
    if (is_by_name && once_is_done(&dwarf->index_once))
        finder->index = dwarf->index;
    /* A search that may end in the first unit should not begin by reading every string. */
    if (is_by_name && !finder->index && !search->limit)
        string_filter_build(&finder->filter, dwarf->main, &finder->matchers[0]);
    struct vector *hits = &finder->hits;
    if (!for_each_unit(dwarf, search_unit, finder) ||
        !sort_by_key(hits->items, hits->count, sizeof(struct hit), hits->arena))
        return false;
    for (size_t i = 0; i < hits->count && (!search->limit || i < search->limit); i++)
        VECTOR_PUSH(&list->dies, ((struct hit *)hits->items)[i].die);
    return !hits->arena->exhausted;
}

static bool run_search(clew_dwarf *dwarf, const clew_search *search, struct die_list *list,
                       clew_error *error)
{
    struct arena scratch = {0};
    struct finder finder = {.search = search, .hits = vector_in(&scratch)};
    unsigned ready = 0;
    while (ready < dwarf->worker_count && matcher_init(&finder.matchers[ready], search, &scratch))
        finder.matchers[ready++].filter = &finder.filter;
    bool is_done = ready < dwarf->worker_count
                       ? fail(error, CLEW_ERROR_ARGUMENT, "the regular expression is invalid")
                       : gather(dwarf, &finder, list) || fail_no_memory(error);
    while (ready)
        matcher_release(&finder.matchers[--ready]);
    arena_release(&scratch);
    return is_done;
}

clew_dies *clew_dwarf_find(clew_dwarf *dwarf, const clew_search *search, clew_error *error)
{
    if (!search->name) {
        fail(error, CLEW_ERROR_ARGUMENT, "the search has no name");
        return NULL;
    }
    struct die_list *list = die_list_new();
    if (list && !run_search(dwarf, search, list, error)) {
        clew_dies_free(&list->public);
        return NULL;
    }
    clew_dies *dies = list ? die_list_finish(list) : NULL;
    if (!dies)
        fail_no_memory(error);
    return dies;
}

clew_die clew_dwarf_find_first(clew_dwarf *dwarf, const clew_search *search)
{
    clew_search first = *search;
    first.limit = 1;
    clew_dies *dies = clew_dwarf_find(dwarf, &first, NULL);
    clew_die die = dies && dies->count ? dies->items[0] : (clew_die){0};
    clew_dies_free(dies);
    return die;
}
