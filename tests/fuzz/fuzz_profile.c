/* perf.data, with the files that it names, to each format. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/harness.h"

static void check_summary(const clew_profile_summary *summary)
{
    uint64_t ended = 0;
    for (size_t i = 0; i < CLEW_SAMPLE_END_COUNT; i++)
        ended += summary->ends[i];
    require(ended == summary->samples, "a sample has no end");
    for (size_t i = 0; i < summary->problem_count; i++)
        touch_error(&summary->problems[i]);
}

void fuzz(struct span input)
{
    struct cursor files = cursor_over(input, false);
    struct span recording = take_until(&files, FILE_MARK);
    int fd = memfd_create("perf.data", 0);
    /* From before this boot, so that this machine's kernel is left out of it. */
    const struct timespec long_ago[2] = {{1, 0}, {1, 0}};
    require(pwrite(fd, recording.data, recording.size, 0) == (ssize_t)recording.size &&
                futimens(fd, long_ago) == 0,
            "cannot make the recording");

    /* Nothing can be under that root, where JIT maps are sought. */
    clew_sample_files places = {.sysroot = "/dev/null", .build_id_cache = "/dev/null"};
    clew_profile_request request = {.format = input.size % (CLEW_PROFILE_TABLE + 1),
                                    .no_inline = input.size % 3 == 0,
                                    .by_period = input.size % 7 < 3,
                                    .event = input.size % 11 ? NULL : "cpu-clock"};
    clew_error error;
    clew_profile *profile = clew_profile_open_fd(fd, "perf.data", &places, NULL, &error);
    clew_write_function *sink = request.format == CLEW_PROFILE_PPROF ? discard : discard_text;
    if (profile && clew_profile_write(profile, &request, sink, NULL, &error))
        check_summary(clew_profile_summary_of(profile));
    else
        touch_error(&error);
    clew_profile_close(profile);
    close(fd);
}
