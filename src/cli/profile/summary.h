/* What `clew profile` says on stderr when it is done. */
#pragma once

#include "cli/cli.h"

/* Says nothing of a recording that is all there, and whose stacks are all whole. */
void show_summary(const clew_profile_summary *summary);
