#include "module/space.h"

bool space_read_number(struct address_space *space, uint64_t address, size_t size, uint64_t *value)
{
    uint8_t bytes[sizeof *value];
    if (!space->read(space, address, bytes, size))
        return false;
    struct cursor cursor = cursor_over((struct span){bytes, size}, space->big_endian);
    *value = cursor_uint(&cursor, size);
    return true;
}
