#include "cli/profile/summary.h"

#include <inttypes.h>
#include <stdio.h>

#define MOST_PROBLEMS 10

/* The most that fits in a record. */
#define LARGEST_COPY 65528

static double percent(uint64_t part, uint64_t whole)
{
    return 100 * (double)part / (double)whole;
}

static void show_end(const clew_profile_summary *summary, clew_sample_end end, const char *mark,
                     const char *why)
{
    uint64_t count = summary->ends[end];
    if (count)
        complain("%" PRIu64 " of %" PRIu64 " stacks (%.1f%%) %s marked [%s]: %s", count,
                 summary->samples, percent(count, summary->samples), count == 1 ? "is" : "are",
                 mark, why);
}

static void show_full_copies(const clew_profile_summary *summary)
{
    char remedy[64] = "build with frame pointers, and record with --call-graph fp";
    uint64_t larger = 4 * (uint64_t)summary->copy_size;
    if (summary->copy_size < LARGEST_COPY)
        snprintf(remedy, sizeof remedy, "record with --call-graph dwarf,%" PRIu64,
                 larger < LARGEST_COPY ? larger : LARGEST_COPY);
    char why[160];
    snprintf(why, sizeof why, "perf copied only %" PRIu32 " bytes of the stack; %s",
             summary->copy_size, remedy);
    show_end(summary, CLEW_SAMPLE_COPY_IS_FULL, "truncated", why);
}

void show_summary(const clew_profile_summary *summary)
{
    for (size_t i = 0; i < summary->problem_count && i < MOST_PROBLEMS; i++)
        complain_of(&summary->problems[i]);
    if (summary->problem_count > MOST_PROBLEMS)
        complain("and %zu more such problems", summary->problem_count - MOST_PROBLEMS);
    if (summary->samples == 0)
        complain("the recording has no samples");
    show_full_copies(summary);
    show_end(summary, CLEW_SAMPLE_COPY_FAILED, "truncated",
             "the kernel could not copy a page of the stack that was not in memory");
    show_end(summary, CLEW_SAMPLE_CHAIN_IS_FULL, "truncated",
             "the kernel records only so many frames; raise the N of --call-graph fp,N, or the "
             "sysctl kernel.perf_event_max_stack");
    show_end(summary, CLEW_SAMPLE_OTHER_STACK, "truncated",
             "they go on in another stack, and perf copies only one; for Go, record with "
             "--call-graph fp");
    show_end(summary, CLEW_SAMPLE_FILE_MISSING, "incomplete",
             "they lead into a file that is missing or has changed");
    show_end(summary, CLEW_SAMPLE_UNWIND_FAILED, "incomplete",
             "they lead into code that no unwind table or frame pointer explains");
    if (summary->lost_samples)
        complain("perf lost %" PRIu64 " samples (%.1f%%); record with a larger -m, or a lower -F",
                 summary->lost_samples,
                 percent(summary->lost_samples, summary->lost_samples + summary->samples));
}
