/* Which frames and stacks the text would show alike, and so shows once. */
#pragma once

#include <clew/stacks.h>

bool frames_are_alike(const clew_stack_frame *a, const clew_stack_frame *b);

/* Of threads or goroutines: in the same place, doing the same, with the same values. */
bool stacks_are_alike(const clew_thread *a, const clew_thread *b);

/* Equal for stacks that are alike. */
uint64_t hash_stack(const clew_thread *thread);
