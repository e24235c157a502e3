/* What a relocation does to a section's bytes, whichever format and CPU asked for it. */
#pragma once

#include "base/span.h"

enum fixup_action {
    FIXUP_SET,
    FIXUP_SET_RELATIVE, /* to the field's own address */
    FIXUP_ADD,
    FIXUP_SUBTRACT,
};

/* A field is 1 to 8 bytes wide, or one of these. */
enum {
    FIELD_6_BITS = 9, /* the low bits of a byte */
    FIELD_ULEB,       /* as long as it already is */
};

struct fixup {
    uint16_t type; /* the format's number for it */
    uint8_t action;
    uint8_t field;
};

/* The relocations that one CPU uses in data. Those for instructions are of no use to us. */
struct fixup_list {
    uint16_t machine; /* EM_* */
    const struct fixup *fixups;
    size_t count;
};

#define FIXUP_LIST(machine, array)      \
    {                                   \
        machine, array, COUNT_OF(array) \
    }

/* A writable copy of one section. */
struct section_copy {
    uint8_t *data;
    size_t size;
    uint64_t address;
    bool big_endian;
};

/* Each gives NULL if there is none. */
const struct fixup_list *fixup_list_for(const struct fixup_list *lists, size_t count,
                                        uint16_t machine);
const struct fixup *fixup_of_type(const struct fixup_list *list, uint32_t type);

/* `keeps_addend` if the field holds the addend. A field outside the section is left alone. */
void fixup_apply(const struct fixup *fixup, const struct section_copy *copy, uint64_t offset,
                 uint64_t value, bool keeps_addend);

#define UNKNOWN_RELOCATIONS "clew does not know the relocations of this CPU"
#define RELOCATIONS_OUTSIDE_FILE "its relocations lie outside the file"
