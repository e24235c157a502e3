#include "dwarf/type_units.h"

#include "dwarf/split.h"

/* Those in .debug_info are also found by offset, and must be the same unit either way. */
static struct unit *open_type_unit(struct unit *header, struct workspace *work)
{
    if (header->section == DEBUG_INFO)
        return unit_at(header->dwarf, header->offset, work);
    return unit_read_root(header) ? arena_copy(&work->keep, header, sizeof *header) : NULL;
}

static void list_section(struct dwarf *dwarf, enum dwarf_section section, struct workspace *work)
{
    for (uint64_t offset = 0; offset < dwarf->sections[section].size;
         offset = unit_skip_in(dwarf, section, offset)) {
        struct unit header = {.dwarf = dwarf, .section = section, .offset = offset};
        if (!unit_read_header(&header) || !unit_is_of_a_type(&header))
            continue;
        void *unit = open_type_unit(&header, work);
        if (unit)
            VECTOR_PUSH(&dwarf->type_units, unit);
    }
}

const struct vector *dwarf_type_units(struct dwarf *dwarf, struct workspace *work)
{
    struct vector *units = &dwarf->type_units;
    if (!once_begin(&dwarf->type_units_once))
        return units;
    *units = vector_in(&work->keep);
    if (dwarf->sections[DEBUG_TU_INDEX].size) {
        package_list_units(dwarf, DEBUG_TU_INDEX, units, work);
    } else if (!dwarf->sections[DEBUG_CU_INDEX].size) {
        list_section(dwarf, DEBUG_INFO, work);
        list_section(dwarf, DEBUG_TYPES, work);
    }
    /* Backwards, so that the first of several copies stays. */
    for (size_t i = units->count; i-- > 0;) {
        struct unit *unit = ((struct unit **)units->items)[i];
        table_put(&dwarf->by_signature, unit->signature, unit, &work->keep);
    }
    once_end(&dwarf->type_units_once);
    return units;
}

struct unit *type_unit_signed(struct unit *referrer, uint64_t signature, struct workspace *work)
{
    dwarf_type_units(referrer->dwarf, work);
    struct unit *unit = table_get(&referrer->dwarf->by_signature, signature);
    if (!unit)
        dwarf_complain(referrer->dwarf, referrer->section, referrer->offset,
                       "no type unit has a signature that the unit refers to");
    return unit;
}
