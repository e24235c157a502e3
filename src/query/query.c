#include "query/query.h"

#include "base/escape.h"
#include "base/workers.h"
#include "module/debug_info.h"

static struct dwarf *find_main_dwarf(struct clew_module *module, struct workspace *work)
{
    if (object_find_section(&module->program->object, dwarf_section_name(DEBUG_INFO, true)) &&
        !object_find_section(&module->program->object, dwarf_section_name(DEBUG_INFO, false)))
        return module_load_dwarf(module, module->program, true, work);
    module_find_debug_info(module, work);
    return module->dwarf;
}

static clew_error explain_absence(const struct clew_module *module)
{
    const clew_error *problem = clew_module_problem(module);
    if (problem)
        return *problem;
    return (clew_error){
        .status = CLEW_ERROR_FORMAT,
        .path = module->path,
        .what = module->debug_map ? "its DWARF is still in the objects that it was linked from"
                                  : "no DWARF was found for it",
        .remedy = module->debug_map ? "run dsymutil, or name one of them"
                                    : "build it with -g, or install its debug package",
    };
}

clew_dwarf *clew_dwarf_open(clew_module *module, unsigned flags, clew_error *error)
{
    clew_dwarf *dwarf = ARENA_NEW_OWNER(clew_dwarf, arena);
    if (!dwarf) {
        fail_no_memory(error);
        return NULL;
    }
    module_retain(module);
    dwarf->module = module;
    dwarf->worker_count = flags & CLEW_USE_THREADS ? workers_available() : 1;
    struct query query;
    if (query_begin(&query, dwarf)) {
        dwarf->main = find_main_dwarf(module, query.work);
        query_end(&query);
    }
    if (dwarf->main)
        return dwarf;
    if (!query.work || module->exhausted)
        fail_no_memory(error);
    else
        fail_with(error, explain_absence(module));
    clew_dwarf_close(dwarf);
    return NULL;
}

void clew_dwarf_close(clew_dwarf *dwarf)
{
    if (!dwarf)
        return;
    struct clew_module *module = dwarf->module;
    arena_release(&dwarf->arena);
    clew_module_close(module);
}

bool query_borrow(struct query *query)
{
    if (!query->work && (query->work = module_borrow_workspace(query->dwarf->module)))
        query->mark = arena_mark(&query->work->scratch);
    return query->work != NULL;
}

bool query_begin(struct query *query, clew_dwarf *dwarf)
{
    *query = (struct query){.dwarf = dwarf};
    return dwarf && query_borrow(query);
}

void query_end(struct query *query)
{
    if (!query->work)
        return;
    arena_rewind(&query->work->scratch, query->mark);
    module_return_workspace(query->dwarf->module, query->work);
}

bool query_begin_at(struct query *query, clew_die from, struct die *die)
{
    return read_die(from, die) && query_begin(query, from.dwarf);
}

clew_die loaded_public_die_at(clew_dwarf *dwarf, struct unit *unit, uint64_t offset)
{
    struct die die;
    struct cursor cursor = unit_cursor(unit, offset);
    if (cursor_uleb(&cursor) == 0 || !loaded_die_at(unit, offset, &die))
        return (clew_die){0};
    return public_die(dwarf, &die);
}

clew_die public_die_at(struct query *query, struct unit *unit, uint64_t offset)
{
    return unit && unit_load(unit, query->work) ? loaded_public_die_at(query->dwarf, unit, offset)
                                                : (clew_die){0};
}

struct die_list *die_list_new(void)
{
    struct die_list *list = ARENA_NEW_OWNER(struct die_list, arena);
    if (list)
        list->dies = vector_in(&list->arena);
    return list;
}

clew_dies *die_list_finish(struct die_list *list)
{
    list->public = (clew_dies){list->dies.items, list->dies.count};
    if (!list->arena.exhausted)
        return &list->public;
    clew_dies_free(&list->public);
    return NULL;
}

void clew_dies_free(clew_dies *dies)
{
    if (dies)
        arena_release(&CONTAINER_OF(dies, struct die_list, public)->arena);
}

static bool pass_escaped(void *to, const char *bytes, size_t size)
{
    write_escaped_span(to, (struct span){(const uint8_t *)bytes, size});
    return true;
}

struct writer *escaping_writer(struct sink_writer *escaper, struct writer *to)
{
    return sink_writer_open(escaper, pass_escaped, to);
}
