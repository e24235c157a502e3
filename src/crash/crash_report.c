#include "crash/crash_report.h"

#include <clew/record.h>
#include <errno.h>
#include <sys/auxv.h>

#include "base/clock.h"
#include "crash/destination.h"
#include "crash/guard.h"
#include "target/self_snapshot.h"
#include "target/signals.h"

/* However little time symbolizing is given, the other steps get this much. */
#define LEAST_MILLISECONDS 1000

#define MOST_BARE_FRAMES 512

struct job {
    const struct frame *frame;
    const clew_crash_options *options;
    clew_thread thread;
    struct destination destination;

    struct snapshot *snapshot;
    const clew_module *module; /* being symbolized */
    clew_locations *answer;
    bool is_damaged; /* some work was abandoned, so nothing can be freed */

    const clew_stacks *stacks; /* being written */
    bool is_written;
};

static uint64_t timeout_of(const struct job *job)
{
    return job->options->timeout_ms ? job->options->timeout_ms : CLEW_CRASH_DEFAULT_TIMEOUT_MS;
}

static enum outcome run_within(struct job *job, void (*step)(void *job), struct limits limits)
{
    enum outcome outcome = guard_run(step, job, limits);
    job->is_damaged |= outcome != WORK_DONE;
    return outcome;
}

static enum outcome run_step(struct job *job, void (*step)(void *job))
{
    uint64_t allowed = max_u64(timeout_of(job), LEAST_MILLISECONDS);
    return run_within(job, step, (struct limits){.deadline = milliseconds_now() + allowed});
}

static void open_destination(void *context)
{
    destination_open(&((struct job *)context)->destination);
}

static void unwind(void *context)
{
    struct job *job = context;
    clew_options files = job->options->files ? *job->options->files : (clew_options){0};
    files.debuginfod = false;
    struct snapshot *snapshot = self_snapshot_begin(&files, NULL);
    if (!snapshot)
        return;
    snapshot_add_thread(snapshot, job->thread, job->frame);
    if (snapshot_end_visit(snapshot, NULL)) {
        job->snapshot = snapshot;
        return;
    }
    clew_space_free(snapshot->space);
    clew_stacks_free(&snapshot->public);
}

static void look_up(void *context)
{
    struct job *job = context;
    job->answer = snapshot_look_up(job->snapshot, job->module, CLEW_DEMANGLE, NULL);
}

/* Module by module, the innermost first, so that a bad one costs only its own frames. */
static void symbolize(struct job *job)
{
    uint64_t megabytes =
        job->options->memory_mb ? job->options->memory_mb : CLEW_CRASH_DEFAULT_MEMORY_MB;
    struct limits limits = {milliseconds_now() + timeout_of(job),
                            guard_memory_in_use() + megabytes * MIB};
    const struct vector *modules = &job->snapshot->space->modules;
    for (size_t i = 0; i < modules->count; i++) {
        job->module = ((clew_module *const *)modules->items)[i];
        enum outcome outcome = run_within(job, look_up, limits);
        if (outcome == WORK_OVER_LIMIT)
            return;
        if (outcome == WORK_DONE)
            snapshot_adopt(job->snapshot, job->module, job->answer);
    }
}

static void write_stacks(void *context)
{
    struct job *job = context;
    job->is_written = destination_write(&job->destination, job->stacks);
}

static void locate_bare(clew_stack_frame *frame, clew_location *location)
{
    uint64_t address = address_to_locate(frame);
    clew_recorded_pc recorded;
    clew_record(&(void *){(void *)address}, 1, &recorded);
    *location = (clew_location){.address = recorded.address, .missing = CLEW_MISSING_MODULE};
    frame->location = location;
    if (recorded.image) {
        location->missing = CLEW_MISSING_SKIPPED;
        frame->module_path = recorded.image->path;
        frame->build_id = recorded.image->build_id;
        frame->module_address = recorded.address + (frame->pc - address);
    }
}

/* The last resort: raw frames from the loaded images, with no file and next to no memory. */
static void write_bare_stack(void *context)
{
    struct job *job = context;
    clew_stack_frame frames[MOST_BARE_FRAMES];
    clew_location locations[MOST_BARE_FRAMES];
    clew_thread thread = job->thread;
    struct frame frame = *job->frame;
    struct self_space self;
    self_space_init(&self, frame_sp(HOST_ARCH, &frame));
    for (thread.frames = frames; !thread.end && thread.frame_count < MOST_BARE_FRAMES;) {
        size_t index = thread.frame_count++;
        thread.end = step_past(&self.space, &frame, &frames[index]);
        locate_bare(&frames[index], &locations[index]);
    }
    thread.end = thread.end ? thread.end : CLEW_END_TOO_DEEP;
    clew_stacks stacks = {.pid = getpid(),
                          .owner = geteuid(),
                          .program = (const char *)getauxval(AT_EXECFN),
                          .threads = &thread,
                          .thread_count = 1};
    job->is_written = destination_write(&job->destination, &stacks);
}

static void make_report(void *context)
{
    struct job *job = context;
    run_step(job, open_destination);
    if (run_step(job, unwind) == WORK_DONE && job->snapshot) {
        symbolize(job);
        job->stacks = &job->snapshot->public;
        run_step(job, write_stacks);
    }
    if (!job->destination.was_written_to)
        run_step(job, write_bare_stack);
    destination_close(&job->destination);
    if (job->snapshot && !job->is_damaged) {
        clew_space_free(job->snapshot->space);
        clew_stacks_free(&job->snapshot->public);
    }
}

bool crash_report(const struct frame *frame, const siginfo_t *info,
                  const clew_crash_options *options)
{
    static const clew_crash_options defaults;
    struct thread_name name;
    clew_signal signal = info ? signal_from_info(info) : (clew_signal){0};
    struct job job = {
        .frame = frame, .options = options ? options : &defaults, .thread = self_thread(&name)};
    job.thread.signal = info ? &signal : NULL;
    job.destination = destination_of(job.options);
    return guard_session(make_report, &job) && job.is_written;
}

NEVER_INLINE bool clew_crash_report(const void *siginfo, const void *ucontext,
                                    const clew_crash_options *options)
{
    int saved_errno = errno;
    struct frame frame;
    if (ucontext)
        self_frame_of_context(&frame, ucontext);
    else
        self_capture_caller(&frame);
    bool is_written = crash_report(&frame, siginfo, options);
    errno = saved_errno;
    return is_written;
}
