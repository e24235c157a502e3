/*
 * Finds a variable in a core, as the innermost frame that knows it sees it, and lists its parts.
 *
 *     cc print_variable.c $(pkg-config --cflags --libs clew) -o print_variable
 *     ./print_variable CORE NAME [MEMBER]...
 */
#include <clew/clew.h>
#include <stdio.h>

#define MOST_CHILDREN 20

static clew_value *find(clew_target *target, const char *name)
{
    clew_frame *frame = clew_thread_frame(target, clew_target_thread(target, 0));
    for (; frame; frame = clew_frame_caller(frame)) {
        clew_value *value = clew_frame_find(frame, name);
        if (value)
            return value;
    }
    return NULL;
}

static void print(const char *name, clew_value *value)
{
    const char *text = clew_value_format(value, NULL);
    printf("%s = %s\n", name, text ? text : "?");
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    char message[512];
    clew_error error;
    clew_target *target = clew_core_open(&(clew_core_request){.path = argv[1]}, NULL, &error);
    if (!target) {
        fprintf(stderr, "%s\n", clew_error_format(&error, message, sizeof message));
        return 1;
    }
    clew_value *value = find(target, argv[2]);
    for (int i = 3; i < argc; i++)
        value = clew_value_member(value, argv[i]);
    if (value)
        print(argv[argc - 1], value);
    else
        fprintf(stderr, "there is no such variable\n");

    clew_child children[MOST_CHILDREN];
    size_t count = clew_value_children(value, 0, children, MOST_CHILDREN);
    for (size_t i = 0; i < count; i++) {
        fputs("    ", stdout);
        print(children[i].name, children[i].value);
    }
    clew_target_close(target);
    return value == NULL;
}
