/* Why a process cannot be examined, and what would help. Each sets the error and returns false. */
#pragma once

#include <clew/error.h>

bool fail_process_gone(int pid, bool has_ended, clew_error *error);

/* For a thread that ptrace or /proc refused with `system_error`. */
bool fail_refused(int pid, int tid, int system_error, clew_error *error);
