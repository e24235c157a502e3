/*
 * Stacks repeat their addresses from one query to the next, so a module that is asked about many
 * stacks remembers its latest answers.
 */
#pragma once

#include "symbolize/locate.h"

/*
 * The module's answers, for this thread alone until it gives them back. NULL if the batch is not
 * like a stack, or is one of the first few, or if another thread has them: nobody waits.
 */
struct recent_answers *recent_borrow(struct clew_module *module, size_t batch_size);
void recent_return(struct recent_answers *recent);

/* As `locate`. */
void locate_or_recall(struct recent_answers *recent, struct locator *locator,
                      clew_location *location);
