/* From a name to a value. */
#include "value/language.h"
#include "value/linked_modules.h"
#include "value/location.h"
#include "value/names.h"
#include "value/symbols.h"

#define LONGEST_FUNCTION_NAME KIB

/* What a search found. It holds for as long as its module stays where it was. */
struct global {
    struct variable variable; /* no DIE if there is only a symbol */
    clew_loaded_module home;
    bool is_function;
    uint64_t address; /* in `home`, if the DIE does not tell; else 0 */
};

static bool take_symbol(clew_target *target, const char *name, struct global *global)
{
    size_t count;
    const struct linked_module *modules = linked_modules(target, &count);
    for (size_t i = 0; i < count; i++) {
        const struct symbol *symbol =
            symbol_named(values_of_module(target, modules[i].loaded->module), name);
        if (symbol) {
            global->variable.name = global->variable.name ? global->variable.name : symbol->name;
            global->home = *modules[i].loaded;
            global->address = symbol->address;
            global->is_function = symbol->kind == SYMBOL_FUNCTION;
            return true;
        }
    }
    return false;
}

/* A program that uses a library's variable often has a copy, and then the library uses that too. */
static void follow_copy_relocation(clew_target *target, const char *symbol, struct global *global)
{
    size_t count;
    const clew_loaded_module *program = clew_target_modules(target, &count);
    uint64_t own, copy;
    if (program->module != global->home.module && clew_die_address(global->variable.die, &own) &&
        exported_address(target, global->home.module, symbol, &own) &&
        exported_address(target, program->module, symbol, &copy)) {
        global->home = *program;
        global->address = copy;
    }
}

struct static_search {
    const char *name;
    clew_die found;
};

static bool take_static(void *context, clew_die die, size_t depth)
{
    (void)depth;
    struct static_search *search = context;
    const char *name = die.tag == DW_TAG_variable ? clew_die_name(die) : NULL;
    uint64_t address;
    if (name && strcmp(name, search->name) == 0 && clew_die_address(die, &address))
        search->found = die;
    return !search->found.tag;
}

static clew_die function_static(const struct viewpoint *from, const char *name)
{
    const char *colon = strrchr(name, ':');
    if (!colon || colon - name < 2 || (size_t)(colon - name) >= LONGEST_FUNCTION_NAME)
        return (clew_die){0};
    char function_name[LONGEST_FUNCTION_NAME] = {0};
    memcpy(function_name, name, (size_t)(colon - name) - 1);
    clew_die function = global_die_named(from, function_name);
    struct static_search search = {.name = colon + 1};
    if (function.tag == DW_TAG_subprogram && clew_die_walk(function, take_static, &search))
        clew_die_walk(clew_die_own_attribute(function, DW_AT_abstract_origin).die, take_static,
                      &search);
    return search.found;
}

static bool resolve(clew_target *target, clew_frame *frame, const char *name, struct global *global)
{
    struct viewpoint from = viewpoint_of(target, frame);
    const struct call *call = frame_call(frame);
    const char *full =
        call && call->language->global_name ? call->language->global_name(frame, name) : NULL;
    clew_die die = full ? global_die_named(&from, full) : (clew_die){0};
    if (!die.tag)
        die = global_die_named(&from, name);
    if (!die.tag)
        die = function_static(&from, name);
    *global = (struct global){.variable = {.die = die, .name = clew_die_name(die)}};
    if (!die.tag)
        return take_symbol(target, name, global);
    const clew_loaded_module *home = target_loaded_as(target, die.dwarf->module);
    if (!home)
        return false;
    global->home = *home;
    const char *symbol =
        clew_die_linkage_name(die) ? clew_die_linkage_name(die) : global->variable.name;
    if (die.tag == DW_TAG_subprogram)
        clew_die_address(die, &global->address);
    else if (is_declaration(die) && !clew_die_attribute(die, DW_AT_const_value).kind)
        take_symbol(target, symbol, global);
    else if (symbol && die.tag == DW_TAG_variable)
        follow_copy_relocation(target, symbol, global);
    return true;
}

static struct type *type_of(clew_target *target, const struct global *global)
{
    clew_die die = global->variable.die;
    if (!die.tag)
        return type_make(
            target, (struct type){.kind = global->is_function ? CLEW_KIND_FUNCTION : CLEW_KIND_VOID,
                                  .name = "<no debug info>"});
    return type_from_die(target, die.tag == DW_TAG_subprogram   ? die
                                 : die.tag == DW_TAG_enumerator ? clew_die_parent(die)
                                                                : clew_die_type(die));
}

static clew_value *value_of_global(clew_target *target, const clew_thread *thread,
                                   struct global *global)
{
    struct variable *variable = &global->variable;
    if (global->address)
        return value_named(
            value_at(target, type_of(target, global), global->address + global->home.bias),
            variable->name);
    if (!variable->type && variable->die.tag == DW_TAG_enumerator)
        variable->type = type_of(target, global);
    return value_of_variable((struct setting){target, .thread = thread, .bias = global->home.bias},
                             variable);
}

static bool is_still_loaded(clew_target *target, const clew_loaded_module *home)
{
    struct region region = space_region_at(target->space, home->start);
    return region.module == home->module && region.bias == home->bias;
}

static clew_value *find_global(clew_target *target, const clew_thread *thread, clew_frame *frame,
                               const char *name)
{
    struct call *call = frame_call(frame);
    struct global *kept = call ? table_get(&call->globals, name_key(name)) : NULL;
    if (kept && is_still_loaded(target, &kept->home))
        return value_of_global(target, thread, kept);
    struct global global;
    if (call_has_missed(frame, name_key(name)))
        return NULL;
    if (!resolve(target, frame, name, &global)) {
        call_note_miss(frame, name_key(name));
        return NULL;
    }
    struct arena *arena = call ? frame->activation->spot->module->arena : NULL;
    if (call && (kept = arena_copy(arena, &global, sizeof global)))
        table_put(&call->globals, name_key(name), kept, arena);
    return value_of_global(target, thread, &global);
}

/* In a lambda of clang, `this` is the closure, and the captured `this` a member of that. */
static clew_value *member_of_this(clew_frame *frame, const char *name)
{
    if (clew_frame_language(frame) != CLEW_LANGUAGE_CXX)
        return NULL;
    clew_value *object = value_dereference(frame_variable(frame, "this"));
    clew_value *member = value_field(object, name);
    return member ? member : value_field(value_dereference(value_field(object, "this")), name);
}

clew_value *clew_frame_find(clew_frame *frame, const char *name)
{
    if (!frame || !name[0])
        return NULL;
    clew_value *value = frame_variable(frame, name);
    if (!value)
        value = member_of_this(frame, name);
    return value ? value
                 : find_global(clew_frame_target(frame), clew_frame_thread(frame), frame, name);
}

clew_value *clew_target_find(clew_target *target, const clew_thread *thread, const char *name)
{
    return name[0] ? find_global(target, thread, NULL, name) : NULL;
}
