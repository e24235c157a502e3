/*
 * Runs a program, shows the first calls of one of its functions, and counts them all.
 *
 *     cc count_calls.c $(pkg-config --cflags --libs clew) -o count_calls
 *     ./count_calls FUNCTION PROGRAM [ARGUMENT]...
 */
#include <clew/clew.h>
#include <inttypes.h>
#include <stdio.h>

#define SHOWN 3

static void show_call(clew_frame *frame, const char *function)
{
    clew_value_list args = clew_frame_args(frame);
    printf("%s(", function);
    for (size_t i = 0; i < args.count; i++)
        printf("%s%s", i ? ", " : "", clew_value_format(args.items[i], NULL));
    printf(")\n");
}

static bool count_calls(clew_debugger *debugger, char **argv, clew_error *error)
{
    const clew_breakpoint *breakpoint = clew_debugger_break(
        debugger, &(clew_place){.function = argv[1]}, &(clew_trigger){.last_hit = SHOWN}, error);
    if (!breakpoint || !clew_debugger_launch(debugger, &(clew_launch){.argv = argv + 2}, error))
        return false;
    for (clew_stop stop = {0}; stop.reason != CLEW_STOP_ENDED;) {
        if (!clew_debugger_resume(debugger, error) ||
            !clew_debugger_wait(debugger, -1, &stop, error))
            return false;
        if (stop.reason == CLEW_STOP_BREAKPOINT)
            show_call(clew_debugger_frame(debugger, stop.thread), argv[1]);
    }
    printf("%" PRIu64 " calls\n", breakpoint->hit_count);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    clew_error error;
    clew_debugger *debugger = clew_debugger_new(NULL, NULL, &error);
    bool is_done = debugger && count_calls(debugger, argv, &error);
    if (!is_done)
        fprintf(stderr, "%s\n", clew_error_format(&error, (char[256]){0}, 256));
    clew_debugger_free(debugger);
    return !is_done;
}
