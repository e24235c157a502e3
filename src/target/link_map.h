/* The dynamic linker's list of what it has loaded, in the order in which it looks for a symbol. */
#pragma once

#include "module/space.h"
#include "object/object.h"

/* What <link.h> makes public of a struct link_map. */
struct link_map {
    uint64_t address; /* of the struct itself; 0 past the end of the list */
    uint64_t bias;
    uint64_t name;
    uint64_t dynamic;
    uint64_t next;
    size_t index;
};

struct link_map link_map_first(struct address_space *space, const struct object *program,
                               uint64_t bias);

/* A list that loops comes to an end too. */
struct link_map link_map_next(struct address_space *space, struct link_map map);
