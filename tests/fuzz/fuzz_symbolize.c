/* DWARF as the symbolizer reads it, with split and shared files. */
#include "harness/harness.h"

void fuzz(struct span input)
{
    (void)input;
    symbolize_input();
}
