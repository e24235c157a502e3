/*
 * ask CORE-OR-PID QUESTION...: ends each answer with a NUL. A question is steps with spaces
 * between:
 *
 *     thread=N  in=FUNCTION  NAME  global=NAME  register=NAME  returned=FUNCTION
 *     .MEMBER  #INDEX  ?KEY  *  dynamic
 *     /FORMAT  type  state  string  integer  count  children=FIRST  again
 */
#include <clew/clew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define PAGE 3

struct question {
    clew_target *target;
    const clew_thread *thread;
    clew_frame *frame;
    clew_value *value;
};

static const char *after(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static long number(const char *text)
{
    return strtol(text, NULL, 0);
}

static clew_frame *frame_named(clew_frame *frame, const char *name)
{
    for (; frame; frame = clew_frame_caller(frame)) {
        size_t index;
        const clew_location *location = clew_frame_describe(frame, &index)->location;
        if (index < location->frame_count && strstr(location->frames[index].function, name))
            break;
    }
    return frame;
}

static clew_value *returned_by(clew_frame *frame, const char *name)
{
    clew_value_list results =
        clew_frame_returned(frame, clew_value_type(clew_frame_find(frame, name)));
    return results.count ? results.items[0] : NULL;
}

static clew_value *key_from(clew_target *target, const char *text)
{
    return *text <= '9' ? clew_value_of_integer(target, number(text))
                        : clew_value_of_string(target, text, strlen(text));
}

static void step(struct question *q, const char *word)
{
    const char *rest;
    if ((rest = after(word, "thread="))) {
        q->thread = clew_target_thread(q->target, (size_t)number(rest));
        q->frame = clew_thread_frame(q->target, q->thread);
    } else if ((rest = after(word, "in="))) {
        q->frame = frame_named(q->frame, rest);
    } else if ((rest = after(word, "global="))) {
        q->value = clew_target_find(q->target, q->thread, rest);
    } else if ((rest = after(word, "register="))) {
        q->value = clew_frame_register(q->frame, rest);
    } else if ((rest = after(word, "returned="))) {
        q->value = returned_by(q->frame, rest);
    } else if (*word == '.') {
        q->value = clew_value_member(q->value, word + 1);
    } else if (*word == '#') {
        q->value = clew_value_element(q->value, number(word + 1));
    } else if (*word == '?') {
        q->value = clew_value_look_up(q->value, key_from(q->target, word + 1));
    } else if (*word == '*') {
        q->value = clew_value_pointee(q->value);
    } else if (strcmp(word, "dynamic") == 0) {
        q->value = clew_value_dynamic(q->value);
    } else {
        q->value = clew_frame_find(q->frame, word);
    }
}

static void print(const char *text)
{
    fputs(text ? text : "none", stdout);
}

static void print_page(clew_value *value, uint64_t first)
{
    clew_child page[PAGE];
    size_t count = clew_value_children(value, first, page, PAGE);
    for (size_t i = 0; i < count; i++)
        printf("%s:%s;", page[i].name,
               clew_value_format(page[i].value, &(clew_print_options){.flags = CLEW_PRINT_BRIEF}));
}

/* How many kilobytes it costs to unwind and read all locals many times more, with releases. */
static void print_growth(clew_target *target, const clew_thread *thread)
{
    struct rusage before, now;
    for (int round = 0; round < 500; round++) {
        if (round == 1)
            getrusage(RUSAGE_SELF, &before);
        clew_mark mark = clew_target_mark(target);
        for (clew_frame *frame = clew_thread_frame(target, thread); frame;
             frame = clew_frame_caller(frame)) {
            clew_value_list locals = clew_frame_locals(frame);
            for (size_t i = 0; i < locals.count; i++)
                clew_value_format(locals.items[i], NULL);
        }
        clew_target_release(target, mark);
    }
    getrusage(RUSAGE_SELF, &now);
    printf("%ld", now.ru_maxrss - before.ru_maxrss);
}

static bool answer(const struct question *q, const char *word)
{
    int64_t integer;
    if (strcmp(word, "/pretty") == 0)
        print(clew_value_format(q->value, &(clew_print_options){.flags = CLEW_PRINT_PRETTY}));
    else if (strcmp(word, "/raw") == 0)
        print(clew_value_format(q->value, &(clew_print_options){.flags = CLEW_PRINT_RAW}));
    else if (*word == '/')
        print(clew_value_format(q->value,
                                &(clew_print_options){word[1], .flags = CLEW_PRINT_POINTER_TYPE}));
    else if (strcmp(word, "type") == 0)
        print(clew_value_type_name(q->value));
    else if (strcmp(word, "state") == 0)
        printf("%d", clew_value_state_of(q->value));
    else if (strcmp(word, "string") == 0)
        print(clew_value_string(q->value, 10, NULL));
    else if (strcmp(word, "integer") == 0)
        printf("%lld", clew_value_integer(q->value, &integer) ? (long long)integer : -1);
    else if (strcmp(word, "count") == 0)
        printf("%llu", (unsigned long long)clew_value_child_count(q->value));
    else if (after(word, "children="))
        print_page(q->value, (uint64_t)number(after(word, "children=")));
    else if (strcmp(word, "again") == 0)
        print_growth(q->target, q->thread);
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    clew_target *target = *argv[1] == '/'
                              ? clew_core_open(&(clew_core_request){.path = argv[1]}, NULL, NULL)
                              : clew_target_hold((int)number(argv[1]), NULL, NULL);
    for (int i = 2; target && i < argc; i++) {
        clew_mark mark = clew_target_mark(target);
        struct question question = {.target = target};
        step(&question, "thread=0");
        char *word = strtok(argv[i], " ");
        for (; word && !answer(&question, word); word = strtok(NULL, " "))
            step(&question, word);
        if (!word)
            print(clew_value_format(question.value, NULL));
        putchar('\0');
        clew_target_release(target, mark);
    }
    clew_target_close(target);
    return target == NULL;
}
