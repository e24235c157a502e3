/*
 * Stacks repeat their addresses from one query to the next, so a module that is asked about many
 * stacks remembers its answers. They last as long as the module, and results point at them.
 */
#pragma once

#include <clew/symbolize.h>

#include "base/memo.h"
#include "module/module.h"

#define LARGEST_STACK 1024

struct remembered_answers {
    struct memo by_question;
    atomic_size_t size; /* in bytes, with their rewritten names */
};

struct remembered_answer {
    struct memo_entry entry;
    clew_location location;
};

/* Whether a batch of so many addresses should be remembered. */
static inline bool is_like_a_stack(size_t count)
{
    return count >= 2 && count <= LARGEST_STACK;
}

/* Fills in a location whose module and address are set. False if its answer is not remembered. */
static inline bool recall(clew_location *location, unsigned flags)
{
    struct remembered_answers *answers = location->module->answers;
    const struct remembered_answer *answer =
        answers ? memo_find(&answers->by_question, (struct memo_key){flags, location->address})
                : NULL;
    if (answer)
        *location = answer->location;
    return answer != NULL;
}

/* Counts one more stack. True from the fifth on, while there is room. */
bool begin_remembering(struct clew_module *module, struct workspace *work);

/* All that `location` points to is in `work->keep`, and took `size` bytes of it. */
void remember(const clew_location *location, unsigned flags, size_t size, struct workspace *work);
