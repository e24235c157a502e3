/* What names stand for, beyond what a frame can say by itself. */
#include "value/expression/interpreter.h"
#include "value/location.h"
#include "value/symbols.h"

/* Callers that are searched for `function::local`. */
#define MOST_CALLERS 4096

static clew_dwarf *dwarf_of(clew_target *target, clew_module *module)
{
    struct module_values *known = values_of_module(target, module);
    return known ? known->dwarf : NULL;
}

clew_language program_language(clew_target *target)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(target, &count);
    clew_dwarf *dwarf = count ? dwarf_of(target, modules[0].module) : NULL;
    clew_unit first;
    return dwarf && clew_dwarf_unit(dwarf, 0, &first) ? language_of(first.root, &language_c)->id
                                                      : CLEW_LANGUAGE_C;
}

/* Whether `tail` is `path`, or its last components. */
static bool path_ends_with(const char *path, struct span tail)
{
    struct span whole = span_of_string(path ? path : "");
    size_t start = whole.size - tail.size;
    return tail.size && span_equal(span_from(whole, start), tail) &&
           (start == 0 || path[start - 1] == '/');
}

/* Go's units are named for their packages. */
static void *find_in_packages(struct interpreter *run, const char *name, name_finder *find)
{
    const char *dot = strchr(name, '.');
    if (!dot) {
        const char *full = ARENA_CONCAT(value_arena(run->target), "main.", name);
        return full ? find(run, full) : NULL;
    }
    void *found = NULL;
    struct span package = {(const uint8_t *)name, (size_t)(dot - name)};
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(run->target, &count);
    clew_dwarf *dwarf = run->frame ? clew_frame_function(run->frame).dwarf
                        : count    ? dwarf_of(run->target, modules[0].module)
                                   : NULL;
    clew_unit unit;
    for (size_t i = 0; !found && dwarf && clew_dwarf_unit(dwarf, i, &unit); i++) {
        const char *path = clew_die_name(unit.root);
        const char *full = path_ends_with(path, package) && strchr(path, '/')
                               ? ARENA_CONCAT(value_arena(run->target), path, dot)
                               : NULL;
        found = full ? find(run, full) : NULL;
    }
    return found;
}

void *find_by_any_spelling(struct interpreter *run, const char *name, name_finder *find)
{
    void *found = find(run, name);
    if (!found && run->language == CLEW_LANGUAGE_GO)
        return find_in_packages(run, name, find);
    for (enum compiler compiler = 0; !found && compiler <= COMPILER_CLANG && strchr(name, '<');
         compiler++) {
        const char *other = respell(name, compiler, value_arena(run->target));
        found = other ? find(run, other) : NULL;
    }
    return found;
}

static clew_value *noted(struct interpreter *run, clew_value *value)
{
    uint64_t address;
    if (value && value->frame && !run->used_frame) {
        run->used_frame = !run->tracks_frame || !clew_value_address(value, &address) ||
                          !target_module_at(run->target, address);
    }
    return value;
}

static void *find_program_value(struct interpreter *run, const char *name)
{
    return run->frame ? clew_frame_find(run->frame, name)
                      : clew_target_find(run->target, NULL, name);
}

clew_value *find_value(struct interpreter *run, const char *name)
{
    return noted(run, find_by_any_spelling(run, name, find_program_value));
}

/* A local of the nearest call of that function. */
static clew_value *find_in_caller(struct interpreter *run, struct span function, const char *name)
{
    clew_frame *frame = run->frame;
    for (int i = 0; frame && i < MOST_CALLERS; i++, frame = clew_frame_caller(frame)) {
        const char *own = clew_die_name(clew_frame_function(frame));
        if (own && span_equal(span_of_string(own), function))
            return noted(run, frame_variable(frame, name));
    }
    return NULL;
}

static void *refuse_name(struct interpreter *run, const char *name)
{
    return REFUSE(run, "No symbol \"%\" in current context.", name);
}

clew_value *evaluate_name(struct interpreter *run, const char *name)
{
    clew_value *value = find_value(run, name);
    const char *colons = value ? NULL : strstr(name, "::");
    if (colons)
        value = find_in_caller(run, (struct span){(const uint8_t *)name, (size_t)(colons - name)},
                               colons + 2);
    return value ? value : refuse_name(run, name);
}

static clew_value *value_in_module(struct interpreter *run, const clew_loaded_module *home,
                                   clew_die die)
{
    uint64_t address;
    if (die.tag == DW_TAG_variable) {
        struct setting setting = {run->target, .thread = clew_frame_thread(run->frame),
                                  .bias = home->bias};
        return value_of_die(setting, die);
    }
    return clew_die_address(die, &address)
               ? value_at(run->target, type_from_die(run->target, die), address + home->bias)
               : NULL;
}

static clew_value *find_in_file(struct interpreter *run, const clew_loaded_module *home,
                                struct span file, const char *name)
{
    static const unsigned tags[] = {DW_TAG_variable, DW_TAG_subprogram};
    clew_search search = {.name = name, .tags = tags, .tag_count = COUNT_OF(tags)};
    search.definitions_only = search.outer_only = true;
    clew_dwarf *dwarf = dwarf_of(run->target, home->module);
    clew_dies *found = dwarf ? clew_dwarf_find(dwarf, &search, NULL) : NULL;
    clew_value *value = NULL;
    for (size_t i = 0; found && !value && i < found->count; i++) {
        clew_die die = found->items[i];
        if (path_ends_with(clew_die_attribute(die, DW_AT_decl_file).string, file) ||
            path_ends_with(clew_die_name(clew_die_unit(die).root), file))
            value = value_in_module(run, home, die);
    }
    clew_dies_free(found);
    return value;
}

/* gdb also lets a function stand in the quotes. */
clew_value *evaluate_name_in_file(struct interpreter *run, const char *file, const char *name)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(run->target, &count);
    for (size_t i = 0; i < count; i++) {
        clew_value *value = find_in_file(run, &modules[i], span_of_string(file), name);
        if (value)
            return value;
    }
    if (strchr(file, '.'))
        return REFUSE(run, "No symbol \"%\" in a file \"%\".", name, file);
    const char *qualified = ARENA_CONCAT(value_arena(run->target), file, "::", name);
    return qualified ? evaluate_name(run, qualified) : NULL;
}

/* A variable hides a package, but a symbol of C's such as `main` does not. */
const char *name_in_package(struct interpreter *run, const struct node *member)
{
    const struct node *first = member->a;
    if (first->kind != NODE_STRING &&
        (first->kind != NODE_NAME || run->language != CLEW_LANGUAGE_GO))
        return NULL;
    clew_value *variable = first->kind == NODE_NAME
                               ? find_by_any_spelling(run, first->text, find_program_value)
                               : NULL;
    if (variable && (variable->frame || variable->type->language == &language_go) &&
        variable->type->kind != CLEW_KIND_FUNCTION)
        return NULL;
    return ARENA_CONCAT(value_arena(run->target), first->text, ".", member->text);
}

/* As in gdb, a variable that was never set is void. */
clew_value *evaluate_dollar(struct interpreter *run, const char *name)
{
    const clew_context *context = run->context;
    clew_value *value = clew_frame_register(run->frame, name);
    run->used_frame |= value != NULL;
    if (value || (context->get && (value = context->get(context->user, run->target, name))))
        return value;
    if (!context->get)
        return REFUSE(run, "There is no register $% here.", name);
    if (is_digit(name[name[0] == '$']))
        return REFUSE(run, "The history has no value $%.", name);
    return value_missing(run->target, type_basic(run->target, BASIC_VOID), CLEW_VALUE_UNAVAILABLE);
}
