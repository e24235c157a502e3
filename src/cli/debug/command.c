/* `clew debug`: its command line, and the start and end of a session. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/debug/input.h"
#include "cli/debug/points.h"
#include "cli/debug/sources.h"
#include "cli/debug/values.h"
#include "cli/report_options.h"
#include "cli/shrunken_file.h"

struct request {
    struct report_options options; /* for files, and the sysroot */
    bool is_batch;
    bool returns_programs_status;
    const char *program;
    char **program_words; /* its arguments, or NULL */
    const char *core;
    const char *pid;
    struct texts early_commands; /* before the program is chosen */
    struct texts commands;
};

enum {
    OPTION_BATCH = 0x200,
    OPTION_COMMAND,
    OPTION_EARLY_COMMAND,
    OPTION_PROGRAM_WORDS,
    OPTION_PROGRAMS_STATUS,
    OPTION_HABIT,
};

/* It lasts as long as the process, so only what concerns others is undone at its end. */
static struct session the_session;

/* It also runs at exit, so that running out of memory leaves no breakpoint behind. */
static void end_session(void)
{
    struct session *session = &the_session;
    if (!session->debugger)
        return;
    int pid = session->state == PROGRAM_ATTACHED ? clew_debugger_pid(session->debugger) : 0;
    session->state = PROGRAM_NONE;
    interrupts_stop();
    clew_debugger_free(session->debugger);
    session->debugger = NULL;
    terminal_close(&session->terminal);
    if (pid)
        say("[Inferior 1 (process %d) detached]\n", pid);
    say_flush();
}

static void note_exec(void *context, const char *program)
{
    const struct session *session = context;
    say("process %d is executing new program: %s\n", session->program.pid, program);
    say_flush();
}

static bool start_session(struct session *session, const struct request *request)
{
    *session = (struct session){.options = &request->options,
                                .program.arguments = lasting_copy(""),
                                .examined.format = {.letter = 'x', .unit = 'w'}};
    clew_debugger_callbacks callbacks = {.thread_changed = note_thread,
                                         .executed = note_exec,
                                         .should_stop = should_stop,
                                         .get_variable = get_variable,
                                         .set_variable = set_variable,
                                         .context = session};
    clew_error error;
    session->debugger = clew_debugger_new(&callbacks, &request->options.files, &error);
    if (!session->debugger)
        return fail_with(&error);
    settings_init(&session->settings);
    for (char **entry = environ; *entry; entry++)
        texts_add(&session->program.environment, *entry);
    terminal_open(&session->terminal);
    interrupts_start(session->debugger);
    atexit(end_session);
    return true;
}

/* Unlike a file, these go on after a failure. Returns whether the last one worked. */
static bool run_each(struct session *session, const struct texts *commands, bool is_done)
{
    *session->reader = (struct reader){.lines = commands, .is_chatty = session->reader->is_chatty};
    for (const char *line; session->flow != FLOW_QUIT && (line = read_line(session, ""));) {
        session->flow = FLOW_ON;
        is_done = execute(session, line);
    }
    return is_done;
}

static bool choose_program(struct session *session, const struct request *request)
{
    if (request->program && !do_file(session, scratch_format("\"%s\"", request->program)))
        return false;
    if (request->program_words)
        set_arguments(session, request->program_words);
    if (request->core)
        return load_core(session, request->core);
    return !request->pid || do_attach(session, request->pid);
}

static int debug(const struct request *request)
{
    struct session *session = &the_session;
    if (!start_session(session, request))
        return EXIT_FAILURE;
    struct reader reader = {.is_chatty = !request->is_batch};
    session->reader = &reader;
    run_each(session, &request->early_commands, true);
    bool is_done = choose_program(session, request);
    if (is_done || !request->is_batch)
        is_done = run_each(session, &request->commands, true);
    if (!request->is_batch && session->flow != FLOW_QUIT) {
        reader = (struct reader){.is_chatty = true};
        if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
            session->editor = editor_open(session);
        converse(session);
    }
    end_session();
    die_if_told();
    if (must_end() || (session->flow != FLOW_QUIT && !is_done && !request->returns_programs_status))
        return EXIT_FAILURE;
    return request->returns_programs_status && !session->exit_status ? session->program.status
                                                                     : session->exit_status;
}

