/* The requests of `clew symbolizer`, and the markup that it filters. The first byte says which. */
#include "cli/cli.h"
#include "harness/harness.h"

void fuzz(struct span input)
{
    static const char *const options[] = {"--filter-markup", "--verbose", "--output-style=JSON"};
    struct cursor cursor = cursor_over(input, false);
    const char *option = options[cursor_u8(&cursor) % COUNT_OF(options)];
    run_with_input(symbolizer_command.run, (const char *const[]){"clew", option, NULL},
                   take_until(&cursor, FILE_MARK));
}
