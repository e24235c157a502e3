/* GSYM indexes. */
#include "harness/harness.h"

void fuzz(struct span input)
{
    (void)input;
    symbolize_input();
}
