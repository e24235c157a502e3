#include "dwarf/dwarf.h"

const char *dwarf_section_name(enum dwarf_section section, bool is_split)
{
#define AS_NAMES(id, name) [id] = {name, name ".dwo"},
    static const char *const names[][2] = {DWARF_SECTIONS(AS_NAMES)};
#undef AS_NAMES
    return names[section][is_split && section != DEBUG_CU_INDEX];
}

void dwarf_release(struct dwarf *dwarf)
{
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        section_release(&dwarf->sections[i]);
}

void dwarf_complain(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset,
                    const char *what)
{
    const struct section *damaged = &dwarf->sections[section];
    const char *failure = damaged->failure;
    problem_note(dwarf->problems, (clew_error){
                                      .status = CLEW_ERROR_CORRUPT,
                                      .what = failure ? failure : what,
                                      .path = dwarf->path,
                                      .section = damaged->name,
                                      .offset = failure ? damaged->ready : offset,
                                  });
}
