/* assign PROGRAM: changes the variables of changed.c, and prints what it is refused. */
#include <clew/clew.h>
#include <stdio.h>

static void assign(clew_value *value, clew_value *source)
{
    clew_error error;
    if (!clew_value_assign(value, source, &error))
        fprintf(stderr, "%s: %s\n", clew_value_name(value), error.what);
}

int main(int argc, char **argv)
{
    clew_stop stop;
    clew_debugger *debugger = clew_debugger_new(NULL, NULL, NULL);
    if (argc != 2 || !clew_debugger_launch(debugger, &(clew_launch){.argv = argv + 1}, NULL) ||
        !clew_debugger_break(debugger, &(clew_place){.function = "stop"}, NULL, NULL) ||
        !clew_debugger_resume(debugger, NULL) || !clew_debugger_wait(debugger, -1, &stop, NULL))
        return 1;
    clew_target *target = clew_debugger_target(debugger);
    clew_frame *frame = clew_thread_frame(target, stop.thread);
    clew_frame *caller = clew_frame_caller(frame);
    clew_value *bits = clew_frame_find(frame, "bits");

    assign(clew_frame_find(frame, "in_register"), clew_value_of_real(target, 10.9));
    assign(clew_frame_find(frame, "in_vector"), clew_value_of_integer(target, 100));
    assign(clew_frame_find(caller, "live"), clew_value_of_integer(target, -33));
    assign(clew_frame_find(clew_frame_caller(caller), "saved"), clew_frame_find(caller, "live"));
    assign(clew_value_member(bits, "negative"), clew_value_of_integer(target, -2));
    assign(clew_frame_find(frame, "extended"), clew_value_of_real(target, -0.125));
    assign(clew_frame_find(frame, "constant"), clew_value_of_integer(target, 4));
    assign(bits, clew_value_of_integer(target, 4));

    bool has_ended =
        clew_debugger_resume(debugger, NULL) && clew_debugger_wait(debugger, -1, &stop, NULL);
    clew_debugger_free(debugger);
    return !has_ended;
}
