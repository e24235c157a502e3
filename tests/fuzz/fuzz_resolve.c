/* The text and JSON reports that `clew resolve` finds in a log. */
#include "cli/cli.h"
#include "harness/harness.h"

void fuzz(struct span input)
{
    struct cursor cursor = cursor_over(input, false);
    run_with_input(resolve_command.run, (const char *const[]){"clew", NULL},
                   take_until(&cursor, FILE_MARK));
}
