/*
 * A zlib stream inflates on one core, but a module has several. While one worker inflates
 * .debug_info, the others inflate the rest and then decode the units that are ready.
 */
#pragma once

#include "module/module.h"

struct read_ahead {
    struct section *section;
    uint64_t size;
};

struct read_ahead_plan {
    struct clew_module *module;
    struct workspace *work; /* NULL if there is nothing to plan */
    uint64_t last_unit_offset;
    bool skips_lines;
};

/* With a NULL module, or one that is not compressed, the plan stays empty. */
struct read_ahead_plan read_ahead_begin(struct clew_module *module);
void read_ahead_include(struct read_ahead_plan *plan, uint64_t address);

/* Adds the planned tasks to a vector of read_ahead. */
void read_ahead_end(struct read_ahead_plan *plan, struct vector *tasks);

static inline void read_ahead_run(const struct read_ahead *task)
{
    section_prefix(task->section, task->size);
}
