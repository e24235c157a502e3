/* Go's goroutines. */
#include <string.h>

#include "cli/debug/frames.h"
#include "cli/debug/values.h"

const clew_thread *goroutine_of(clew_target *target, const clew_thread *thread)
{
    return !thread || thread->goroutine ? thread : clew_target_goroutine_on(target, thread);
}

bool is_go_program(clew_target *target)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(target, &count);
    uint64_t address, size;
    return count && clew_module_section_address(modules->module, ".go.buildinfo", &address, &size);
}

static bool is_in_runtime(clew_frame *frame)
{
    const char *name = function_name(frame);
    return strncmp(name, "runtime.", 8) == 0 || strncmp(name, "runtime/internal/", 17) == 0 ||
           strncmp(name, "internal/", 9) == 0;
}

/*
 * Nearly every goroutine is in gopark. The first frame outside the runtime tells more, and for the
 * runtime's own goroutines the last before goexit.
 */
static clew_frame *telling_frame(struct session *session, const clew_thread *goroutine)
{
    clew_frame *frame = innermost_frame(session, goroutine);
    while (is_in_runtime(frame) && clew_frame_caller(clew_frame_caller(frame)))
        frame = clew_frame_caller(frame);
    return frame;
}

static const char *state_of(const clew_goroutine *goroutine)
{
    return goroutine->wait_reason ? goroutine->wait_reason : goroutine->state;
}

bool info_goroutines(struct session *session, const char *text)
{
    struct numbers chosen;
    if (!take_numbers(session, text, &chosen))
        return false;
    clew_target *target = current_target(session);
    if (!session->thread || !clew_target_goroutine(target, 0)) {
        say("No goroutines.\n");
        return true;
    }
    const clew_thread *selected = goroutine_of(target, session->thread), *next;
    say("  Id   Thread State                   Frame \n");
    for (size_t i = 0; (next = clew_target_goroutine(target, i)) && !is_cancelled(); i++) {
        uint64_t id = next->goroutine->id;
        if (!is_among(&chosen, (int64_t)id))
            continue;
        size_t mark = scratch_mark();
        clew_mark values = clew_target_mark(target);
        say("%c %-4" PRIu64 " %-6s %-23s ", selected && selected->goroutine->id == id ? '*' : ' ',
            id, next->id ? scratch_format("%d", thread_number(session, next->id)) : "",
            state_of(next->goroutine));
        say_frame(session, telling_frame(session, next), NO_LEVEL);
        clew_target_release(target, values);
        scratch_release(mark);
    }
    return true;
}

static bool apply_to_all(struct session *session, const char *command)
{
    uint64_t epoch = session->epoch;
    const clew_thread *next;
    for (size_t i = 0; session->epoch == epoch && session->flow == FLOW_ON &&
                       (next = clew_target_goroutine(current_target(session), i));
         i++) {
        say("\nGoroutine %" PRIu64 " [%s]:\n", next->goroutine->id, state_of(next->goroutine));
        if (is_cancelled() || !run_in_frame(session, next, 0, command))
            return false;
    }
    return true;
}

bool do_goroutine(struct session *session, const char *text)
{
    if (!session->thread)
        return fail("No stack.");
    clew_target *target = current_target(session);
    const clew_thread *goroutine = goroutine_of(target, session->thread);
    if (!*text) {
        if (!goroutine)
            return fail("No goroutine selected");
        say("[Current goroutine is %" PRIu64 "]\n", goroutine->goroutine->id);
        return true;
    }
    if (take_name(&text, "all", 3))
        return *text ? apply_to_all(session, text) : fail("Argument required (a command).");
    int64_t id;
    if (!take_integer(session, &text, &id))
        return false;
    goroutine = clew_target_goroutine_by_id(target, (uint64_t)id);
    if (!goroutine)
        return fail("Unknown goroutine %" PRId64 ".", id);
    if (*text)
        return run_in_frame(session, goroutine, 0, text);
    session->thread = goroutine;
    session->level = 0;
    say("[Switching to goroutine %" PRId64 "]\n", id);
    show_frame(session, WITH_LEVEL);
    return true;
}
