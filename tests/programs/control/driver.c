/* The debugger's library, a call for each line of input. Words are parted by tabs. */
#include <clew/clew.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static clew_debugger *debugger;
static clew_error error;
static const clew_thread *stopped;
static char *words[64];
static int threads_started, threads_ended, executions;

static uint64_t wide_number(int index)
{
    return words[index] ? (uint64_t)strtoll(words[index], NULL, 0) : 0;
}

static int number(int index)
{
    return (int)wide_number(index);
}

static bool is(const char *command)
{
    return strcmp(words[0], command) == 0;
}

static void on_log(void *context, const clew_breakpoint *breakpoint, const char *message)
{
    (void)context;
    (void)breakpoint;
    printf("log=%s\t", message);
}

static void on_thread(void *context, int thread_id, bool has_started)
{
    (void)context;
    (void)thread_id;
    ++*(has_started ? &threads_started : &threads_ended);
}

static void on_exec(void *context, const char *program)
{
    (void)context;
    (void)program;
    executions++;
}

static void print_breakpoint(const clew_breakpoint *breakpoint)
{
    printf("id=%d\thits=%llu\tlines=", breakpoint->id, (unsigned long long)breakpoint->hit_count);
    for (size_t i = 0; i < breakpoint->site_count; i++)
        printf("%s%u", i ? "," : "", breakpoint->sites[i].line);
    printf("\tfunctions=");
    for (size_t i = 0; i < breakpoint->site_count; i++)
        printf("%s%s", i ? ";" : "", breakpoint->sites[i].function);
    printf("\t");
}

static const clew_breakpoint *breakpoint_numbered(int id)
{
    const clew_breakpoint *breakpoint;
    for (size_t i = 0;
         (breakpoint = clew_debugger_breakpoint(debugger, i)) && breakpoint->id != id;)
        i++;
    return breakpoint;
}

static bool wait_for_stop(int timeout_ms)
{
    static const char *const reasons[] = {"none",         "breakpoint",  "watchpoint",
                                          "out of scope", "step",        "signal",
                                          "panic",        "interrupted", "ended"};
    clew_stop stop;
    if (!clew_debugger_wait(debugger, timeout_ms, &stop, &error))
        return false;
    printf("reason=%s\tstatus=%d\t", reasons[stop.reason], stop.status);
    stopped = stop.thread;
    clew_frame *frame = stopped ? clew_debugger_frame(debugger, stopped) : NULL;
    size_t index;
    const clew_stack_frame *place = clew_frame_describe(frame, &index);
    if (place && index < place->location->frame_count)
        printf("function=%s\tline=%u\t", place->location->frames[index].function,
               place->location->frames[index].line);
    if (frame) {
        const clew_thread *goroutine =
            clew_target_goroutine_on(clew_debugger_target(debugger), stopped);
        printf("thread=%d\tgoroutine=%llu\tpc=%llu\t", stopped->id,
               goroutine ? (unsigned long long)goroutine->goroutine->id : 0,
               (unsigned long long)clew_frame_pc(frame));
    }
    if (stopped && stopped->name)
        printf("name=%s\t", stopped->name);
    if (stop.breakpoint)
        print_breakpoint(stop.breakpoint);
    if (stop.signal)
        printf("signal=%d\t", stop.signal->number);
    if (stop.problem)
        printf("problem=%s\t", stop.problem);
    if (stop.new_value)
        printf("old=%s\tnew=%s\t", stop.old_value ? stop.old_value : "", stop.new_value);
    if (stop.returned.count)
        printf("returned=%s\t", clew_value_format(stop.returned.items[0], NULL));
    return true;
}

static bool add(const clew_breakpoint *breakpoint)
{
    if (breakpoint)
        print_breakpoint(breakpoint);
    return breakpoint != NULL;
}

static bool change_trigger(void)
{
    clew_trigger trigger = breakpoint_numbered(number(1))->trigger;
    if (is("if"))
        trigger.condition = words[2];
    else if (is("log"))
        trigger.message = words[2];
    else if (is("ignore"))
        trigger.ignore_count = (uint64_t)number(2);
    else if (is("period"))
        trigger.period = (uint64_t)number(2);
    else if (is("disable"))
        trigger.is_disabled = number(2);
    else if (is("temporary"))
        trigger.is_temporary = true;
    return clew_debugger_set_trigger(debugger, number(1), &trigger, &error);
}

