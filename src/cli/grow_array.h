/* Arrays that grow by one item at a time, with no record of their capacity. */
#pragma once

#include "cli/cli.h"

/* Makes room for item `count`, which is 0 or one more than last time. */
static inline void *grow_array(void *array, size_t count, size_t item_size)
{
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? resize_array(array, 2 * count + 1, item_size) : array;
}
