#include "symbolize/read_ahead.h"

#include "dwarf/unit_map.h"
#include "module/debug_info.h"

/* Less than this is inflated sooner than a thread starts. */
#define LEAST_WORTH_A_TASK (128 * KIB)

struct read_ahead_plan read_ahead_begin(struct clew_module *module)
{
    struct read_ahead_plan plan = {.module = module,
                                   .work = module ? module_borrow_workspace(module) : NULL};
    if (!plan.work)
        return plan;
    module_find_debug_info(module, plan.work);
    const struct section *info = module->dwarf ? &module->dwarf->sections[DEBUG_INFO] : NULL;
    if (!info || info->ready == info->size) {
        module_return_workspace(module, plan.work);
        plan.work = NULL;
    }
    return plan;
}

void read_ahead_include(struct read_ahead_plan *plan, uint64_t address)
{
    if (!plan->work || plan->last_unit_offset == UINT64_MAX ||
        !range_map_holds(&plan->module->code, address))
        return;
    const struct unit_map *listed = dwarf_listed_units(plan->module->dwarf, plan->work);
    const struct range_entry *range = range_map_find(&listed->ranges, address);
    /* An address that is not listed has every unit read. */
    uint64_t offset = range ? listed->slots[range->value].offset : UINT64_MAX;
    plan->last_unit_offset = max_u64(plan->last_unit_offset, offset);
}

void read_ahead_end(struct read_ahead_plan *plan, struct vector *tasks)
{
    if (!plan->work)
        return;
    /* Linkers lay every section out in the order of the units, so the same share of each is due. */
    struct section *sections = plan->module->dwarf->sections;
    double info_size = (double)sections[DEBUG_INFO].size;
    double share = (double)min_u64(plan->last_unit_offset, sections[DEBUG_INFO].size) / info_size;
    for (size_t i = 0; i < DEBUG_LOC; i++) {
        struct read_ahead task = {&sections[i], (uint64_t)(share * (double)sections[i].size)};
        if (task.size > sections[i].ready + LEAST_WORTH_A_TASK &&
            !(i == DEBUG_LINE && plan->skips_lines))
            VECTOR_PUSH(tasks, task);
    }
    module_return_workspace(plan->module, plan->work);
}
