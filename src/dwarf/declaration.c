#include "dwarf/declaration.h"

#include "dwarf/line_header.h"

static struct inherited *slot_for(struct declaration *declaration, uint64_t attribute)
{
    switch (attribute) {
    case DW_AT_name:
        return &declaration->name;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        return &declaration->linkage_name;
    case DW_AT_decl_file:
        return &declaration->file;
    case DW_AT_decl_line:
        return &declaration->line;
    case DW_AT_type:
        return &declaration->type;
    default:
        return NULL;
    }
}

void declaration_read(struct declaration *declaration, const struct die *die,
                      struct workspace *work)
{
    /* One member at a time, which is much faster than clearing the whole. */
    declaration->name = declaration->linkage_name = declaration->file = declaration->line =
        declaration->type = (struct inherited){0};
    struct die origin_die;
    for (int followed = 0; followed < MOST_ORIGINS; followed++, die = &origin_die) {
        struct value origin = {.class = VALUE_NONE};
        struct unit *unit = die->unit;
        declaration->first = (struct die){unit, die->abbreviation, die->offset, die->values};
        struct attributes attributes = die_attributes(die);
        for (struct attribute next; attributes_next(&attributes, &next);) {
            struct inherited *slot = slot_for(declaration, next.name);
            if (slot && !slot->unit)
                *slot = (struct inherited){unit, next.value};
            else if (is_origin(next.name))
                origin = next.value;
        }
        if (origin.class == VALUE_NONE || !value_die(unit, origin, work, &origin_die))
            break;
    }
}

struct declaration declaration_at(struct unit *unit, uint64_t offset, struct workspace *work)
{
    struct die die;
    return die_at(unit, offset, work, &die) ? die_declaration(die, work) : (struct declaration){0};
}

const char *declaration_path(const struct declaration *declaration, struct workspace *work)
{
    const struct inherited *file = &declaration->file;
    return file->unit ? unit_file_path(file->unit, file->value.number, work) : NULL;
}
