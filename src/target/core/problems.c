/* What the user is told of a core's gaps, each once. */
#include <limits.h>

#include "base/error.h"
#include "target/core/core.h"

static void note_problem(struct core *core, clew_error problem)
{
    char text[PATH_MAX];
    target_note(core->target, clew_error_format(&problem, text, sizeof text));
}

void core_note_other_build(struct core *core, const char *path)
{
    note_problem(core,
                 (clew_error){.path = path, .what = "does not match the core, and is not used"});
}

void core_note_early_end(struct core *core)
{
    if (core->ends_early)
        return;
    core->ends_early = true;
    const clew_error *problem = input_problem(core->input);
    clew_error note =
        problem ? *problem : (clew_error){.what = "cut short, so some memory is lost"};
    note.path = "the core";
    note_problem(core, note);
}

void core_note_unsaved(struct core *core)
{
    target_note(core->target, "the core leaves out memory that was needed; see coredump_filter and "
                              "MADV_DONTDUMP in core(5)");
}
