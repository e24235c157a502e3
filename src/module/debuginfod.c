#include "module/debuginfod.h"

static void note_failure(struct search *search, clew_error failure)
{
    failure.path = search->module->path;
    problem_note(&search->module->problems, failure);
}

#ifdef CLEW_WITH_DEBUGINFOD

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* libdebuginfod's own 90 s, for each file, would make a report on 50 libraries take an hour. */
#define USUAL_PATIENCE_SECONDS 5

/* How long silent servers are left alone. */
#define RESPITE_SECONDS 600

struct client;
typedef int progress_function(struct client *client, long done, long total);

/* Loaded on first use: it brings curl and some thirty more libraries. */
static struct {
    struct once once;
    bool is_loaded;
    struct client *(*begin)(void);
    void (*end)(struct client *);
    int (*find_debuginfo)(struct client *, const uint8_t *id, int id_size, char **path);
    void (*set_progressfn)(struct client *, progress_function *);
    void (*set_user_data)(struct client *, void *);
    void *(*get_user_data)(struct client *);
    const char *(*get_url)(struct client *);
} library;

/* One download at a time in the process, so that one wait shows all modules that it is in vain. */
static struct lock servers_lock;
static time_t servers_rest_until;

static bool find_function(void *handle, const char *name, void *function)
{
    void *address = dlsym(handle, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool load_library(void)
{
    if (once_begin(&library.once)) {
        void *handle = dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_LOCAL);
        library.is_loaded =
            handle && find_function(handle, "debuginfod_begin", &library.begin) &&
            find_function(handle, "debuginfod_end", &library.end) &&
            find_function(handle, "debuginfod_find_debuginfo", &library.find_debuginfo) &&
            find_function(handle, "debuginfod_set_progressfn", &library.set_progressfn) &&
            find_function(handle, "debuginfod_set_user_data", &library.set_user_data) &&
            find_function(handle, "debuginfod_get_user_data", &library.get_user_data) &&
            find_function(handle, "debuginfod_get_url", &library.get_url);
        once_end(&library.once);
    }
    return library.is_loaded;
}

static time_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

struct transfer {
    const clew_options *options;
    clew_download progress;
    time_t patience; /* 0 for no limit */
    time_t last_heard;
    bool was_reported;
    bool timed_out;
};

static void report(struct transfer *transfer)
{
    const clew_options *options = transfer->options;
    transfer->was_reported = true;
    if (options->on_download)
        options->on_download(options->download_context, &transfer->progress);
}

/* The library calls this at least once a second, and gives up if it returns nonzero. */
static int watch(struct client *client, long done, long total)
{
    struct transfer *transfer = library.get_user_data(client);
    /* Until a server has answered there is no URL, and the numbers only count calls. */
    if (library.get_url(client) && done > 0 && (uint64_t)done != transfer->progress.received) {
        transfer->progress.received = (uint64_t)done;
        transfer->progress.total = total > 0 ? (uint64_t)total : 0;
        transfer->last_heard = seconds_now();
    }
    report(transfer);
    transfer->timed_out =
        transfer->patience > 0 && seconds_now() - transfer->last_heard >= transfer->patience;
    return transfer->timed_out;
}

/* Returns 0 and sets `*path` to a block from malloc, or returns an errno. */
static int download(struct transfer *transfer, struct span build_id, char **path)
{
    struct client *client = library.begin();
    if (!client)
        return ENOMEM;
    library.set_user_data(client, transfer);
    library.set_progressfn(client, watch);
    int fd = library.find_debuginfo(client, build_id.data, (int)build_id.size, path);
    library.end(client);
    transfer->progress.is_over = true;
    if (transfer->was_reported)
        report(transfer);
    if (fd >= 0)
        close(fd);
    return fd >= 0 ? 0 : transfer->timed_out ? ETIME : -fd;
}

static clew_error explain(int cause)
{
    clew_error error = {.status = CLEW_ERROR_SYSTEM};
    if (cause == ENOENT) {
        error.what = "no debuginfod server has its debug info";
    } else if (cause == ETIME) {
        error.what = "the debuginfod servers did not answer in time";
        error.remedy = "set DEBUGINFOD_TIMEOUT to wait longer";
    } else {
        error.what = "cannot download its debug info";
        error.system_error = cause;
    }
    return error;
}

static void ask_servers(struct search *search, struct span build_id)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !urls[0]) {
        note_failure(search, (clew_error){.status = CLEW_ERROR_ARGUMENT,
                                          .what = "no debuginfod server is known",
                                          .remedy = "set DEBUGINFOD_URLS"});
        return;
    }
    if (!load_library()) {
        note_failure(search, (clew_error){.status = CLEW_ERROR_UNSUPPORTED,
                                          .what = "libdebuginfod.so.1 cannot be loaded",
                                          .remedy = "install libdebuginfod1"});
        return;
    }
    lock_acquire(&servers_lock);
    const char *timeout = getenv("DEBUGINFOD_TIMEOUT");
    struct transfer transfer = {
        .options = &search->module->options,
        .progress.module_path = search->module->path,
        .patience = timeout ? strtol(timeout, NULL, 10) : USUAL_PATIENCE_SECONDS,
        .last_heard = seconds_now(),
    };
    char *path = NULL;
    int cause = ETIME;
    if (transfer.last_heard >= servers_rest_until &&
        (cause = download(&transfer, build_id, &path)) == ETIME)
        servers_rest_until = seconds_now() + RESPITE_SECONDS;
    lock_release(&servers_lock);
    if (cause)
        note_failure(search, explain(cause));
    search_path(search, path);
    free(path);
}

#else

static void ask_servers(struct search *search, struct span build_id)
{
    (void)build_id;
    note_failure(search, (clew_error){.status = CLEW_ERROR_UNSUPPORTED,
                                      .what = "clew was built without debuginfod"});
}

#endif

void search_debuginfod(struct search *search, struct span build_id)
{
    if (search->module->options.debuginfod && !search->found && build_id.size)
        ask_servers(search, build_id);
}
