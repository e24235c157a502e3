/* The program's signals: their names, and `handle`. */
#include <signal.h>
#include <string.h>
#include <strings.h>

#include "cli/debug/input.h"

#define LAST_SIGNAL 64

/* The words are gdb's, which differ from libc's. */
static const char *const meanings[LAST_SIGNAL + 1] = {
    [SIGHUP] = "Hangup",
    [SIGINT] = "Interrupt",
    [SIGQUIT] = "Quit",
    [SIGILL] = "Illegal instruction",
    [SIGTRAP] = "Trace/breakpoint trap",
    [SIGABRT] = "Aborted",
    [SIGBUS] = "Bus error",
    [SIGFPE] = "Arithmetic exception",
    [SIGKILL] = "Killed",
    [SIGUSR1] = "User defined signal 1",
    [SIGSEGV] = "Segmentation fault",
    [SIGUSR2] = "User defined signal 2",
    [SIGPIPE] = "Broken pipe",
    [SIGALRM] = "Alarm clock",
    [SIGTERM] = "Terminated",
    [SIGSTKFLT] = "Stack fault",
    [SIGCHLD] = "Child status changed",
    [SIGCONT] = "Continued",
    [SIGSTOP] = "Stopped (signal)",
    [SIGTSTP] = "Stopped (user)",
    [SIGTTIN] = "Stopped (tty input)",
    [SIGTTOU] = "Stopped (tty output)",
    [SIGURG] = "Urgent I/O condition",
    [SIGXCPU] = "CPU time limit exceeded",
    [SIGXFSZ] = "File size limit exceeded",
    [SIGVTALRM] = "Virtual timer expired",
    [SIGPROF] = "Profiling timer expired",
    [SIGWINCH] = "Window size changed",
    [SIGIO] = "I/O possible",
    [SIGPWR] = "Power fail/restart",
    [SIGSYS] = "Bad system call",
};

static const char *name_of(int number)
{
    const char *name = clew_signal_name(number);
    return name ? name : scratch_format("SIG%d", number);
}

static const char *meaning_of(int number)
{
    bool is_known = number > 0 && number <= LAST_SIGNAL && meanings[number];
    return is_known ? meanings[number] : scratch_format("Real-time event %d", number);
}

const char *describe_signal(int number)
{
    return scratch_format("%s, %s", name_of(number), meaning_of(number));
}

/* Marks the signals that the word names. False if it names none. */
static bool choose_signals(const char *word, bool *is_chosen)
{
    bool has_any = false;
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        bool is_debuggers = number == SIGINT || number == SIGTRAP || number == SIGKILL;
        if (strcasecmp(word, name_of(number)) == 0 || (strcmp(word, "all") == 0 && !is_debuggers) ||
            strcmp(word, scratch_format("%d", number)) == 0)
            is_chosen[number] = has_any = true;
    }
    return has_any;
}

static void say_handling(struct session *session, const bool *is_chosen)
{
    say_block("Signal        Stop\tPrint\tPass to program\tDescription\n");
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        if (is_chosen && !is_chosen[number])
            continue;
        unsigned handling = clew_debugger_signal_handling(session->debugger, number);
        const char *stops = handling & CLEW_SIGNAL_STOPS ? "Yes" : "No";
        say_block(scratch_format("%-13s %s\t%s\t%s\t\t%s\n", name_of(number), stops, stops,
                                 handling & CLEW_SIGNAL_IS_PASSED ? "Yes" : "No",
                                 meaning_of(number)));
    }
}

/* A signal is told of exactly if it stops the program, so `print` alone changes nothing. */
static bool take_handling(const char **text, unsigned *set, unsigned *cleared)
{
    static const struct {
        const char *name;
        size_t least;
        unsigned set, cleared;
    } words[] = {
        {"stop", 1, CLEW_SIGNAL_STOPS, 0},
        {"nostop", 3, 0, CLEW_SIGNAL_STOPS},
        {"print", 2, 0, 0},
        {"noprint", 4, 0, CLEW_SIGNAL_STOPS},
        {"pass", 2, CLEW_SIGNAL_IS_PASSED, 0},
        {"nopass", 4, 0, CLEW_SIGNAL_IS_PASSED},
        {"noignore", 3, CLEW_SIGNAL_IS_PASSED, 0},
        {"ignore", 1, 0, CLEW_SIGNAL_IS_PASSED},
    };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (take_name(text, words[i].name, words[i].least)) {
            *set = (*set & ~words[i].cleared) | words[i].set;
            *cleared = (*cleared & ~words[i].set) | words[i].cleared;
            return true;
        }
    }
    return false;
}

bool do_handle(struct session *session, const char *text)
{
    if (!*text)
        return fail("Argument required (signal to handle).");
    bool is_chosen[LAST_SIGNAL + 1] = {0};
    unsigned set = 0, cleared = 0;
    while (*text) {
        if (take_handling(&text, &set, &cleared))
            continue;
        const char *word = take_word(&text);
        if (!choose_signals(word, is_chosen))
            return fail("Unrecognized flag word: \"%s\".", word);
    }
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        unsigned handling = clew_debugger_signal_handling(session->debugger, number);
        clew_error error;
        if (is_chosen[number] && !clew_debugger_handle_signal(session->debugger, number,
                                                              (handling | set) & ~cleared, &error))
            return fail_with(&error);
    }
    if (is_chatty(session))
        say_handling(session, is_chosen);
    return true;
}

bool info_signals(struct session *session, const char *text)
{
    bool is_chosen[LAST_SIGNAL + 1] = {0};
    if (*text && !choose_signals(text, is_chosen))
        return fail("There is no signal \"%s\".", text);
    say_handling(session, *text ? is_chosen : NULL);
    return true;
}
