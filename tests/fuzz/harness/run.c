/* One run of a target: its bound on time, and the allocations that are made to fail. */
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "base/arena.h"
#include "harness.h"

/* libFuzzer's own bound is on the clock, which says nothing on a busy machine. */
#define MOST_CPU_SECONDS 5

static struct span input_in_use;
static size_t allocations;
static size_t refused_allocation; /* counting from 1 */
static size_t most_refusals;
static uint64_t whole_answers[64];
static size_t answer_count;

struct span current_input(void)
{
    return input_in_use;
}

void require(bool holds, const char *what)
{
    if (holds)
        return;
    __sanitizer_report_error_summary(what);
    abort();
}

void require_whole(bool succeeded, uint64_t digest)
{
    if (answer_count == COUNT_OF(whole_answers))
        return;
    uint64_t *whole = &whole_answers[answer_count++];
    if (!refused_allocation)
        *whole = digest;
    require(!succeeded || digest == *whole, "an answer changed for want of memory");
}

bool arena_is_refused(void)
{
    return __atomic_add_fetch(&allocations, 1, __ATOMIC_RELAXED) == refused_allocation;
}

/* Chunks stay mapped from run to run, which makes runs several times quicker. */
__typeof__(arena_unmap_idle) __wrap_arena_unmap_idle;
void __wrap_arena_unmap_idle(void)
{
}

static void report_overtime(int signal_number)
{
    (void)signal_number;
    require(false, "the input takes too long");
}

static void run_once(size_t refused)
{
    size_t chunks = arena_chunks_in_use;
    allocations = answer_count = 0;
    refused_allocation = refused;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = MOST_CPU_SECONDS}, NULL);
    fuzz(input_in_use);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    require(arena_chunks_in_use == chunks, "an arena was not released");
}

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    const char *refusals = getenv("CLEW_FUZZ_REFUSALS");
    most_refusals = refusals ? strtoul(refusals, NULL, 10) : 0;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = report_overtime}, NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_in_use = (struct span){data, size};
    run_once(0);
    size_t count = allocations;
    size_t refusals = min_u64(count, most_refusals);
    for (size_t i = 0; i < refusals; i++)
        run_once(1 + i * count / refusals);
    return 0;
}
