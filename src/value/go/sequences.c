/* Strings, slices and channels. */
#include "value/go/go.h"

static clew_value *array_behind(clew_value *header, const char *pointer_name)
{
    uint64_t length;
    return value_field_word(header, "len", &length)
               ? value_array_from(value_field(header, pointer_name), NULL, length)
               : NULL;
}

static clew_value *string_bytes(clew_value *string)
{
    return array_behind(string, "str");
}

static clew_value *slice_elements(clew_value *slice)
{
    /* Go's DWARF sometimes gives the place of a slice's pointer as that of the whole slice. */
    uint64_t length, capacity;
    if (value_field_word(slice, "len", &length) && value_field_word(slice, "cap", &capacity) &&
        length > capacity)
        return NULL;
    return array_behind(slice, "array");
}

const struct view go_string_view = {CLEW_KIND_STRING, .as_array = string_bytes, .print = go_print};
const struct view go_slice_view = {CLEW_KIND_SEQUENCE, .as_array = slice_elements,
                                   .print = go_print};

static bool count_queued(clew_value *channel, uint64_t *count)
{
    return value_word(channel, count) &&
           (!*count || value_field_word(value_dereference(channel), "qcount", count));
}

/* In the order in which they will be received. */
static void each_queued(clew_value *channel, struct visit *visit)
{
    clew_value *queue = value_dereference(channel);
    struct type *element = go_part_type(channel, DW_AT_GO_elem);
    uint64_t count, capacity, first, ring;
    if (!element || !count_queued(channel, &count) ||
        !value_field_word(queue, "dataqsiz", &capacity) || count > capacity ||
        !value_field_word(queue, "recvx", &first) || !value_field_word(queue, "buf", &ring))
        return;
    uint64_t i = visit->skipped;
    for (visit->skipped = 0; i < min_u64(count, MOST_LINKS); i++) {
        uint64_t address = ring + (first + i) % capacity * element->size;
        if (!visit_item(visit, channel->target, element, address, NULL, NULL))
            return;
    }
}

const struct view go_channel_view = {CLEW_KIND_SEQUENCE, .count = count_queued,
                                     .each_child = each_queued, .print = go_print};
