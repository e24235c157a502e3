/* A debugger's life, and its programs'. */
#include <sys/syscall.h>
#include <unistd.h>

#include "debugger/breakpoints.h"
#include "debugger/control/events.h"
#include "debugger/control/life.h"
#include "debugger/signals.h"
#include "target/proc.h"
#include "target/process/launch.h"

clew_debugger *clew_debugger_new(const clew_debugger_callbacks *callbacks,
                                 const clew_options *options, clew_error *error)
{
    struct clew_debugger *debugger = ARENA_NEW_OWNER(struct clew_debugger, arena);
    if (!debugger || !options_copy(&debugger->options, options, &debugger->arena)) {
        if (debugger)
            arena_release(&debugger->arena);
        fail_no_memory(error);
        return NULL;
    }
    debugger->options.debuginfod_cache_only = true;
    if (callbacks)
        debugger->callbacks = *callbacks;
    debugger->owner_tid = (int)syscall(SYS_gettid);
    debugger->breakpoints = vector_in(&debugger->arena);
    debugger->tracee.thread_changed = debugger->callbacks.thread_changed;
    debugger->tracee.context = debugger->callbacks.context;
    tracee_begin(&debugger->tracee, 0);
    return debugger;
}

static void end_program(struct clew_debugger *debugger, bool kills)
{
    if (!debugger->tracee.pid)
        return;
    sigset_t mask = listening_begin();
    if (!kills) {
        tracee_stop_all(&debugger->tracee);
        /* Nobody will judge these now. */
        while (debugger->tracee.eventful.first)
            thread_enqueue(&debugger->tracee, debugger->tracee.eventful.first, EVENT_NONE);
        signals_settle(debugger);
    }
    close_target(debugger);
    (kills ? tracee_kill : tracee_detach)(&debugger->tracee);
    debugger->is_running = false;
    listening_end(&debugger->tracee, &mask);
}

void clew_debugger_detach(clew_debugger *debugger)
{
    end_program(debugger, false);
}

void clew_debugger_kill(clew_debugger *debugger)
{
    end_program(debugger, true);
}

void clew_debugger_free(clew_debugger *debugger)
{
    if (!debugger)
        return;
    end_program(debugger, debugger->is_launched);
    breakpoints_free(debugger);
    arena_release(&debugger->arena);
}

/* Into the cache, where it will be found while the program waits. */
static void download_debug_file(const struct clew_debugger *debugger, const char *path)
{
    clew_options options = debugger->options;
    options.debuginfod_cache_only = false;
    clew_module *module =
        options.debuginfod && path ? clew_module_open(path, &options, NULL) : NULL;
    if (module)
        clew_dwarf_close(clew_dwarf_open(module, 0, NULL));
    clew_module_close(module);
}

/* `launch` is NULL to attach. */
static bool begin_program(struct clew_debugger *debugger, const clew_launch *launch, int pid,
                          clew_error *error)
{
    struct tracee *tracee = &debugger->tracee;
    end_program(debugger, debugger->is_launched);
    sigset_t mask = listening_begin();
    bool is_held =
        launch ? tracee_launch(tracee, launch, &mask, error) : tracee_attach(tracee, pid, error);
    listening_end(tracee, &mask);
    if (!is_held)
        return false;
    debugger->is_launched = debugger->is_unrelocated = launch != NULL;
    breakpoints_reset_counts(debugger);
    if (!open_target(debugger, error)) {
        end_program(debugger, debugger->is_launched);
        return false;
    }
    struct traced_thread *leader = tracee_thread(tracee, tracee->pid);
    debugger->focus_tid = leader && leader->is_stopped ? leader->id : tracee_live_thread(tracee);
    debugger->focus_pc = 0;
    look_at_all(debugger, tracee_thread(tracee, debugger->focus_tid), NULL);
    return true;
}

bool clew_debugger_launch(clew_debugger *debugger, const clew_launch *launch, clew_error *error)
{
    if (!launch->argv || !launch->argv[0])
        return fail(error, CLEW_ERROR_ARGUMENT, "no program was named");
    struct arena arena = {0};
    download_debug_file(debugger, find_command(launch->argv[0], &arena));
    arena_release(&arena);
    return begin_program(debugger, launch, 0, error);
}

bool clew_debugger_attach(clew_debugger *debugger, int pid, clew_error *error)
{
    download_debug_file(debugger, proc_path(pid, 0, "exe").text);
    return begin_program(debugger, NULL, pid, error);
}

int clew_debugger_pid(const clew_debugger *debugger)
{
    return debugger->tracee.pid;
}

clew_target *clew_debugger_target(clew_debugger *debugger)
{
    return debugger->is_running ? NULL : debugger->target;
}

bool check_stopped(const struct clew_debugger *debugger, clew_error *error)
{
    if (!debugger->target)
        return fail(error, CLEW_ERROR_NO_PROCESS, "no program is being debugged");
    return !debugger->is_running || fail(error, CLEW_ERROR_ARGUMENT, "the program is running");
}
