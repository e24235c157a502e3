/* From a place, as people name it, to its addresses. */
#pragma once

#include <clew/debugger.h>
#include <regex.h>

#include "debugger/places/statements.h"

struct site_search {
    struct clew_target *target;
    const clew_place *place;
    struct vector *sites; /* of clew_site, with its strings in the same arena */
    struct arena scratch;

    /* The module in hand. */
    clew_loaded_module loaded;
    struct module_knowledge *known;
    struct table taken; /* its addresses that have a site */
};

/* False if it names nothing, or has an expression that is invalid. */
bool place_is_valid(const clew_place *place, clew_error *error);

static inline bool place_is_address(const clew_place *place)
{
    return !place->function && !place->regex && !(place->file && place->line);
}

/* Adds the place's sites in one module. An address is in none. */
void find_sites_in(struct clew_target *target, const clew_loaded_module *module,
                   const clew_place *place, struct vector *sites);
clew_site site_at_address(struct clew_target *target, uint64_t address, struct arena *arena);

/* Visits the symbols of code, or what Go's table has in their place. */
void module_each_function(clew_module *module, symbol_visitor *visit, void *context);

/* For the files of this folder. Addresses are the module's; `name` is for code with no DIE. */
void add_site(struct site_search *search, const struct nest *nest, uint32_t depth,
              struct source_line line, const char *name);
void find_function_sites(struct site_search *search);
void find_line_sites(struct site_search *search);

/* False only if the module's compressed DIEs need not be inflated to look for that name. */
bool may_mention(const struct site_search *search, const char *name, bool is_of_file);

/* As the user sees it, through the source maps. */
bool is_wanted_file(struct site_search *search, const char *path);
