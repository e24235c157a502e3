#include "target/link_map.h"

#include <elf.h>

#define LONGEST_LIST 10000

static uint64_t word_at(struct address_space *space, uint64_t address, size_t index)
{
    uint64_t word;
    return address && space_read_word(space, address + index * space->arch->address_size, &word)
               ? word
               : 0;
}

static struct link_map read_map(struct address_space *space, uint64_t address, size_t index)
{
    return (struct link_map){
        .address = address,
        .bias = word_at(space, address, 0),
        .name = word_at(space, address, 1),
        .dynamic = word_at(space, address, 2),
        .next = word_at(space, address, 3),
        .index = index,
    };
}

/* The linker leaves the address of its struct r_debug there, whose second word starts the list. */
struct link_map link_map_first(struct address_space *space, const struct object *program,
                               uint64_t bias)
{
    const struct object_segment *dynamic = object_find_segment(program, PT_DYNAMIC);
    uint64_t entries = dynamic ? bias + dynamic->address : 0;
    for (uint64_t i = 0, tag; i < LONGEST_LIST && (tag = word_at(space, entries, i)) != DT_NULL;
         i += 2) {
        if (tag == DT_DEBUG)
            return read_map(space, word_at(space, word_at(space, entries, i + 1), 1), 0);
    }
    return (struct link_map){0};
}

struct link_map link_map_next(struct address_space *space, struct link_map map)
{
    return read_map(space, map.index < LONGEST_LIST ? map.next : 0, map.index + 1);
}
