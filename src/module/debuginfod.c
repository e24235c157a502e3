#include "module/debuginfod.h"

enum artifact {
    DEBUG_FILE,
    PROGRAM_FILE,
};

static void note_failure(struct search *search, clew_error failure)
{
    failure.path = search->module->path;
    problem_note(&search->module->problems, failure);
}

#ifdef CLEW_WITH_DEBUGINFOD

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"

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
    int (*find[PROGRAM_FILE + 1])(struct client *, const uint8_t *id, int id_size, char **path);
    void (*set_progressfn)(struct client *, progress_function *);
    void (*set_user_data)(struct client *, void *);
    void *(*get_user_data)(struct client *);
    const char *(*get_url)(struct client *);
} library;

/* One download at a time in the process, so that one wait shows all modules that it is in vain. */
static struct lock servers_lock;
static uint64_t servers_rest_until;

static bool find_function(void *handle, const char *name, void *function)
{
    void *address = dlsym(handle, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool load_library(void)
{
    if (once_begin(&library.once)) {
        /* By name: a static program then links without glibc's warning, and finds no loader. */
        void *(*open_library)(const char *, int);
        void *handle = find_function(RTLD_DEFAULT, "dlopen", &open_library)
                           ? open_library("libdebuginfod.so.1", RTLD_LAZY | RTLD_LOCAL)
                           : NULL;
        library.is_loaded =
            handle && find_function(handle, "debuginfod_begin", &library.begin) &&
            find_function(handle, "debuginfod_end", &library.end) &&
            find_function(handle, "debuginfod_find_debuginfo", &library.find[DEBUG_FILE]) &&
            find_function(handle, "debuginfod_find_executable", &library.find[PROGRAM_FILE]) &&
            find_function(handle, "debuginfod_set_progressfn", &library.set_progressfn) &&
            find_function(handle, "debuginfod_set_user_data", &library.set_user_data) &&
            find_function(handle, "debuginfod_get_user_data", &library.get_user_data) &&
            find_function(handle, "debuginfod_get_url", &library.get_url);
        once_end(&library.once);
    }
    return library.is_loaded;
}

struct transfer {
    const clew_options *options;
    enum artifact artifact;
    clew_download progress;
    int64_t patience; /* in milliseconds; no limit unless positive */
    uint64_t last_heard;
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
        transfer->last_heard = milliseconds_now();
    }
    report(transfer);
    transfer->timed_out = transfer->patience > 0 &&
                          milliseconds_now() - transfer->last_heard >= (uint64_t)transfer->patience;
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
    int fd = library.find[transfer->artifact](client, build_id.data, (int)build_id.size, path);
    library.end(client);
    transfer->progress.is_over = true;
    if (transfer->was_reported)
        report(transfer);
    if (fd >= 0)
        close(fd);
    return fd >= 0 ? 0 : transfer->timed_out ? ETIME : -fd;
}

static clew_error explain(int cause, enum artifact artifact)
{
    clew_error error = {.status = CLEW_ERROR_SYSTEM};
    if (cause == ENOENT) {
        error.what = artifact == DEBUG_FILE ? "no debuginfod server has its debug info"
                                            : "no debuginfod server has it";
    } else if (cause == ETIME) {
        error.what = "the debuginfod servers did not answer in time";
        error.remedy = "set DEBUGINFOD_TIMEOUT to wait longer";
    } else {
        error.what =
            artifact == DEBUG_FILE ? "cannot download its debug info" : "cannot download it";
        error.system_error = cause;
    }
    return error;
}

/*
 * Where the library has kept the file, in every release so far. It promises no layout, so a miss
 * there only means that it is asked. A hit saves loading it, and works while the servers rest.
 */
static const char *path_in_cache(struct span build_id, enum artifact artifact, struct arena *arena)
{
    const char *home = getenv("HOME");
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *folder = getenv("DEBUGINFOD_CACHE_PATH");
    if (!folder) {
        folder = PATH_JOIN(arena, home ? home : "/", ".debuginfod_client_cache");
        if (folder && access(folder, F_OK) != 0)
            folder = caches && caches[0]
                         ? PATH_JOIN(arena, caches, "debuginfod_client")
                         : PATH_JOIN(arena, home ? home : "/", ".cache/debuginfod_client");
    }
    const char *id = build_id_text(build_id, arena);
    return folder && id
               ? PATH_JOIN(arena, folder, id, artifact == DEBUG_FILE ? "debuginfo" : "executable")
               : NULL;
}

/* elfutils 0.188 takes our giving up for a 404, and leaves an empty file to say so to later runs.
 */
static void forget_absence(const char *cached)
{
    struct stat status;
    if (cached && lstat(cached, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0)
        unlink(cached);
}

static bool can_download(struct search *search)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (search->module->options.debuginfod_cache_only)
        note_failure(search,
                     (clew_error){.status = CLEW_ERROR_ARGUMENT,
                                  .what = "its debug info is not downloaded while a process waits",
                                  .remedy = "fetch it first, as a report without values does"});
    else if (!urls || !urls[0])
        note_failure(search, (clew_error){.status = CLEW_ERROR_ARGUMENT,
                                          .what = "no debuginfod server is known",
                                          .remedy = "set DEBUGINFOD_URLS"});
    else if (!load_library())
        note_failure(search, (clew_error){.status = CLEW_ERROR_UNSUPPORTED,
                                          .what = "libdebuginfod.so.1 cannot be loaded",
                                          .remedy = "install libdebuginfod1"});
    else
        return true;
    return false;
}

static void ask_servers(struct search *search, struct span build_id, enum artifact artifact)
{
    const char *cached = path_in_cache(build_id, artifact, &search->work->scratch);
    search_path(search, cached);
    if (search->found || !can_download(search))
        return;
    const char *timeout = getenv("DEBUGINFOD_TIMEOUT");
    int seconds = timeout ? (int)strtol(timeout, NULL, 10) : USUAL_PATIENCE_SECONDS;
    lock_acquire(&servers_lock);
    struct transfer transfer = {
        .options = &search->module->options,
        .artifact = artifact,
        .progress.module_path = search->module->path,
        .patience = 1000 * (int64_t)seconds,
        .last_heard = milliseconds_now(),
    };
    char *path = NULL;
    bool servers_rest = transfer.last_heard < servers_rest_until;
    int cause = servers_rest ? ETIME : download(&transfer, build_id, &path);
    if (cause == ETIME && !servers_rest) {
        servers_rest_until = milliseconds_now() + 1000 * RESPITE_SECONDS;
        forget_absence(cached);
    }
    lock_release(&servers_lock);
    if (cause)
        note_failure(search, explain(cause, artifact));
    search_path(search, path);
    free(path);
}

#else

static void ask_servers(struct search *search, struct span build_id, enum artifact artifact)
{
    (void)build_id;
    (void)artifact;
    note_failure(search, (clew_error){.status = CLEW_ERROR_UNSUPPORTED,
                                      .what = "clew was built without debuginfod"});
}

#endif

static void search_servers(struct search *search, struct span build_id, enum artifact artifact)
{
    if (search->module->options.debuginfod && !search->found && build_id.size)
        ask_servers(search, build_id, artifact);
}

void search_debuginfod(struct search *search, struct span build_id)
{
    search_servers(search, build_id, DEBUG_FILE);
}

void search_debuginfod_program(struct search *search, struct span build_id)
{
    search_servers(search, build_id, PROGRAM_FILE);
}
