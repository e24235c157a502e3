/* Stacks as text for people, or as JSON. No call keeps anything that it is given. */
#ifndef CLEW_REPORT_H
#define CLEW_REPORT_H

#include <clew/stacks.h>
#include <clew/text.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CLEW_REPORT_JSON = 1 << 0,
    CLEW_REPORT_COLOR = 1 << 1,
};

/* False, with errno set, if the output failed. Thread-safe and signal-safe. */
CLEW_API bool clew_report(const clew_stacks *stacks, unsigned style, clew_write_function *sink,
                          void *context);
CLEW_API bool clew_report_to_fd(const clew_stacks *stacks, unsigned style, int fd);

/*
 * One frame as a report has it, with a line for each function that is inlined there and no source
 * excerpt. `number` is its place in its stack. In JSON the lines are objects, parted by commas.
 * Otherwise as clew_report.
 */
CLEW_API bool clew_report_frame(const clew_stack_frame *frame, size_t number, unsigned style,
                                clew_write_function *sink, void *context);

/* A constant such as "SIGSEGV", or NULL if the signal has no name. Thread-safe and signal-safe. */
CLEW_API const char *clew_signal_name(int number);

/*
 * CLEW_REPORT_COLOR if `fd` is a terminal that takes colour and NO_COLOR does not forbid it.
 * Thread-safe and signal-safe, unless the environment is being changed.
 */
CLEW_API unsigned clew_report_color_for(int fd);

#ifdef __cplusplus
}
#endif

#endif
