#include "target/process/refusal.h"

#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "target/proc.h"

bool fail_process_gone(int pid, bool has_ended, clew_error *error)
{
    return fail_with(error, (clew_error){
                                .status = CLEW_ERROR_NO_PROCESS,
                                .pid = pid,
                                .what = has_ended ? "has ended" : "no such process",
                                .remedy = has_ended ? "to catch a crash, start it with clew run"
                                                    : "it may have ended, so check the id with ps",
                            });
}

static void explain_yama(char scope, clew_error *refusal)
{
    if (scope == '1') {
        refusal->what = "kernel.yama.ptrace_scope is 1, so only its ancestors may trace it";
        refusal->remedy = "use sudo, or run sysctl kernel.yama.ptrace_scope=0";
    } else if (scope == '2') {
        refusal->what = "kernel.yama.ptrace_scope is 2, so only administrators may trace it";
        refusal->remedy = "use sudo";
    } else if (scope == '3') {
        refusal->what = "kernel.yama.ptrace_scope is 3, so nobody may trace it";
        refusal->remedy = "lower that setting and reboot";
    }
}

bool fail_refused(int pid, int tid, int system_error, clew_error *error)
{
    struct arena arena = {0};
    const char *status = proc_read(pid, tid, "status", &arena);
    const char *scope = file_read_text(AT_FDCWD, "/proc/sys/kernel/yama/ptrace_scope", &arena);
    clew_error refusal = {
        .status = CLEW_ERROR_DENIED,
        .system_error = system_error,
        .pid = pid,
        .what = "cannot be traced",
        .remedy = "use sudo; in a container, add the SYS_PTRACE capability",
    };
    int tracer = (int)proc_status_number(status, "\nTracerPid:", 10);
    if (status && !strstr(status, "\nVmSize:")) {
        refusal = (clew_error){.status = CLEW_ERROR_ARGUMENT,
                               .pid = pid,
                               .what = "is a kernel thread",
                               .remedy = "read its stack in /proc"};
    } else if (tracer && system_error != EACCES) {
        refusal = (clew_error){.status = CLEW_ERROR_TRACED,
                               .pid = pid,
                               .tracer_pid = tracer,
                               .what = "is already being traced",
                               .remedy = "detach that tracer, or use --no-stop"};
    } else if (geteuid() != 0 && proc_status_number(status, "\nUid:", 10) != geteuid()) {
        refusal.what = "belongs to another user";
        refusal.remedy = "use sudo";
    } else if (scope) {
        explain_yama(scope[0], &refusal);
    }
    arena_release(&arena);
    return fail_with(error, refusal);
}
