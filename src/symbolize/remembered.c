#include "symbolize/remembered.h"

#define STACKS_BEFORE_REMEMBERING 4

/* Room for some 25,000 addresses. Later ones are looked up each time. */
#define MOST_REMEMBERED_BYTES (4 * MIB)

bool begin_remembering(struct clew_module *module, struct workspace *work)
{
    if (!module->answers && module->stacks_seen++ == STACKS_BEFORE_REMEMBERING)
        module->answers = ARENA_NEW(&work->keep, struct remembered_answers);
    const struct remembered_answers *answers = module->answers;
    return answers && answers->size < MOST_REMEMBERED_BYTES;
}

void remember(const clew_location *location, unsigned flags, size_t size, struct workspace *work)
{
    struct remembered_answers *answers = location->module->answers;
    struct remembered_answer *answer = ARENA_NEW(&work->keep, struct remembered_answer);
    /* With too little memory the answer may have holes. */
    if (!answer || work->keep.exhausted || work->scratch.exhausted)
        return;
    answer->entry.key = (struct memo_key){flags, location->address};
    answer->location = *location;
    answers->size += sizeof *answer + size;
    memo_add(&answers->by_question, &answer->entry);
}
