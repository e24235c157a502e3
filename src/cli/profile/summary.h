/* What `clew profile` says on stderr. */
#pragma once

#include "cli/cli.h"

/* An on_progress for a terminal: one line that is rewritten in place, once the work proves long. */
struct progress_line {
    double due; /* in seconds; 0 at first */
    bool is_shown;
};

void show_progress(void *line, const clew_profile_progress *progress);

/* Says nothing of a recording that is all there, and whose stacks are all whole. */
void show_summary(const clew_profile_summary *summary);
