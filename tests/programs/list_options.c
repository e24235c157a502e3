/* Preloaded: prints the long options that a program hands to getopt_long, and ends it. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

int getopt_long(int argc, char *const *argv, const char *letters, const struct option *options,
                int *index)
{
    (void)argc, (void)argv, (void)letters, (void)index;
    for (; options->name; options++)
        printf("--%s\n", options->name);
    exit(EXIT_SUCCESS);
}

int getopt_long_only(int argc, char *const *argv, const char *letters, const struct option *options,
                     int *index)
{
    return getopt_long(argc, argv, letters, options, index);
}
