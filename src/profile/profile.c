#include "profile/profile.h"

#include <errno.h>

#include "base/error.h"
#include "base/output_file.h"
#include "profile/gzip.h"
#include "profile/reading.h"

#define BUFFER_SIZE (128 * KIB)

static struct clew_profile *profile_new(const clew_sample_files *files, const clew_options *options)
{
    struct clew_profile *profile = ARENA_NEW_OWNER(struct clew_profile, arena);
    if (!profile)
        return NULL;
    struct arena *arena = &profile->arena;
    profile->files.sysroot = arena_strdup(arena, files ? files->sysroot : NULL);
    profile->files.build_id_cache = arena_strdup(arena, files ? files->build_id_cache : NULL);
    profile->sites = sites_in(arena);
    profile->stack = profile->naming.answers = vector_in(arena);
    if (options_copy(&profile->options, options, arena))
        return profile;
    clew_profile_close(profile);
    return NULL;
}

/* With no descriptor, `name` is a path. */
static clew_profile *open_profile(const int *fd, const char *name, const clew_sample_files *files,
                                  const clew_options *options, clew_error *error)
{
    struct clew_profile *profile = profile_new(files, options);
    clew_error cause;
    fail_no_memory(&cause);
    if (profile &&
        (fd ? recording_open_fd(&profile->recording, *fd, name, &profile->arena, &cause)
            : recording_open(&profile->recording, name, &profile->arena, &cause)) &&
        !profile->arena.exhausted) {
        order_open(&profile->order, &profile->recording);
        return profile;
    }
    clew_profile_close(profile);
    cause.path = name;
    fail_with(error, cause);
    return NULL;
}

clew_profile *clew_profile_open(const char *path, const clew_sample_files *files,
                                const clew_options *options, clew_error *error)
{
    return open_profile(NULL, path, files, options, error);
}

clew_profile *clew_profile_open_fd(int fd, const char *name, const clew_sample_files *files,
                                   const clew_options *options, clew_error *error)
{
    return open_profile(&fd, name, files, options, error);
}

void clew_profile_close(clew_profile *profile)
{
    if (!profile)
        return;
    tree_release(&profile->tree);
    naming_release(&profile->naming);
    arena_release(&profile->kernel.arena);
    clew_sampler_free(profile->sampler);
    order_close(&profile->order);
    recording_close(&profile->recording);
    arena_release(&profile->arena);
}

const clew_profile_summary *clew_profile_summary_of(const clew_profile *profile)
{
    return &profile->summary;
}

static bool write_sums(const struct clew_profile *profile, struct writer *writer,
                       struct arena *scratch)
{
    clew_profile_format format = profile->request.format;
    if (format == CLEW_PROFILE_PPROF)
        return write_pprof(writer, profile, scratch);
    struct calls calls;
    if (!calls_gather(&calls, profile, scratch))
        return false;
    return format == CLEW_PROFILE_FOLDED ? write_folded(writer, &calls, scratch)
           : format == CLEW_PROFILE_SVG  ? write_flame_graph(writer, &calls, profile, scratch)
                                         : write_table(writer, &calls, profile, scratch);
}

/* A failure to write shows only in the writer. */
static bool produce(struct clew_profile *profile, struct writer *writer, clew_error *error)
{
    struct arena scratch = {0};
    struct script script = {profile, writer, vector_in(&scratch), vector_in(&scratch)};
    bool is_script = profile->request.format == CLEW_PROFILE_SCRIPT;
    bool is_done = read_profile(profile, is_script ? &script : NULL, error) &&
                   (is_script || write_sums(profile, writer, &scratch) || fail_no_memory(error));
    arena_release(&scratch);
    if (!is_done)
        error->path = profile->recording.name;
    return is_done;
}

static bool take_request(struct clew_profile *profile, const clew_profile_request *request,
                         clew_error *error)
{
    if (profile->was_read)
        return fail(error, CLEW_ERROR_ARGUMENT, "a recording can be read only once");
    if ((unsigned)request->format > CLEW_PROFILE_TABLE)
        return fail(error, CLEW_ERROR_ARGUMENT, "there is no such format");
    if (request->format == CLEW_PROFILE_PPROF && gzip_absence)
        return fail(error, CLEW_ERROR_UNSUPPORTED, gzip_absence);
    profile->request = *request;
    profile->was_read = true;
    return true;
}

/* Much else may happen between a failed write and the end, and change errno. */
struct caller_sink {
    clew_write_function *write;
    void *context;
    int system_error;
};

static bool write_to_caller(void *context, const char *bytes, size_t size)
{
    struct caller_sink *sink = context;
    if (sink->write(sink->context, bytes, size))
        return true;
    sink->system_error = errno;
    return false;
}

static bool write_through(struct clew_profile *profile, struct caller_sink *sink, clew_error *error)
{
    char *buffer = arena_alloc(&profile->arena, BUFFER_SIZE);
    if (!buffer)
        return fail_no_memory(error);
    struct writer writer = writer_to_sink(buffer, BUFFER_SIZE, write_to_caller, sink);
    if (!produce(profile, &writer, error))
        return false;
    if (writer_flush(&writer))
        return true;
    errno = sink->system_error;
    return fail_errno(error, "cannot write");
}

bool clew_profile_write(clew_profile *profile, const clew_profile_request *request,
                        clew_write_function *sink, void *context, clew_error *error)
{
    clew_error cause;
    return (take_request(profile, request, &cause) &&
            write_through(profile, &(struct caller_sink){sink, context, 0}, &cause)) ||
           fail_with(error, cause);
}

struct saving {
    struct clew_profile *profile;
    clew_error failure;
};

static void save(void *context, struct writer *file)
{
    struct saving *saving = context;
    struct caller_sink sink = {file->sink, file->context, 0};
    file->failed = !write_through(saving->profile, &sink, &saving->failure);
}

bool clew_profile_save(clew_profile *profile, const clew_profile_request *request, const char *path,
                       clew_error *error)
{
    struct saving saving = {.profile = profile};
    struct arena scratch = {0};
    clew_error cause;
    bool is_saved = take_request(profile, request, &cause) &&
                    file_replace(path, save, &saving, &scratch, &cause);
    arena_release(&scratch);
    if (is_saved)
        return true;
    cause = saving.failure.status ? saving.failure : cause;
    cause.path = cause.path ? cause.path : path;
    return fail_with(error, cause);
}
