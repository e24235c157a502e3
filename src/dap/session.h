/* What the server's files share. All of it belongs to the thread that serves. */
#pragma once

#include <jansson.h>

#include "dap/dap.h"
#include "dap/streams.h"
#include "dap/wire.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* What the client said of itself. */
struct client {
    bool is_known;
    bool takes_uris;
    bool takes_types;
    bool takes_invalidation;
    int first_line;
    int first_column;
};

enum handle_kind {
    HANDLE_FRAME,
    HANDLE_LOCALS,
    HANDLE_REGISTERS,
    HANDLE_VALUE,
};

/* A frame is kept as a place in its stack, since a write may make the target unwind afresh. */
struct handle {
    enum handle_kind kind;
    const clew_thread *thread; /* or NULL */
    size_t depth;
    clew_value *value;
    json_t *expression; /* that gives `value`, or NULL */
};

/* They last for one stop. Numbers are not used again, so a stale one is refused. */
struct handles {
    struct handle *items;
    size_t count;
    size_t capacity;
    json_int_t spent;
};

struct session {
    const struct dap_options *options;
    struct wire wire;
    struct streams streams;
    int signalled; /* readable once a signal has asked us to end */
    struct client client;
    json_t *failure; /* of the request at hand */
    bool is_over;

    json_t *settings; /* the arguments of launch or attach; NULL before */
    bool is_launched;
    bool is_configured;
    clew_debugger *debugger; /* or `core`, or neither */
    clew_target *core;
    bool is_running;
    json_t *live_threads; /* names by id, for when it runs */
    int entry_breakpoint;
    clew_stop stop;
    struct handles handles;

    struct point *points; /* a list of breakpoints */
    json_int_t point_count;
    json_t *source_maps; /* pairs: a folder as the program has it, and as the client does */
    json_t *sources; /* pairs of a file and its module's path; a reference is an index plus one */
    json_t *references; /* by path */
    json_t *wide_lines; /* columns.c's, by file */
};

/* Each returns the body of its response, or NULL for none. It has failed if it called `refuse`. */
typedef json_t *handler(struct session *session, json_t *arguments);

handler on_launch, on_attach, on_configuration_done, on_restart, on_terminate, on_disconnect;
handler on_continue, on_next, on_step_in, on_step_out, on_pause, on_exception_info;
handler on_set_breakpoints, on_set_function_breakpoints, on_set_instruction_breakpoints;
handler on_set_exception_breakpoints, on_set_data_breakpoints, on_data_breakpoint_info;
handler on_threads, on_stack_trace, on_scopes, on_modules, on_source;
handler on_variables, on_set_variable, on_evaluate, on_set_expression, on_completions;
handler on_read_memory, on_write_memory;

/* server.c. Both return NULL. */
void *refuse(struct session *session, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void *refuse_for(struct session *session, const clew_error *error);

/* settings.c */
bool obtain_program(struct session *session, json_t *settings, bool launches);

/* program.c. NULL unless there is one that holds still. */
clew_target *stopped_target(struct session *session);

/* Of a launched program that is about to be killed: those that are still in its process group. */
void kill_descendants(struct session *session);

/* running.c */
bool resume(struct session *session);

/* For a request that a client does not take to mean that the stop is over. */
void announce_resumption(struct session *session);
void wait_for_stop(struct session *session, int timeout_ms);
void announce_stop(struct session *session, const char *reason);
void drop_entry_breakpoint(struct session *session);

/* Takes the line, which has no newline. */
void tell_user(struct session *session, json_t *line);

/* breakpoints.c and point.c */
json_t *describe_exception_filters(void);
void install_points(struct session *session);
void announce_point(void *session, const clew_breakpoint *breakpoint);

/* Watchpoints whose variables are gone. */
void drop_spent_points(struct session *session);
void free_points(struct session *session);

/* Adds the breakpoint's id and kind to a `stopped` event. */
void describe_hit(struct session *session, const clew_breakpoint *breakpoint, json_t *event);

/* The label of the filter that the breakpoint stands for, or NULL. */
const char *exception_caught_by(struct session *session, const clew_breakpoint *breakpoint);

/* threads.c. A thread that runs a goroutine goes by the goroutine's id. */
json_int_t id_of_thread(clew_target *target, const clew_thread *thread);
const clew_thread *requested_thread(struct session *session, json_t *arguments);
void announce_thread(void *session, int thread_id, bool has_started);
void note_first_threads(struct session *session);
void announce_end_of_threads(struct session *session);

/* handles.c. 0 without memory. */
json_int_t add_handle(struct session *session, struct handle handle);

/* A copy, whose `expression` is borrowed. */
bool find_handle(const struct session *session, json_int_t id, struct handle *handle);
bool requested_handle(struct session *session, json_t *arguments, const char *key,
                      struct handle *handle);

/* The same for "frameId", which may be absent. */
bool requested_frame(struct session *session, json_t *arguments, struct handle *handle);
clew_context context_of(struct session *session, const struct handle *handle);
void forget_handles(struct session *session);

/* expressions.c. After a write, by which any variable that is on show may have changed. */
void announce_change(struct session *session);

/* sources.c. Lines are counted from 1 everywhere but in messages. */
bool read_source_maps(struct session *session, json_t *settings);
void add_source_place(struct session *session, json_t *object, const clew_module *module,
                      const char *file, uint32_t line);

/* A Source's path on the client's side, or NULL; and the same as the program has it. Any bytes. */
json_t *path_of_source(struct session *session, json_t *source);
json_t *path_in_program(const struct session *session, const char *path);

/* From where the program says that it is, or else where it is mapped to. The caller frees it. */
char *load_source(const struct session *session, clew_module *module, const char *file,
                  size_t *size, clew_error *error);

/* columns.c */
json_int_t column_in_client(struct session *session, clew_module *module, clew_source_frame source);

static inline const char *last_component(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
