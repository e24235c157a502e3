#include "gsym/strings.h"

uint32_t string_set_add(struct string_set *set, struct numbered_string string)
{
    const struct numbered_string *known = set->strings.items;
    /* Of two strings with one hash, the later takes the next free key. */
    uint64_t key = string.hash;
    for (uintptr_t found; (found = (uintptr_t)table_get(&set->by_hash, key)); key++) {
        if (span_equal(known[found - 1].text, string.text))
            return (uint32_t)found - 1;
    }
    if (!VECTOR_PUSH(&set->strings, string))
        return 0;
    table_put(&set->by_hash, key, (void *)set->strings.count, set->strings.arena);
    return (uint32_t)set->strings.count - 1;
}
