#include "object/fixup.h"

#include "base/cursor.h"

#define LOW_6_BITS 0x3f

const struct fixup_list *fixup_list_for(const struct fixup_list *lists, size_t count,
                                        uint16_t machine)
{
    for (size_t i = 0; i < count; i++) {
        if (lists[i].machine == machine)
            return &lists[i];
    }
    return NULL;
}

const struct fixup *fixup_of_type(const struct fixup_list *list, uint32_t type)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->fixups[i].type == type)
            return &list->fixups[i];
    }
    return NULL;
}

static void store(uint8_t *field, size_t size, uint8_t kind, uint64_t value, bool big_endian)
{
    if (kind == FIELD_6_BITS) {
        *field = (uint8_t)((*field & ~LOW_6_BITS) | (uint8_t)(value & LOW_6_BITS));
    } else if (kind == FIELD_ULEB) {
        for (size_t i = 0; i < size; i++, value >>= 7)
            field[i] = (uint8_t)((value & 0x7f) | (i + 1 < size ? 0x80 : 0));
    } else {
        for (size_t i = 0; i < size; i++, value >>= 8)
            field[big_endian ? size - 1 - i : i] = (uint8_t)value;
    }
}

void fixup_apply(const struct fixup *fixup, const struct section_copy *copy, uint64_t offset,
                 uint64_t value, bool keeps_addend)
{
    struct cursor field =
        cursor_at((struct span){copy->data, copy->size}, offset, copy->big_endian);
    uint64_t old = fixup->field == FIELD_ULEB     ? cursor_uleb(&field)
                   : fixup->field == FIELD_6_BITS ? cursor_u8(&field)
                                                  : cursor_uint(&field, fixup->field);
    if (field.failed)
        return;
    /* Of a pair that leaves a difference, the first may overflow: the second wraps it back. */
    if (fixup->action == FIXUP_SUBTRACT)
        value = old - value;
    else if (fixup->action == FIXUP_ADD || keeps_addend)
        value += old;
    if (fixup->action == FIXUP_SET_RELATIVE)
        value -= copy->address + offset;
    uint8_t *start = copy->data + offset;
    store(start, (size_t)(field.at - start), fixup->field, value, copy->big_endian);
}
