// soak PLUGIN PLUGIN SAMPLES: traces from a 10 kHz timer, over threads that allocate, open and
// close libraries, throw and take traces. Each must be whole, and end with the frames its thread
// began with.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <time.h>

#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

#include "check.h"

static std::atomic<long> samples, guessed;
static long wanted;
static char **arguments;

static thread_local void *base[16];
static thread_local int base_count;

static bool ends_with_base(void *const *pcs, int count)
{
    return count > base_count && same_pcs(pcs + count - base_count, base, base_count);
}

// libgcc rewrites its own frame on the way to a landing pad, and its tables do not follow.
static clew_procedure unfaithful[2];

static bool is_described_by_tables(void *context)
{
    clew_cursor cursor;
    clew_cursor_init_context(&cursor, context, CLEW_CONTEXT_OF_SIGNAL);
    for (int frame = 0; frame < 3; frame++) {
        uintptr_t pc = clew_cursor_pc(&cursor);
        for (const clew_procedure &procedure : unfaithful) {
            if (pc >= procedure.start && pc < procedure.end)
                return false;
        }
        clew_cursor_step(&cursor);
    }
    clew_procedure procedure;
    clew_cursor_init_context(&cursor, context, CLEW_CONTEXT_OF_SIGNAL);
    do {
        if (!clew_cursor_procedure(&cursor, &procedure))
            return false;
    } while (!clew_cursor_step(&cursor));
    return true;
}

static void on_tick(int, siginfo_t *, void *context)
{
    if (samples >= wanted)
        return;
    void *pcs[128];
    int count = clew_backtrace(pcs, COUNT_OF(pcs));
    if (!ends_with_base(pcs, count)) {
        // A library's start-up code has no tables, and nor has any while the loader maps it.
        Dl_info place;
        for (int i = 0; i < count && is_described_by_tables(context) && dladdr(pcs[i], &place); i++)
            fprintf(stderr, "%s %#tx\n", place.dli_fname, (char *)pcs[i] - (char *)place.dli_fbase);
        CHECK(!is_described_by_tables(context));
        guessed++;
    }
    samples++;
}

static void allocate()
{
    std::vector<std::string> strings(20, std::string(300, 'x'));
}

static void trace()
{
    void *pcs[128];
    CHECK(ends_with_base(pcs, clew_backtrace(pcs, COUNT_OF(pcs))));
}

static void trace_and_throw()
{
    std::string cleaned(100, 'x');
    trace();
    throw std::runtime_error(cleaned);
}

static void call_and_catch(void (*call_back)(void (*)()))
{
    try {
        call_back(trace_and_throw);
    } catch (const std::runtime_error &) {
        return;
    }
    CHECK(!"thrown");
}

static void throw_directly()
{
    call_and_catch([](void (*function)()) { function(); });
}

static void open_and_close()
{
    static std::atomic<unsigned> turn;
    void *library = dlopen(arguments[1 + turn++ % 2], RTLD_NOW);
    call_and_catch(reinterpret_cast<void (*)(void (*)())>(dlsym(library, "call_back")));
    dlclose(library);
}

static NOINLINE void work(void (*job)())
{
    void *pcs[16];
    base_count = backtrace(pcs, COUNT_OF(pcs)) - 1;
    memcpy(base, pcs + 1, sizeof *pcs * base_count);
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGPROF;
    event._sigev_un._tid = static_cast<int>(syscall(SYS_gettid));
    timer_t timer;
    const itimerspec period = {{0, 100000}, {0, 100000}};
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &period, nullptr) == 0);
    while (samples < wanted)
        job();
    timer_delete(timer);
    NO_TAIL_CALL();
}

int main(int, char **argv)
{
    arguments = argv;
    wanted = atol(argv[3]);
    void *libgcc = dlopen("libgcc_s.so.1", RTLD_NOW);
    clew_procedure_at((uintptr_t)dlsym(libgcc, "_Unwind_RaiseException"), &unfaithful[0]);
    clew_procedure_at((uintptr_t)dlsym(libgcc, "_Unwind_Resume"), &unfaithful[1]);
    on_signal(SIGPROF, on_tick, SA_RESTART);
    std::vector<std::thread> threads;
    for (auto job : {allocate, trace, throw_directly, open_and_close, open_and_close})
        threads.emplace_back(work, job);
    for (std::thread &thread : threads)
        thread.join();
    printf("%ld %ld\n", samples.load(), guessed.load());
}
