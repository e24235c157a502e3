#include "value/text.h"

#include "value/language.h"

#define LONGEST_STRING (16 * MIB)
#define CHUNK 64 /* divides a page, so a chunk is there or not as a whole */

static uint64_t count_to_nul(clew_value *first, uint64_t most)
{
    static const uint8_t nul[sizeof(uint32_t)];
    uint64_t width = first->type->size;
    uint64_t count = 0;
    for (uint64_t step = CHUNK; count < most;) {
        uint8_t chunk[CHUNK];
        uint64_t to_boundary = step - (first->address + count * width) % step;
        uint64_t taken = min_u64(max_u64(to_boundary / width, 1), most - count);
        if (value_read(first, count * width, chunk, taken * width)) {
            if (taken == 1)
                break;
            step = 1;
            continue;
        }
        for (uint64_t i = 0; i < taken; i++, count++) {
            if (!chunk[i * width] && memcmp(chunk + i * width, nul, width) == 0)
                return count;
        }
    }
    return count;
}

clew_value *value_characters(clew_value *value, uint64_t most)
{
    clew_value_kind kind = clew_value_kind_of(value);
    if (kind == CLEW_KIND_STRING)
        return value->type->view->as_array ? value->type->view->as_array(value) : NULL;
    if ((kind != CLEW_KIND_ARRAY && kind != CLEW_KIND_POINTER) || value->type->points_to_record)
        return NULL;
    struct type *character = type_target(value->target, value->type);
    if (!character || character->kind != CLEW_KIND_CHARACTER || !character->size ||
        character->size > sizeof(uint32_t))
        return NULL;
    if (kind == CLEW_KIND_ARRAY && value->type->has_length &&
        (value->type->length || value->pieces))
        most = min_u64(most, value->type->length);
    clew_value *first = clew_value_element(value, 0);
    if (!first)
        return NULL;
    uint64_t count = count_to_nul(first, min_u64(most, LONGEST_STRING));
    return value_part(first, type_array_of(value->target, character, count), 0);
}

const char *clew_value_string(clew_value *value, size_t most, size_t *size)
{
    value = value_referent(value);
    clew_value *characters = value_characters(value, most);
    if (!characters || (clew_value_kind_of(value) == CLEW_KIND_POINTER &&
                        clew_value_state_of(value_dereference(value))))
        return NULL;
    size_t count = min_u64(min_u64(characters->type->size, most), LONGEST_STRING);
    char *bytes = arena_alloc(value_arena(value->target), count + 1);
    if (!bytes || value_read(characters, 0, bytes, count))
        return NULL;
    bytes[count] = '\0';
    if (size)
        *size = count;
    return bytes;
}
