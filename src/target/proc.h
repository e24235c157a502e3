/* What /proc tells of a process and its threads. Signal-safe. */
#pragma once

#include <clew/stacks.h>

#include "base/vector.h"
#include "unwind/frame.h"

struct proc_path {
    char text[96];
};

/* /proc/PID/task/TID/NAME. A process whose main thread has exited answers only through another. */
struct proc_path proc_path(int pid, int tid, const char *name);

char *proc_read(int pid, int tid, const char *name, struct arena *arena);

/* The process of which `id` is a thread; `id` itself if that cannot be told. */
int proc_process_of(int id);

/* Adds the ids of the process's threads to a vector of int. False, with errno, if it is gone. */
bool proc_list_threads(int pid, struct vector *tids);

/* The number after `key`, such as "\nTgid:", in the text of a status file; 0 if there is none. */
uint64_t proc_status_number(const char *status, const char *key, unsigned base);

enum signal_action {
    SIGNAL_DOES_NOTHING,
    SIGNAL_IS_HANDLED,
    SIGNAL_SUSPENDS,
    SIGNAL_KILLS,
};

/* What the signal would do if that thread took it now. */
enum signal_action proc_signal_action(int pid, int tid, int number);

/* Whether the signal was sent to the whole process, and no thread has taken it yet. */
bool proc_signal_is_pending(int pid, int number);

/* Closes our descriptors that a program would inherit, but for `kept`. */
void proc_close_inherited(int kept);

/* Of the kernel's PF_ flags. */
enum {
    TASK_IS_EXITING = 0x4,
    TASK_IS_ONLY_FORKED = 0x40, /* it has not been through execve */
    TASK_DUMPS_CORE = 0x200,    /* its own signal does, or would if that were allowed */
};

/* 0 if it is gone. */
uint64_t proc_task_flags(int pid, int tid);

/* Sets the thread's name and state. False if it is gone. */
bool proc_read_state(int pid, clew_thread *thread, struct arena *arena);

static inline bool state_is_dead(char state)
{
    return state == 'Z' || state == 'X';
}

/* Sets the thread's system call, and what is known of its registers. False if it is running. */
bool proc_read_sleep(int pid, clew_thread *thread, struct frame *frame, struct arena *arena);

/* Parses the text of a maps file, in place, into a sorted vector of clew_mapping. */
void proc_parse_maps(char *text, struct vector *mappings);
