/*
 * client PROGRAM PLACE REQUEST...: runs a Go program to a function or an address, and answers each
 * request with lines that start with it.
 *   NAME      a variable's entries, elements or captured variables, asked for a few at a time
 *   NAME=KEY  one entry of a map
 *   (args)    the function's arguments
 *   (finish)  its results
 */
#include <clew/clew.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PAGE 100

static clew_value *find(clew_frame *frame, const char *name)
{
    clew_value *value = NULL;
    for (; frame && !value; frame = clew_frame_caller(frame))
        value = clew_frame_find(frame, name);
    return value;
}

static void print(const char *request, const char *name, clew_value *value)
{
    printf("%s\t%s\t%s\n", request, name, value ? clew_value_format(value, NULL) : "absent");
}

static void print_children(const char *request, clew_value *value)
{
    clew_child children[PAGE];
    for (uint64_t first = 0; first < clew_value_child_count(value); first += PAGE) {
        size_t count = clew_value_children(value, first, children, PAGE);
        for (size_t i = 0; i < count; i++)
            print(request, children[i].name, children[i].value);
    }
}

static void print_entry(const char *request, clew_value *map, clew_target *target, const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    clew_value *key = *end ? clew_value_of_string(target, text, strlen(text))
                           : clew_value_of_integer(target, number);
    print(request, text, clew_value_look_up(map, key));
}

static void print_list(const char *request, clew_value_list list)
{
    for (size_t i = 0; i < list.count; i++)
        print(request, clew_value_name(list.items[i]), list.items[i]);
}

/* Each way to the main goroutine leads to the same one. */
static const clew_thread *main_goroutine(clew_target *target, const clew_thread *thread)
{
    const clew_thread *running = clew_target_goroutine_on(target, thread);
    bool agree = running && running->id == thread->id && running->goroutine->id == 1 &&
                 running == clew_target_goroutine(target, 0) &&
                 running == clew_target_goroutine_by_id(target, 1) &&
                 !clew_target_goroutine_by_id(target, 1000000);
    return agree ? running : NULL;
}

static void answer(clew_debugger *debugger, const clew_thread *goroutine, const char *request)
{
    clew_target *target = clew_debugger_target(debugger);
    clew_frame *frame = clew_thread_frame(target, goroutine);
    size_t length = strcspn(request, "=");
    char *name = strndup(request, length);
    clew_stop stop;
    if (strcmp(request, "(args)") == 0)
        print_list(request, clew_frame_args(frame));
    else if (request[length])
        print_entry(request, find(frame, name), target, request + length + 1);
    else if (strcmp(request, "(finish)") != 0)
        print_children(request, find(frame, name));
    else if (clew_debugger_step(debugger, goroutine, frame, CLEW_STEP_OUT, NULL) &&
             clew_debugger_wait(debugger, -1, &stop, NULL))
        print_list(request, stop.returned);
    free(name);
}

int main(int argc, char **argv)
{
    int nothing = open("/dev/null", O_RDWR);
    clew_launch launch = {.argv = (char *[]){argv[1], NULL},
                          .streams = (int[]){nothing, nothing, nothing}};
    clew_place place = {.address = strtoull(argv[2], NULL, 0)};
    place.function = place.address ? NULL : argv[2];
    clew_debugger *debugger = clew_debugger_new(NULL, NULL, NULL);
    clew_stop stop;
    if (!clew_debugger_launch(debugger, &launch, NULL) ||
        !clew_debugger_break(debugger, &place, NULL, NULL) ||
        !clew_debugger_resume(debugger, NULL) || !clew_debugger_wait(debugger, -1, &stop, NULL) ||
        stop.reason != CLEW_STOP_BREAKPOINT)
        return 1;
    const clew_thread *goroutine = main_goroutine(clew_debugger_target(debugger), stop.thread);
    for (int i = 3; goroutine && i < argc; i++)
        answer(debugger, goroutine, argv[i]);
    clew_debugger_free(debugger);
    return !goroutine;
}
