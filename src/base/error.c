#include "base/error.h"

#include <errno.h>

#include "base/escape.h"

bool fail_with(clew_error *error, clew_error cause)
{
    if (error)
        *error = cause;
    return false;
}

bool fail(clew_error *error, clew_status status, const char *what)
{
    return fail_with(error, (clew_error){.status = status, .what = what});
}

bool fail_errno(clew_error *error, const char *what)
{
    return fail_with(
        error, (clew_error){.status = CLEW_ERROR_SYSTEM, .system_error = errno, .what = what});
}

bool fail_no_memory(clew_error *error)
{
    return fail(error, CLEW_ERROR_NO_MEMORY, "out of memory");
}

/* glibc's strerror may load translations, which a signal handler must not. */
static const char *describe_errno(int number)
{
#ifdef CLEW_HAVE_STRERRORDESC
    const char *description = strerrordesc_np(number);
    return description ? description : "Unknown error";
#else
    return strerror(number);
#endif
}

void write_error(struct writer *writer, const clew_error *error)
{
    if (error->pid) {
        write_string(writer, "process ");
        write_signed(writer, error->pid);
        write_string(writer, ": ");
    }
    if (error->path) {
        write_escaped(writer, error->path);
        write_string(writer, ": ");
    }
    if (error->section) {
        write_escaped(writer, error->section);
        write_string(writer, " at ");
        write_hex(writer, error->offset, 1);
        write_string(writer, ": ");
    }
    write_string(writer, error->what ? error->what : "no error");
    if (error->tracer_pid) {
        write_string(writer, " by process ");
        write_signed(writer, error->tracer_pid);
    }
    if (error->system_error) {
        write_string(writer, ": ");
        write_string(writer, describe_errno(error->system_error));
    }
    if (error->remedy) {
        write_string(writer, "; ");
        write_string(writer, error->remedy);
    }
}

const char *clew_error_format(const clew_error *error, char *buffer, size_t size)
{
    if (size == 0)
        return buffer;
    struct writer writer = writer_to_string(buffer, size);
    write_error(&writer, error);
    return writer_string(&writer);
}

const char *clew_version(void)
{
    return CLEW_VERSION;
}

void problem_note(struct problem_log *log, clew_error problem)
{
    if (once_begin(&log->first_once)) {
        log->first = problem;
        once_end(&log->first_once);
    }
}

const clew_error *problem_first(const struct problem_log *log)
{
    return once_is_done(&log->first_once) ? &log->first : NULL;
}
