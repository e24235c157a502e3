#include "dwarf/globals.h"

#include "base/sort.h"
#include "dwarf/operations.h"
#include "dwarf/split.h"
#include "dwarf/type_size.h"
#include "dwarf/walk.h"

struct global {
    uint64_t address;
    struct unit *unit;
    uint64_t die_offset;
};

struct global_index {
    const struct global *globals; /* by address */
    size_t count;
};

uint64_t fixed_address(const struct die *variable)
{
    struct unit *unit = variable->unit;
    struct cursor location = value_block(unit, die_attribute(variable, DW_AT_location));
    uint8_t operation = cursor_u8(&location);
    uint64_t address = 0;
    if (operation == DW_OP_addr) {
        address = cursor_uint(&location, unit->encoding.address_size);
    } else if (operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index) {
        struct value index = {.class = VALUE_ADDRESS_INDEX, .number = cursor_uleb(&location)};
        value_address(unit, index, &address);
    }
    if (address == 0 || cursor_at_end(&location))
        return address;
    /* LLVM merges small variables into one block, and states their offsets in it. */
    bool adds = cursor_u8(&location) == DW_OP_plus_uconst;
    address += cursor_uleb(&location);
    return adds && cursor_at_end(&location) && !location.failed ? address : 0;
}

static void collect_globals(struct unit *unit, struct vector *globals)
{
    for (struct walk walk = walk_from(unit, unit->root_offset); walk_next(&walk);
         walk_skip_values(&walk)) {
        if (walk.abbreviation->tag != DW_TAG_variable)
            continue;
        struct die die = walk_die(&walk);
        struct global global = {fixed_address(&die), unit, die.offset};
        if (global.address)
            VECTOR_PUSH(globals, global);
    }
}

static const struct global_index *build_index(struct dwarf *dwarf, struct workspace *work)
{
    struct arena_mark mark = arena_mark(&work->scratch);
    struct vector globals = vector_in(&work->scratch);
    uint64_t size = dwarf->sections[DEBUG_INFO].size;
    for (uint64_t offset = 0; offset < size; offset = unit_skip(dwarf, offset)) {
        struct unit *unit = unit_at(dwarf, offset, work);
        unit = unit ? unit_with_dies(unit, work) : NULL;
        if (unit && unit_load(unit, work))
            collect_globals(unit, &globals);
    }
    struct global_index index = {0};
    if (sort_by_key(globals.items, globals.count, sizeof(struct global), &work->scratch))
        index.globals = VECTOR_FREEZE(&globals, struct global, &work->keep);
    index.count = index.globals ? globals.count : 0;
    arena_rewind(&work->scratch, mark);
    return arena_copy(&work->keep, &index, sizeof index);
}

struct declaration global_at(struct dwarf *dwarf, uint64_t address, struct workspace *work)
{
    if (once_begin(&dwarf->globals_once)) {
        dwarf->globals = build_index(dwarf, work);
        once_end(&dwarf->globals_once);
    }
    const struct global_index *index = dwarf->globals;
    size_t started =
        index ? count_at_most(index->globals, index->count, sizeof(struct global), address) : 0;
    if (started == 0)
        return (struct declaration){0};
    const struct global *global = &index->globals[started - 1];
    struct declaration declaration = declaration_at(global->unit, global->die_offset, work);
    uint64_t size;
    bool holds = address == global->address ||
                 (type_size(declaration.type, work, &size) && address - global->address < size);
    return holds ? declaration : (struct declaration){0};
}
