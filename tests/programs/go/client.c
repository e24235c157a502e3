/*
 * client CORE REQUEST...: answers each request with lines that start with it, about the first
 * goroutine of a core.
 *   NAME           a variable's entries, elements or captured variables, asked for a few at a time
 *   NAME=KEY       one entry of a map
 *   FUNCTION()     what it has just returned
 */
#include <clew/clew.h>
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

static void print_results(const char *request, clew_frame *frame, const char *name)
{
    clew_search search = {.name = name, .placed_only = true};
    clew_die function = clew_dwarf_find_first(clew_frame_function(frame).dwarf, &search);
    clew_value_list results = clew_frame_returned(frame, function);
    for (size_t i = 0; i < results.count; i++)
        print(request, clew_value_name(results.items[i]), results.items[i]);
}

/* Each way to a goroutine leads to the same one. */
static const clew_thread *first_goroutine(clew_target *target)
{
    const clew_thread *thread, *running = NULL;
    for (size_t i = 0; (thread = clew_target_thread(target, i)); i++) {
        const clew_thread *found = clew_target_goroutine_on(target, thread);
        running = found && found->goroutine->id == 1 && found->id == thread->id ? found : running;
    }
    bool agree = running == clew_target_goroutine(target, 0) &&
                 running == clew_target_goroutine_by_id(target, 1) &&
                 !clew_target_goroutine_by_id(target, 1000000);
    return agree ? running : NULL;
}

int main(int argc, char **argv)
{
    clew_target *target = clew_core_open(&(clew_core_request){.path = argv[1]}, NULL, NULL);
    const clew_thread *goroutine = target ? first_goroutine(target) : NULL;
    if (!goroutine)
        return 1;
    clew_frame *frame = clew_thread_frame(target, goroutine);
    for (int i = 2; i < argc; i++) {
        size_t length = strcspn(argv[i], "=(");
        char *name = strndup(argv[i], length);
        if (argv[i][length] == '(')
            print_results(argv[i], frame, name);
        else if (argv[i][length] == '=')
            print_entry(argv[i], find(frame, name), target, argv[i] + length + 1);
        else
            print_children(argv[i], find(frame, name));
        free(name);
    }
    clew_target_close(target);
    return 0;
}