static bool print(clew_frame *frame)
{
    clew_expression_error problem;
    clew_value *value = clew_evaluate(&(clew_context){.frame = frame}, words[1], &problem);
    printf("value=%s\t", value ? clew_value_format(value, NULL) : problem.message);
    return true;
}

static bool has_started(bool is_held)
{
    stopped = is_held ? clew_target_thread(clew_debugger_target(debugger), 0) : NULL;
    printf("pid=%d\t", clew_debugger_pid(debugger));
    return is_held;
}

/* A child of the caller's own must still be there for it to reap. */
static bool keep_a_child(void)
{
    static int child;
    if (is("spawn") && (child = fork()) == 0)
        _exit(7);
    int status = 0;
    if (is("reap") && waitpid(child, &status, 0) == child)
        printf("status=%d\t", WEXITSTATUS(status));
    return true;
}

static bool obey(void)
{
    bool is_stopped = stopped && clew_debugger_target(debugger);
    clew_frame *frame = is_stopped ? clew_debugger_frame(debugger, stopped) : NULL;
    if (is("launch")) {
        const int streams[] = {STDERR_FILENO, STDERR_FILENO, STDERR_FILENO};
        return has_started(clew_debugger_launch(
            debugger, &(clew_launch){.argv = words + 1, .streams = streams}, &error));
    }
    if (is("attach"))
        return has_started(clew_debugger_attach(debugger, number(1), &error));
    if (is("break"))
        return add(
            clew_debugger_break(debugger, &(clew_place){.function = words[1]}, NULL, &error));
    if (is("regex"))
        return add(clew_debugger_break(debugger, &(clew_place){.regex = words[1]}, NULL, &error));
    if (is("line"))
        return add(clew_debugger_break(
            debugger, &(clew_place){.file = words[1], .line = (uint32_t)number(2)}, NULL, &error));
    if (is("address"))
        return add(
            clew_debugger_break(debugger, &(clew_place){.address = wide_number(1)}, NULL, &error));
    if (is("watch"))
        return add(clew_debugger_watch(debugger, frame, words[1], (clew_watch_kind)number(2), NULL,
                                       &error));
    if (is("show"))
        return add(breakpoint_numbered(number(1)));
    if (is("delete"))
        return clew_debugger_delete(debugger, number(1), &error);
    if (is("handle"))
        return clew_debugger_handle_signal(debugger, number(1), (unsigned)number(2), &error);
    if (is("resume"))
        return clew_debugger_resume(debugger, &error);
    if (is("wait"))
        return wait_for_stop(number(1));
    if (is("go"))
        return clew_debugger_resume(debugger, &error) && wait_for_stop(-1);
    if (is("step"))
        return clew_debugger_step(debugger, stopped, frame, (clew_step)number(1), &error) &&
               wait_for_stop(-1);
    if (is("print"))
        return print(frame);
    if (is("spawn") || is("reap"))
        return keep_a_child();
    if (is("counts"))
        return printf("started=%d\tended=%d\texecutions=%d\t", threads_started, threads_ended,
                      executions) > 0;
    if (is("interrupt"))
        clew_debugger_interrupt(debugger);
    else if (is("detach"))
        clew_debugger_detach(debugger);
    else if (is("kill"))
        clew_debugger_kill(debugger);
    else
        return change_trigger();
    return true;
}

int main(void)
{
    clew_debugger_callbacks callbacks = {
        .log = on_log, .thread_changed = on_thread, .executed = on_exec};
    debugger = clew_debugger_new(&callbacks, NULL, &error);
    char line[4096];
    while (debugger && fgets(line, sizeof line, stdin)) {
        size_t count = 0;
        for (char *word = strtok(line, "\t\n"); word && count < 63; word = strtok(NULL, "\t\n"))
            words[count++] = word;
        words[count] = NULL;
        error = (clew_error){0};
        if (count && !obey())
            printf("error=%s\t", clew_error_format(&error, (char[512]){0}, 512));
        printf("\n");
        fflush(stdout);
    }
    clew_debugger_free(debugger);
    return 0;
}