static bool take_option(struct request *request, int code, char *value)
{
    switch (code) {
    case OPTION_BATCH:
        request->is_batch = true;
        return true;
    case OPTION_PROGRAMS_STATUS:
        request->returns_programs_status = true;
        return true;
    case OPTION_COMMAND:
    case OPTION_EARLY_COMMAND:
        texts_add(code == OPTION_COMMAND ? &request->commands : &request->early_commands, value);
        return true;
    case 'x':
        texts_add(&request->commands, scratch_format("source \"%s\"", value));
        return true;
    case 'd':
        texts_add(&request->early_commands, scratch_format("directory %s", value));
        return true;
    case 'p':
        request->pid = value;
        return true;
    case 'c':
    case OPTION_CORE:
        request->core = value;
        return true;
    case OPTION_EXE:
        request->program = value;
        return true;
    case OPTION_SYSROOT:
        request->options.core.sysroot = value;
        return true;
    case 'q':
    case 'n':
    case OPTION_HABIT:
        return true;
    default:
        return take_file_option(&request->options.files, code, value);
    }
}

/* `PROGRAM [CORE|PID]` */
static bool take_word_of(struct request *request, const char *word)
{
    if (request->program && (request->core || request->pid))
        return false;
    bool is_pid = !word[strspn(word, "0123456789")] && access(word, F_OK) != 0;
    *(!request->program ? &request->program : is_pid ? &request->pid : &request->core) = word;
    return true;
}

static int run_with(struct request *request, int argc, char **argv)
{
    static const struct option known[] = {
        {"batch", no_argument, NULL, OPTION_BATCH},
        {"ex", required_argument, NULL, OPTION_COMMAND},
        {"eval-command", required_argument, NULL, OPTION_COMMAND},
        {"iex", required_argument, NULL, OPTION_EARLY_COMMAND},
        {"command", required_argument, NULL, 'x'},
        {"directory", required_argument, NULL, 'd'},
        {"pid", required_argument, NULL, 'p'},
        {"args", no_argument, NULL, OPTION_PROGRAM_WORDS},
        {"return-child-result", no_argument, NULL, OPTION_PROGRAMS_STATUS},
        {"quiet", no_argument, NULL, OPTION_HABIT},
        {"silent", no_argument, NULL, OPTION_HABIT},
        {"nx", no_argument, NULL, OPTION_HABIT},
        {"nh", no_argument, NULL, OPTION_HABIT},
        {"nw", no_argument, NULL, OPTION_HABIT},
        CORE_OPTIONS,
        FILE_OPTIONS,
        HELP_OPTION,
        {0}};
    /* As in gdb, one dash will do, and options may follow the program until `--args`. */
    bool has_words = false;
    for (int code; (code = getopt_long_only(argc, argv, "-hqnx:d:p:c:", known, NULL)) != -1;) {
        if (code == 'h')
            return show_help(&debug_command);
        if (code == 1 && has_words) {
            optind--;
            break;
        }
        if (code == 1 && !take_word_of(request, argv[optind - 1]))
            return usage_error(&debug_command, "put -- before a program that has arguments");
        has_words |= code == OPTION_PROGRAM_WORDS;
        if (code != 1 && code != OPTION_PROGRAM_WORDS && !take_option(request, code, optarg))
            return usage_error(&debug_command, NULL);
    }
    if (optind < argc) {
        if (!request->program)
            request->program = argv[optind++];
        request->program_words = argv + optind;
    }
    if (request->core && request->pid)
        return usage_error(&debug_command, "give a process or a core, not both");
    return debug(request);
}

static int run(int argc, char **argv)
{
    static struct request request;
    end_gently_if_a_file_shrinks();
    return run_with(&request, argc, argv);
}

const struct command debug_command = {
    .name = "debug",
    .summary = "debug a program, a process or a core, with gdb's commands",
    .help =
        "usage: clew debug [OPTIONS] -- PROGRAM [ARGUMENTS]\n"
        "       clew debug [OPTIONS] -p PID\n"
        "       clew debug [OPTIONS] --core CORE\n\n"
        "A debugger for C, C++, Rust and Go. It takes gdb's everyday commands, which `help` at\n"
        "its prompt lists. As in gdb, a long option needs only one dash, and PROGRAM CORE and\n"
        "PROGRAM PID are understood.\n\n"
        "      --ex COMMAND                 run a command; also --eval-command\n"
        "      --iex COMMAND                run one before the program is chosen\n"
        "  -x, --command FILE               run the commands in a file\n"
        "      --batch                      then exit, with 1 if the last one failed\n"
        "      --return-child-result        exit as the program did\n"
        "      --args                       the same as --\n"
        "  -p, --pid PID                    attach to a process\n"
        "  -d, --directory DIR              also look for source files in DIR\n" CORE_OPTIONS_HELP
            FILE_OPTIONS_HELP
        "\ngdb's -q, --quiet, --silent, -n, --nx, --nh and --nw are accepted, and have no effect.\n"
        "\nexample: clew debug -ex 'break parse' -ex run -- ./server --port 80\n",
    .run = run,
};
