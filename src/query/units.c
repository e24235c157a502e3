/* All units in one order, whichever file and section each is in. They are listed as far as asked.
 */
#include <sys/mman.h>

#include "base/workers.h"
#include "dwarf/split.h"
#include "dwarf/type_units.h"
#include "query/query.h"

#define LARGEST_PAGE_SIZE (64 * KIB)
#define LEAST_UNIT_TO_RELEASE (16 * KIB)

static bool is_package(const struct dwarf *file)
{
    return file->sections[DEBUG_CU_INDEX].size != 0;
}

/* NO_OFFSET past the last unit of .debug_info. */
static uint64_t start_of(struct query *query, size_t index)
{
    struct dwarf *file = query->dwarf->main;
    return is_package(file) ? NO_OFFSET : unit_start(file, index, query->work);
}

static struct unit *main_unit(struct query *query, uint64_t start)
{
    struct unit *unit = unit_at(query->dwarf->main, start, query->work);
    return unit ? unit_with_dies(unit, query->work) : NULL;
}

static void add_type_units(struct query *query, struct dwarf *file)
{
    bool info_is_listed = file == query->dwarf->main && !is_package(file);
    /* Listing them reads every unit's header, which maps most of the file back in. */
    if (info_is_listed && !file->sections[DEBUG_TYPES].size)
        return;
    const struct vector *units = dwarf_type_units(file, query->work);
    for (size_t i = 0; i < units->count; i++) {
        void *unit = ((void **)units->items)[i];
        if (!info_is_listed || ((struct unit *)unit)->section != DEBUG_INFO)
            VECTOR_PUSH(&query->dwarf->others, unit);
    }
}

static void list_others(struct query *query)
{
    clew_dwarf *dwarf = query->dwarf;
    struct workspace *work = query->work;
    dwarf->others = vector_in(&work->keep);
    if (is_package(dwarf->main))
        package_list_units(dwarf->main, DEBUG_CU_INDEX, &dwarf->others, work);
    add_type_units(query, dwarf->main);

    struct table seen = {0};
    uint64_t start;
    for (size_t i = 0; (start = start_of(query, i)) != NO_OFFSET; i++) {
        struct unit *unit = main_unit(query, start);
        if (unit && unit->skeleton && !table_get(&seen, (uintptr_t)unit->dwarf) &&
            table_put(&seen, (uintptr_t)unit->dwarf, unit, &work->scratch))
            add_type_units(query, unit->dwarf);
    }

    struct dwarf *supplement = dwarf->main->links->supplement(dwarf->main, work);
    for (start = 0; supplement && start < supplement->sections[DEBUG_INFO].size;
         start = unit_skip(supplement, start)) {
        void *unit = unit_at(supplement, start, work);
        VECTOR_PUSH(&dwarf->others, unit);
    }
}

bool query_unit(struct query *query, size_t index, struct unit **unit)
{
    clew_dwarf *dwarf = query->dwarf;
    uint64_t start = start_of(query, index);
    if (start != NO_OFFSET) {
        *unit = main_unit(query, start);
    } else {
        if (once_begin(&dwarf->others_once)) {
            list_others(query);
            once_end(&dwarf->others_once);
        }
        /* Without memory the walk may have ended early, and then the others would be misplaced. */
        if (query->work->keep.exhausted || dwarf->module->exhausted)
            return false;
        size_t other = index - (is_package(dwarf->main) ? 0 : dwarf->main->unit_starts.count);
        if (other >= dwarf->others.count)
            return false;
        *unit = ((struct unit **)dwarf->others.items)[other];
    }
    if (*unit && !unit_load(*unit, query->work))
        *unit = NULL;
    return true;
}

struct unit_run {
    clew_dwarf *dwarf;
    unit_task *task;
    void *context;
    atomic_size_t next_index;
    atomic_bool is_over;
    atomic_bool lacks_memory;
};

static void take_units(void *context, size_t task, unsigned worker)
{
    struct unit_run *run = context;
    struct query query;
    (void)task;
    if (!query_begin(&query, run->dwarf)) {
        run->lacks_memory = true;
        return;
    }
    while (!run->is_over) {
        size_t index = run->next_index++;
        struct unit *unit;
        if (!query_unit(&query, index, &unit) ||
            (unit && run->task && !run->task(run->context, &query, unit, index, worker)))
            run->is_over = true;
        arena_rewind(&query.work->scratch, query.mark);
    }
    query_end(&query);
}

bool for_each_unit(clew_dwarf *dwarf, unit_task *task, void *context)
{
    struct unit_run run = {.dwarf = dwarf, .task = task, .context = context};
    workers_run(dwarf->worker_count, dwarf->worker_count, take_units, &run);
    return !run.lacks_memory && !dwarf->module->exhausted && !dwarf->arena.exhausted;
}

void release_pages(const struct unit *unit)
{
    static const enum dwarf_section read_once[] = {DEBUG_INFO, DEBUG_LOCLISTS, DEBUG_LOC,
                                                   DEBUG_LINE};
    const struct module_dwarf *owner = file_of(unit);
    struct span mapping = owner->file->mapping.bytes;
    if (owner->module->options.copy_files || unit->end - unit->offset < LEAST_UNIT_TO_RELEASE)
        return;
    for (size_t i = 0; i < COUNT_OF(read_once); i++) {
        const struct section *section = &unit->dwarf->sections[read_once[i]];
        /* Only pages that can be read from the file again. */
        if (section->source)
            continue;
        uintptr_t start = (uintptr_t)section->data - (uintptr_t)mapping.data;
        uint64_t first = align_down(start, LARGEST_PAGE_SIZE);
        if (section->size && span_holds(mapping, start, section->size))
            madvise((void *)(mapping.data + first), start + section->size - first, MADV_DONTNEED);
    }
}

static clew_unit describe(struct query *query, struct unit *unit)
{
    if (!unit)
        return (clew_unit){0};
    struct unit *skeleton = unit->skeleton;
    return (clew_unit){
        .root = public_die_at(query, unit, unit->root_offset),
        .skeleton = public_die_at(query, skeleton, skeleton ? skeleton->root_offset : 0),
        .path = unit->dwarf->path,
        .section = unit->dwarf->sections[unit->section].name,
        .offset = unit->offset,
        .size = unit->end - unit->offset,
        .signature = unit->signature,
        .type = unit->type,
        .language = unit->language,
        .version = unit->encoding.version,
        .address_size = unit->encoding.address_size,
        .offset_size = unit->encoding.offset_size,
    };
}

bool clew_dwarf_unit(clew_dwarf *dwarf, size_t index, clew_unit *unit)
{
    struct query query;
    struct unit *found;
    if (!query_begin(&query, dwarf))
        return false;
    bool exists = query_unit(&query, index, &found);
    *unit = describe(&query, exists ? found : NULL);
    query_end(&query);
    return exists;
}

clew_unit clew_die_unit(clew_die die)
{
    struct query query;
    if (!query_begin(&query, die.dwarf))
        return (clew_unit){0};
    clew_unit unit = describe(&query, die.unit);
    query_end(&query);
    return unit;
}
