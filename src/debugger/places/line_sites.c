/* A line's sites: its first statement in each block that has a copy of it. */
#include "base/path.h"
#include "debugger/places/sites.h"
#include "query/query.h"

struct line_search {
    struct site_search *sites;
    struct source_line best; /* the first line with code, from the wanted one on */
    struct vector addresses;
    const char *judged_file;
    bool is_wanted_file;
};

static bool take_row(void *context, const clew_line_row *row)
{
    struct line_search *search = context;
    if (row->line < search->sites->place->line || row->line > search->best.number)
        return true;
    if (row->file != search->judged_file)
        search->is_wanted_file = is_wanted_file(search->sites, row->file);
    search->judged_file = row->file;
    if (!search->is_wanted_file)
        return true;
    if (row->line < search->best.number)
        search->addresses.count = 0;
    search->best = (struct source_line){row->file, row->line};
    return VECTOR_PUSH(&search->addresses, row->address);
}

static bool declares_something(clew_die block)
{
    for (clew_die child = clew_die_child(block); child.tag; child = clew_die_sibling(child)) {
        if (child.tag == DW_TAG_variable || child.tag == DW_TAG_label)
            return true;
    }
    return false;
}

/* The line may be that of a call, which shares its address with the start of what it calls. */
static uint32_t depth_of_line(const struct nest *nest, struct source_line line)
{
    uint32_t depth = nest_entered_depth(nest);
    while (depth < nest->depth && !lines_are_same(nest_line(nest, depth, line), line))
        depth++;
    return depth;
}

static clew_die block_of(const struct nest *nest, uint32_t depth)
{
    clew_die block = nest_scope(nest, depth);
    while (block.tag == DW_TAG_lexical_block && !declares_something(block))
        block = clew_die_parent(block);
    return block;
}

/* A module that lacks a header's function must not get a site in the function after it. */
static bool may_stand_in(const struct line_search *search, clew_die function, bool is_only_hope)
{
    uint32_t wanted = search->sites->place->line;
    return search->best.number == wanted || is_only_hope ||
           clew_die_attribute(function, DW_AT_decl_line).number <= wanted;
}

void find_line_sites(struct site_search *sites)
{
    const char *base_name = path_base_name(sites->place->file);
    if (!may_mention(sites, base_name, true))
        return;
    struct arena own = {0};
    struct line_search search = {
        .sites = sites, .best.number = UINT32_MAX, .addresses = vector_in(&own)};
    clew_dwarf_line_addresses(sites->known->dwarf, base_name, 0, take_row, &search);
    sort_by_key(search.addresses.items, search.addresses.count, sizeof(uint64_t), &own);
    bool is_only_hope = sites->sites->count == 0;
    struct table blocks = {0};
    for (size_t i = 0; i < search.addresses.count; i++) {
        struct nest nest = nest_at(sites->known, ((uint64_t *)search.addresses.items)[i]);
        struct source_line line = search.best;
        uint32_t depth = depth_of_line(&nest, line);
        clew_die block = block_of(&nest, depth);
        uint64_t key = hash_word((uintptr_t)block.unit, block.offset);
        if ((block.tag && table_get(&blocks, key)) ||
            !may_stand_in(&search, nest_call(&nest, depth), is_only_hope))
            continue;
        table_put(&blocks, key, sites, &own);
        uint64_t entry;
        if (depth == 0 && clew_die_address(nest_call(&nest, 0), &entry) && entry == nest.address) {
            uint64_t body = end_of_prologue(sites->known, nest_call(&nest, 0), entry);
            if (body != entry) {
                nest = nest_at(sites->known, body);
                line = nest_line(&nest, 0, statement_at(sites->known, body).line);
            }
        }
        add_site(sites, &nest, depth, line, NULL);
    }
    sites->scratch.exhausted |= own.exhausted;
    arena_release(&own);
}
