#include "value/spot.h"

#include "value/language.h"

struct expression expression_at(clew_die die, unsigned attribute, uint64_t address)
{
    clew_attribute location = clew_die_attribute(die, attribute);
    clew_expression found;
    clew_attribute_location_at(&location, address, &found);
    return (struct expression){location.owner, {found.bytes, found.size}};
}

static bool take_if_empty_there(void *wanted, const clew_expression *expression)
{
    clew_expression *found = wanted;
    if (expression->start == found->start && expression->end == found->start)
        *found = *expression;
    return !found->size;
}

/* Where a function's first statements need no code, gcc gives the arguments an empty range. */
struct expression location_at(clew_die variable, const struct spot *spot)
{
    if (spot && spot->is_entry) {
        clew_attribute location = clew_die_attribute(variable, DW_AT_location);
        clew_expression first = {.start = spot->address};
        clew_attribute_locations(&location, take_if_empty_there, &first);
        if (first.size)
            return (struct expression){location.owner, {first.bytes, first.size}};
    }
    return expression_at(variable, DW_AT_location, spot ? spot->address : 0);
}

static void find_calls(struct spot *spot)
{
    struct vector calls = vector_in(spot->module->arena);
    struct call call = {.scope = clew_dwarf_scope_at(spot->module->dwarf, spot->address)};
    call.language = language_of(call.scope, &language_c);
    for (clew_die die = call.scope; die.tag;) {
        clew_die parent = die.tag == DW_TAG_subprogram ? (clew_die){0} : clew_die_parent(die);
        if (die.tag == DW_TAG_subprogram || die.tag == DW_TAG_inlined_subroutine) {
            call.function = die;
            if (!vector_reserve(&calls, calls.count + 1, sizeof call))
                return;
            VECTOR_PUSH(&calls, call);
            call.scope = parent;
        }
        die = parent;
    }
    spot->calls = calls.items;
    spot->call_count = calls.count;
    /* After link-time optimization a unit holds code of several languages. */
    for (struct call *each = spot->calls; each < spot->calls + calls.count; each++)
        each->language =
            language_of(clew_die_attribute(each->function, DW_AT_name).owner, each->language);
    const char *producer =
        clew_die_own_attribute(clew_die_unit(spot_function(spot)).root, DW_AT_producer).string;
    spot->is_from_gcc = producer && string_starts_with(producer, "GNU ");
    uint64_t entry;
    spot->is_entry = clew_die_address(spot_function(spot), &entry) && entry == spot->address;
    spot->frame_base = expression_at(spot_function(spot), DW_AT_frame_base, spot->address);
}

struct spot *spot_at(struct module_values *module, uint64_t address)
{
    struct spot *spot = module ? table_get(&module->spots, address) : NULL;
    if (spot || !module || !(spot = ARENA_NEW(module->arena, struct spot)))
        return spot;
    spot->module = module;
    spot->address = address;
    find_calls(spot);
    table_put(&module->spots, address, spot, module->arena);
    return spot;
}

const clew_location *location_copy(const clew_location *location, struct arena *arena)
{
    clew_location *copy = arena_copy(arena, location, sizeof *location);
    clew_source_frame *frames =
        arena_copy(arena, location->frames, location->frame_count * sizeof *frames);
    if (!copy || !frames)
        return NULL;
    for (uint32_t i = 0; i < location->frame_count; i++) {
        frames[i].function = arena_strdup(arena, frames[i].function);
        frames[i].file = arena_strdup(arena, frames[i].file);
    }
    copy->frames = frames;
    return copy;
}

const clew_location *spot_location(struct spot *spot)
{
    if (!spot->location) {
        clew_locations *found =
            clew_symbolize(spot->module->module, &spot->address, 1, CLEW_DEMANGLE, NULL);
        spot->location = found ? location_copy(found->items, spot->module->arena) : NULL;
        clew_locations_free(found);
    }
    return spot->location;
}

static void add_variables(struct call *call, const clew_dies *dies, unsigned tag)
{
    for (size_t i = 0; i < dies->count; i++) {
        const char *name = dies->items[i].tag == tag ? clew_die_name(dies->items[i]) : NULL;
        if (name)
            call->variables[call->count++] = (struct variable){.die = dies->items[i],
                                                               .name = name + (name[0] == '&'),
                                                               .is_escaped = name[0] == '&'};
    }
}

static uint64_t declared_offset(const struct variable *variable)
{
    clew_die origin = clew_die_own_attribute(variable->die, DW_AT_abstract_origin).die;
    return origin.tag ? origin.offset : variable->die.offset;
}

/* gcc lists those of an inlined call backwards, and those that a clone has lost come last. */
static void order_arguments(struct variable *arguments, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct variable moved = arguments[i];
        size_t place = i;
        for (; place && declared_offset(&arguments[place - 1]) > declared_offset(&moved); place--)
            arguments[place] = arguments[place - 1];
        arguments[place] = moved;
    }
}

void spot_list_variables(struct spot *spot, struct call *call)
{
    clew_dies *dies = call->is_listed ? NULL : clew_scope_variables(call->scope);
    if (dies &&
        (call->variables = ARENA_ARRAY(spot->module->arena, struct variable, dies->count))) {
        add_variables(call, dies, DW_TAG_variable);
        call->local_count = call->count;
        add_variables(call, dies, DW_TAG_formal_parameter);
        if (clew_die_own_attribute(call->function, DW_AT_abstract_origin).kind &&
            call->language != &language_go)
            order_arguments(call->variables + call->local_count, call->count - call->local_count);
        call->is_listed = true;
    }
    clew_dies_free(dies);
}
