#include "cli/debug/session.h"

#include <string.h>

#include "cli/debug/frames.h"
#include "cli/debug/points.h"
#include "cli/debug/type_names.h"

clew_target *current_target(struct session *session)
{
    return session->core ? session->core : clew_debugger_target(session->debugger);
}

clew_target *need_target(struct session *session)
{
    if (session->state == PROGRAM_NONE && !prime_program(session))
        return NULL;
    clew_target *target = current_target(session);
    if (!target)
        fail("The program cannot be read now.");
    return target;
}

bool is_running(const struct session *session)
{
    return session->state == PROGRAM_LAUNCHED || session->state == PROGRAM_ATTACHED;
}

bool need_process(const struct session *session)
{
    return is_running(session) || fail("The program is not being run.");
}

void leave_stop(struct session *session)
{
    session->thread = NULL;
    session->level = 0;
    session->epoch++;
}

void drop_program(struct session *session)
{
    leave_stop(session);
    enum program_state state = session->state;
    session->state = PROGRAM_NONE;
    if (state == PROGRAM_ATTACHED)
        clew_debugger_detach(session->debugger);
    else if (clew_debugger_pid(session->debugger))
        clew_debugger_kill(session->debugger);
    clew_target_close(session->core);
    session->core = NULL;
    session->thread_count = 0;
    session->last_thread_number = 0;
    forget_lost_points(session);
}

clew_frame *innermost_frame(struct session *session, const clew_thread *thread)
{
    return session->core ? clew_thread_frame(session->core, thread)
                         : clew_debugger_frame(session->debugger, thread);
}

static bool is_main(clew_frame *frame)
{
    clew_die function = clew_frame_function(frame);
    if (clew_die_attribute(function, DW_AT_main_subprogram).number)
        return true;
    const char *name = source_frame_of(frame).function;
    return name && strcmp(name, "main") == 0;
}

clew_frame *caller_of(const struct session *session, clew_frame *frame)
{
    return session->settings.passes_main || !is_main(frame) ? clew_frame_caller(frame) : NULL;
}

clew_frame *selected_frame(struct session *session)
{
    clew_frame *frame = session->thread ? innermost_frame(session, session->thread) : NULL;
    for (size_t level = 0; level < session->level; level++)
        frame = clew_frame_caller(frame);
    return frame;
}

clew_frame *need_frame(struct session *session, const char *complaint)
{
    clew_frame *frame = selected_frame(session);
    if (!frame)
        fail("%s", complaint);
    return frame;
}

static void free_locations(void *locations)
{
    clew_locations_free(locations);
}

clew_locations *locate(struct session *session, uint64_t address)
{
    clew_target *target = current_target(session);
    return scratch_adopt(target ? clew_target_symbolize(target, &address, 1, CLEW_DEMANGLE, NULL)
                                : NULL,
                         free_locations);
}
