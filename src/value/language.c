#include "value/language.h"

#include "query/query.h"

const struct language language_c = {.id = CLEW_LANGUAGE_C};

const struct language *language_of(clew_die die, const struct language *otherwise)
{
    const struct unit *unit = die.unit;
    if (!die.tag || !unit->language)
        return otherwise;
    if (unit->language == DW_LANG_Go)
        return &language_go;
    if (unit->language == DW_LANG_Rust)
        return &language_rust;
    return unit_language_mangles(unit) ? &language_cxx : &language_c;
}
