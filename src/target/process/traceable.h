/* The programs that would behave differently under a tracer. */
#pragma once

#include <stdbool.h>

/* The kernel gives a traced program neither its set-uid identity nor its file's capabilities. */
bool program_gains_privileges(const char *path);

/*
 * For a process that has just been through execve. LeakSanitizer traces its own process to stop the
 * threads, and dies if it cannot.
 */
bool process_has_leak_sanitizer(int pid);

/* Makes such a process, which is stopped, call execve again once it is let go. */
void process_repeat_exec(int pid);
