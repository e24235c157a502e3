/* What any tracer must know of its threads' stops. */
#pragma once

#include <stdbool.h>

/* Where x86-64 keeps the state of a system call, among the words of NT_PRSTATUS. */
enum {
    X86_64_RESULT_WORD = 10,
    X86_64_SYSTEM_CALL_WORD = 15,
};

/* The results by which the kernel notes that a call is to be made again. */
enum {
    RESTART_IF_HANDLER_AGREES = -512,
    RESTART_ALWAYS = -513,
    RESTART_UNLESS_HANDLED = -514,
    RESTART_WITH_TIME_LEFT = -516,
};

bool is_thread_of(int pid, int id);

enum news {
    NEWS_NOT_OURS, /* we neither trace it nor are its parent */
    NEWS_NONE,
    NEWS_SOME,
};

/* Whether waitpid would tell of it, as it then still will. */
enum news peek_at_news(int id);

/* Of a thread that has stopped at that event of clone, fork or vfork. 0 if it has been killed. */
int new_child_of(int thread_id, int event);

/* For one that is sure to stop or end, as a new child or a killed thread is. */
void release_at_next_stop(int id);

/* Whether a stop can make a thread that sleeps in this call see EINTR, or a short count. */
bool is_fragile_call(long number);

/*
 * Any stop makes epoll_wait and a few others fail with EINTR. This has a stopped thread go back
 * into such a call, unless a handler runs first. Not one with a timeout, which would start over.
 */
void resume_endless_wait(int thread_id);
