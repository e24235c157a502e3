/* Go's table of functions and lines, and the search for it. */
#include "harness/harness.h"

void fuzz(struct span input)
{
    (void)input;
    symbolize_input();
}
