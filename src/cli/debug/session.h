/* All that the prompt knows, and the program that it is about. */
#pragma once

#include <sys/stat.h>

#include "cli/debug/interrupts.h"
#include "cli/debug/say.h"
#include "cli/debug/scratch.h"
#include "cli/debug/terminal.h"
#include "cli/debug/words.h"

enum program_state {
    PROGRAM_NONE,
    PROGRAM_PRIMED, /* launched for its symbols; to the user it is not being run */
    PROGRAM_LAUNCHED,
    PROGRAM_ATTACHED,
    PROGRAM_CORE,
};

/* What `run` starts. */
struct program {
    char *path;
    char *arguments; /* as a shell would read them */
    struct texts environment;
    bool is_primed_as_asked; /* so `run` need not launch it anew */
    struct stat primed_file;
    int pid;    /* when it was last resumed */
    int status; /* with which it last ended, as a shell gives it */
};

struct settings {
    bool confirms;
    bool allows_pending;
    bool prints_objects;
    bool prints_pretty;
    bool prints_thread_events;
    bool passes_main;
    bool fixes_addresses;
    uint32_t most_elements; /* UINT32_MAX is "unlimited" */
    uint32_t most_depth;
    uint32_t most_frames;
    uint32_t list_size;
    char *frame_arguments;
    char *prompt;
};

/* The lines that `list` goes on from. */
struct listing {
    char *file;
    uint64_t address; /* of some code of the file */
    uint32_t line;    /* the current one */
    uint32_t first;   /* 0 until lines were listed */
    uint32_t last;
};

/* Where `x` goes on. */
struct examined {
    bool has_address;
    uint64_t address;
    struct format format;
};

enum flow {
    FLOW_ON,
    FLOW_LOOP_BREAK,
    FLOW_LOOP_CONTINUE,
    FLOW_QUIT,
};

struct session {
    clew_debugger *debugger;
    const struct report_options *options;
    clew_target *core;
    enum program_state state;
    struct program program;
    struct terminal terminal;
    struct settings settings;

    /* It changes whenever the target's threads, frames and values go. */
    uint64_t epoch;
    const clew_thread *thread; /* or goroutine; NULL unless there is a stack */
    size_t level;              /* of the selected frame */
    struct known_thread *threads;
    size_t thread_count;
    int last_thread_number;
    bool is_go;         /* so its threads are the runtime's affair */
    int last_thread_id; /* selected when the program last ran */

    struct point *points;
    size_t point_count;
    int last_point_number;
    struct errand *errand;

    clew_saved_value **history;
    size_t history_count;
    struct variable *variables;
    size_t variable_count;
    struct display *displays;
    size_t display_count;
    int last_display_number;
    struct examined examined;

    struct source *sources;
    struct texts source_folders;
    struct texts substitutions; /* from, to, from, to */
    struct listing listing;

    struct editor *editor; /* NULL unless lines are edited */
    struct reader *reader;
    struct macro *macros;
    size_t macro_count;
    struct texts due; /* the commands of the breakpoints that caused this stop */
    bool runs_due;
    unsigned depth; /* of commands within commands */
    enum flow flow;
    int exit_status;
};

/* Runs with the rest of its line. False after a complaint. */
typedef bool action(struct session *session, const char *text);

/* session.c. Each `need_` complains if it gives NULL or false. */

/* If there is no program yet, one is primed. */
clew_target *need_target(struct session *session);
clew_target *current_target(struct session *session);
bool is_running(const struct session *session);
bool need_process(const struct session *session);

/* Call when the program is about to run, or to go. */
void leave_stop(struct session *session);

/* Kills a launched program, detaches from an attached one, and closes a core. */
void drop_program(struct session *session);

clew_frame *innermost_frame(struct session *session, const clew_thread *thread);

/* As clew_frame_caller, except that a stack ends at main. */
clew_frame *caller_of(const struct session *session, clew_frame *frame);

/* NULL if there is no stack. */
clew_frame *selected_frame(struct session *session);
clew_frame *need_frame(struct session *session, const char *complaint);

/* What the target has at an address. It lasts as scratch does; NULL if memory ran out. */
clew_locations *locate(struct session *session, uint64_t address);

/* launch.c */
bool prime_program(struct session *session);
bool load_core(struct session *session, const char *path);
action do_run, do_start, do_starti, do_attach, do_detach, do_kill, do_file, do_core_file;

/* surroundings.c */
void set_arguments(struct session *session, char *const *words);
action do_cd, do_pwd, do_shell;
action set_args, show_args, set_environment, show_environment, unset_environment;

/* running.c */
bool resume_program(struct session *session);
bool is_errand_done(struct session *session, const clew_breakpoint *breakpoint, clew_frame *frame);
action do_continue, do_next, do_step, do_nexti, do_stepi, do_finish, do_until, do_advance;

/* stops.c */
void report_stop(struct session *session, const clew_stop *stop);

/* signals.c: "SIGSEGV, Segmentation fault". */
const char *describe_signal(int number);
action do_handle, info_signals;

/* threads.c */
void note_thread(void *context, int thread_id, bool has_started);
void note_all_threads(struct session *session);
int thread_number(const struct session *session, int thread_id);
bool take_thread(struct session *session, const char **text, int *thread_id);
bool run_in_frame(struct session *session, const clew_thread *thread, size_t level,
                  const char *command);
action do_thread, info_threads;

/* goroutines.c: the goroutine that `thread` is or runs, or NULL. */
const clew_thread *goroutine_of(clew_target *target, const clew_thread *thread);
bool is_go_program(clew_target *target);
action do_goroutine, info_goroutines;

/* stack.c */
action do_backtrace, do_frame, do_up, do_down, info_args, info_locals, info_frame;

/* registers.c */
const char *pc_name(clew_frame *frame);
action info_registers, info_all_registers;

/* symbols.c: `<main+4>` or "", and `0x1149 <main+4>`. */
const char *symbol_at(clew_target *target, uint64_t address);
const char *describe_address(clew_target *target, uint64_t address);
bool search_symbols(struct session *session, clew_symbol_kind kind, const char *regex,
                    const clew_target_symbol **symbols, size_t *count);
const char *symbol_declaration(const clew_target_symbol *symbol);
action info_functions, info_variables, info_types, info_symbol, info_address, info_libraries;

/* types.c */
action do_ptype, do_whatis;

/* settings.c */
void settings_init(struct settings *settings);
void add_setting_names(struct texts *names);
action do_set, do_show, do_unset;
