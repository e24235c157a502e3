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

static bool note_static(void *context, clew_die die, size_t depth)
{
    (void)depth;
    struct module_values *module = context;
    clew_die origin = clew_die_own_attribute(die, DW_AT_abstract_origin).die;
    clew_die *kept = die.tag == DW_TAG_variable && origin.tag
                         ? arena_copy(module->arena, &die, sizeof die)
                         : NULL;
    if (kept)
        table_put(&module->statics, die_key(origin), kept, module->arena);
    return true;
}

/* After link-time optimization, gcc places a function's statics in a second DIE with no code. */
static clew_die placed_static(clew_die variable, const struct spot *spot)
{
    struct module_values *module = spot->module;
    clew_die function = spot_function(spot);
    if (!spot->is_from_gcc || variable.tag != DW_TAG_variable || variable.unit == function.unit)
        return variable;
    clew_die root = clew_die_unit(function).root;
    if (!table_get(&module->statics, die_key(root)) &&
        table_put(&module->statics, die_key(root), module, module->arena)) {
        for (clew_die die = clew_die_child(root); die.tag; die = clew_die_sibling(die)) {
            if (die.tag == DW_TAG_subprogram && die.has_children && !has_code(die))
                clew_die_walk(die, note_static, module);
        }
    }
    const clew_die *placed = table_get(&module->statics, die_key(variable));
    return placed ? *placed : variable;
}

/* Where a function's first statements need no code, gcc gives the arguments an empty range. */
struct expression location_at(clew_die variable, const struct spot *spot)
{
    if (spot)
        variable = placed_static(variable, spot);
    if (spot && spot->is_entry) {
        clew_attribute location = clew_die_attribute(variable, DW_AT_location);
        clew_expression first = {.start = spot->address};
        clew_attribute_locations(&location, take_if_empty_there, &first);
        if (first.size)
            return (struct expression){location.owner, {first.bytes, first.size}};
    }
    return expression_at(variable, DW_AT_location, spot ? spot->address : 0);
}

const char *die_producer(clew_die die)
{
    const char *producer = clew_die_own_attribute(clew_die_unit(die).root, DW_AT_producer).string;
    return producer ? producer : "";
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
    spot->is_from_gcc = string_starts_with(die_producer(spot_function(spot)), "GNU ");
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

/* Where it comes among the others; equal ones keep the order of their DIEs. */
static uint64_t rank_of(const struct call *call, clew_die variable)
{
    bool is_argument = variable.tag == DW_TAG_formal_parameter;
    /* Go lists the locals of a block by their places in the frame. */
    if (call->language == &language_go && !is_argument)
        return (uint64_t)(uint32_t)(call->scope.offset - clew_die_parent(variable).offset) << 31 |
               (clew_die_attribute(variable, DW_AT_decl_line).number & INT32_MAX);
    /* gcc lists the arguments of an inlined call backwards, and those that a clone lost come last.
     */
    clew_die origin = is_argument && call->language != &language_go
                          ? clew_die_own_attribute(variable, DW_AT_abstract_origin).die
                          : (clew_die){0};
    return is_argument ? (uint64_t)1 << 63 | (origin.tag ? origin : variable).offset : 0;
}

/* gcc may name no member of a parameter pack, nor the pack. Later releases write `args#0`. */
static const char *name_in_pack(clew_die variable, struct arena *arena)
{
    clew_die origin = clew_die_own_attribute(variable, DW_AT_abstract_origin).die;
    clew_die member = origin.tag ? origin : variable;
    clew_die pack = clew_die_parent(member);
    if (pack.tag != DW_TAG_GNU_formal_parameter_pack)
        return NULL;
    uint64_t index = 0;
    for (clew_die die = clew_die_child(pack); die.tag && !dies_are_same(die, member);
         die = clew_die_sibling(die))
        index++;
    char digits[24];
    struct writer writer = writer_to_string(digits, sizeof digits);
    write_decimal(&writer, index);
    const char *name = clew_die_name(pack);
    return ARENA_CONCAT(arena, name ? name : "args", "#", writer_string(&writer));
}

struct ranked {
    uint64_t rank;
    clew_die die;
    const char *name;
};

static void keep_in_order(struct call *call, struct vector *ranked, struct arena *arena)
{
    const struct ranked *items = ranked->items;
    if (!sort_by_key(ranked->items, ranked->count, sizeof *items, ranked->arena) ||
        ranked->arena->exhausted ||
        !(call->variables = ARENA_ARRAY(arena, struct variable, ranked->count)))
        return;
    for (; call->count < ranked->count; call->count++) {
        struct ranked next = items[call->count];
        bool is_escaped = next.name[0] == '&';
        call->variables[call->count] = (struct variable){
            .die = next.die, .name = next.name + is_escaped, .is_escaped = is_escaped};
        call->local_count += next.die.tag == DW_TAG_variable;
    }
    call->is_listed = true;
}

void spot_list_variables(struct spot *spot, struct call *call)
{
    clew_dies *dies = call->is_listed ? NULL : clew_scope_variables(call->scope);
    if (!dies)
        return;
    struct arena scratch = {0};
    struct vector ranked = vector_in(&scratch);
    for (size_t i = 0; i < dies->count; i++) {
        struct ranked next = {rank_of(call, dies->items[i]), dies->items[i],
                              clew_die_name(dies->items[i])};
        if (!next.name)
            next.name = name_in_pack(next.die, spot->module->arena);
        if (next.name)
            VECTOR_PUSH(&ranked, next);
    }
    keep_in_order(call, &ranked, spot->module->arena);
    arena_release(&scratch);
    clew_dies_free(dies);
}
