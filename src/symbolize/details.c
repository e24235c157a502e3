/* What is looked up for one location after its batch, so that batches do not pay for it. */
#include "dwarf/globals.h"
#include "dwarf/locals.h"
#include "dwarf/type_size.h"
#include "module/debug_info.h"
#include "module/symbols.h"
#include "symbolize/batch.h"
#include "symbolize/dwarf_frames.h"
#include "symbolize/source_map.h"

struct inquiry {
    struct locator locator; /* without a workspace if the location has no module */
    struct arena *results;
};

static struct inquiry inquiry_begin(clew_locations *locations, size_t index)
{
    const clew_location *location = &locations->items[index];
    struct inquiry inquiry = {
        .locator = {.module = location->module, .address = location->address},
        .results = &CONTAINER_OF(locations, struct batch, public)->arena,
    };
    if (location->module && !(inquiry.locator.work = module_borrow_workspace(location->module)))
        inquiry.results->exhausted = true;
    return inquiry;
}

/* Returns `result`, unless memory ran out on the way to it. */
static const void *inquiry_end(struct inquiry *inquiry, const void *result)
{
    struct locator *locator = &inquiry->locator;
    if (locator->work)
        module_return_workspace(locator->module, locator->work);
    return inquiry->results->exhausted || (locator->work && locator->module->exhausted) ? NULL
                                                                                        : result;
}

static const char *mapped_path(struct inquiry *inquiry, const char *path)
{
    return map_source_path(path, &inquiry->locator.module->options, inquiry->results);
}

static clew_declaration publish(struct inquiry *inquiry, const struct declaration *declaration)
{
    struct workspace *work = inquiry->locator.work;
    return (clew_declaration){
        .name = inherited_string(declaration->name, work),
        .file = mapped_path(inquiry, declaration_path(declaration, work)),
        .line = (uint32_t)declaration->line.value.number,
    };
}

static void describe_function(struct inquiry *inquiry, const struct claim *claim,
                              const struct scope *scope, clew_function *function)
{
    struct die die;
    if (!die_at(claim->unit, scope->die_offset, inquiry->locator.work, &die))
        return;
    struct declaration declaration = die_declaration(die, inquiry->locator.work);
    function->declaration = publish(inquiry, &declaration);
    function->has_address =
        value_address(die.unit, die_attribute(&die, DW_AT_low_pc), &function->address);
    if (function->has_address)
        function->address += inquiry->locator.address - claim->address;
}

static void describe_functions(struct inquiry *inquiry, clew_function *functions, size_t count)
{
    struct workspace *work = inquiry->locator.work;
    struct claim claim = ask_dwarf(&inquiry->locator);
    if (!claim.unit)
        return;
    struct unit *home = unit_home(claim.unit);
    const char *folder = mapped_path(inquiry, value_string(home, home->directory, work));
    const struct scope_tree *tree = claim_scopes(&claim, work);
    const struct scope *scope = tree ? &tree->scopes[scope_at(tree, claim.address)] : NULL;
    for (size_t i = 0; i < count; i++) {
        functions[i].compiled_in = folder;
        if (scope) {
            describe_function(inquiry, &claim, scope, &functions[i]);
            scope = scope == tree->scopes ? NULL : &tree->scopes[scope->caller];
        }
    }
}

const clew_function *clew_location_functions(clew_locations *locations, size_t index)
{
    struct inquiry inquiry = inquiry_begin(locations, index);
    size_t count = locations->items[index].frame_count;
    clew_function *functions = ARENA_ARRAY(inquiry.results, clew_function, count);
    if (functions && inquiry.locator.work)
        describe_functions(&inquiry, functions, count);
    return inquiry_end(&inquiry, functions);
}

static clew_variable describe_variable(struct inquiry *inquiry, const struct local *local,
                                       const struct die *function)
{
    struct workspace *work = inquiry->locator.work;
    struct declaration declaration = die_declaration(local->die, work);
    struct declaration scope = declaration_at(function->unit, local->scope_offset, work);
    struct value tag_offset = die_attribute(&local->die, DW_AT_LLVM_tag_offset);
    clew_variable variable = {
        .declaration = publish(inquiry, &declaration),
        .function = inherited_string(scope.name, work),
        .tag_offset = tag_offset.number,
        .has_tag_offset = tag_offset.class != VALUE_NONE,
    };
    variable.has_size = type_size(declaration.type, work, &variable.size);
    variable.has_frame_offset = local_frame_offset(&local->die, function, &variable.frame_offset);
    return variable;
}

static clew_variable *describe_variables(struct inquiry *inquiry, size_t *count)
{
    struct workspace *work = inquiry->locator.work;
    struct claim claim = work ? ask_dwarf(&inquiry->locator) : (struct claim){0};
    const struct scope_tree *tree = claim_scopes(&claim, work);
    struct die function;
    if (!work || !tree || !die_at(claim.unit, tree->scopes[0].die_offset, work, &function))
        return ARENA_ARRAY(inquiry->results, clew_variable, 0);

    struct arena_mark mark = arena_mark(&work->scratch);
    struct vector found = vector_in(&work->scratch);
    locals_collect(claim.unit, tree->scopes[scope_at(tree, claim.address)].die_offset, &found,
                   work);
    const struct local *locals = found.items;
    clew_variable *variables = ARENA_ARRAY(inquiry->results, clew_variable, found.count);
    for (; variables && *count < found.count; ++*count)
        variables[*count] = describe_variable(inquiry, &locals[*count], &function);
    arena_rewind(&work->scratch, mark);
    return variables;
}

const clew_variable *clew_location_variables(clew_locations *locations, size_t index, size_t *count)
{
    struct inquiry inquiry = inquiry_begin(locations, index);
    *count = 0;
    return inquiry_end(&inquiry, describe_variables(&inquiry, count));
}

static void describe_global(struct inquiry *inquiry, clew_global *global)
{
    struct locator *locator = &inquiry->locator;
    struct clew_module *module = locator->module;
    /* The batch has found the module's DWARF, if it has any. */
    if (module->dwarf && !range_map_find(&module->code, locator->address)) {
        struct declaration declaration = global_at(module->dwarf, locator->address, locator->work);
        global->declaration = publish(inquiry, &declaration);
    }
    struct symbol symbol;
    if (!module_symbol_at(module, locator->address, locator->work, &symbol))
        return;
    global->symbol = (clew_symbol){symbol.name, symbol.address, symbol.size};
    if (!global->declaration.file)
        global->declaration.file = symbol.file;
}

const clew_global *clew_location_global(clew_locations *locations, size_t index)
{
    struct inquiry inquiry = inquiry_begin(locations, index);
    clew_global *global = ARENA_NEW(inquiry.results, clew_global);
    if (global && inquiry.locator.work)
        describe_global(&inquiry, global);
    return inquiry_end(&inquiry, global);
}
