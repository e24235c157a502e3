/* Gathering the flaws of all of a module's files, in order. */
#include "base/sort.h"
#include "dwarf/unit_map.h"
#include "query/cfi_rows.h"
#include "query/check_unit.h"

struct reporter {
    clew_flaw_visitor *visit;
    void *context;
    size_t count;
};

static void report(void *context, const clew_error *flaw)
{
    struct reporter *reporter = context;
    reporter->count++;
    reporter->visit(reporter->context, flaw);
}

static bool pass_row(void *context, const clew_cfi_row *row)
{
    (void)context, (void)row;
    return true;
}

struct ordered_flaw {
    uint64_t offset;
    clew_error error;
};

/* Workers find them in any order. */
static void report_file(struct reporter *reporter, struct dwarf *file, struct arena *scratch)
{
    struct vector flaws = vector_in(scratch);
    lock_acquire(&file->flaws.lock);
    for (size_t i = 0; i < file->flaws.errors.count; i++) {
        const clew_error *error = (clew_error *)file->flaws.errors.items + i;
        struct ordered_flaw flaw = {error->offset, *error};
        VECTOR_PUSH(&flaws, flaw);
    }
    lock_release(&file->flaws.lock);
    sort_by_key(flaws.items, flaws.count, sizeof(struct ordered_flaw), scratch);
    for (size_t i = 0; i < flaws.count; i++)
        report(reporter, &((struct ordered_flaw *)flaws.items)[i].error);
}

static void report_files(struct reporter *reporter, struct clew_module *module,
                         struct arena *scratch)
{
    /* A file that is missing, or of another build, has no list of flaws. */
    const clew_error *first = clew_module_problem(module);
    if (first && !first->section)
        report(reporter, first);
    lock_acquire(&module->lock);
    const struct module_file *file = module->files;
    struct module_dwarf *loaded = module->dwarfs;
    lock_release(&module->lock);
    for (clew_error damage; file; file = file->next) {
        if (module_file_damage(file, &damage))
            report(reporter, &damage);
    }
    for (; loaded; loaded = loaded->next)
        report_file(reporter, &loaded->dwarf, scratch);
}

size_t clew_dwarf_verify(clew_dwarf *dwarf, clew_flaw_visitor *visit, void *context)
{
    struct clew_module *module = dwarf->module;
    struct reporter reporter = {visit, context, 0};
    struct query query;
    if (!check_units(dwarf) || !query_begin(&query, dwarf)) {
        clew_error error;
        fail_no_memory(&error);
        report(&reporter, &error);
        return reporter.count;
    }
    dwarf_listed_units(dwarf->main, query.work);
    report_files(&reporter, module, &query.work->scratch);
    query_end(&query);
    visit_all_cfi(module, pass_row, report, &reporter);
    return reporter.count;
}
