#include "report/report.h"

#include <clew/report.h>
#include <stdlib.h>
#include <unistd.h>

bool clew_report(const clew_stacks *stacks, unsigned style, clew_write_function *sink,
                 void *context)
{
    char buffer[8 * KIB];
    struct writer writer = writer_to_sink(buffer, sizeof buffer, sink, context);
    if (style & CLEW_REPORT_JSON)
        write_json_report(&writer, stacks);
    else
        write_text_report(&writer, stacks, style & CLEW_REPORT_COLOR);
    return writer_flush(&writer);
}

bool clew_report_frame(const clew_stack_frame *frame, size_t number, unsigned style,
                       clew_write_function *sink, void *context)
{
    char buffer[KIB];
    struct writer writer = writer_to_sink(buffer, sizeof buffer, sink, context);
    if (style & CLEW_REPORT_JSON)
        write_json_frame(&writer, frame);
    else
        write_text_frame(&writer, frame, number, style & CLEW_REPORT_COLOR);
    return writer_flush(&writer);
}

bool clew_report_to_fd(const clew_stacks *stacks, unsigned style, int fd)
{
    return clew_report(stacks, style, descriptor_sink, &fd);
}

unsigned clew_report_color_for(int fd)
{
    const char *no_color = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    bool is_forbidden = (no_color && no_color[0]) || (terminal && strcmp(terminal, "dumb") == 0);
    return !is_forbidden && isatty(fd) ? CLEW_REPORT_COLOR : 0;
}
