// Dies in the way that its argument names, and knows nothing of clew.
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "no_malloc.h"

#define APART __attribute__((noinline))

static int *volatile nowhere;
static volatile int zero;

namespace shop
{

template <typename Price> struct Till {
    __attribute__((always_inline)) Price read(const int *price) const
    {
        return *static_cast<const volatile int *>(price); // the fault
    }

    APART Price total(int count) const
    {
        heap_is_broken = 1;
        return read(nowhere) * count;
    }
};

} // namespace shop

static APART void *fault(void *)
{
    return reinterpret_cast<void *>(shop::Till<long>().total(zero) + 1);
}

static APART int recurse(int depth)
{
    volatile char space[200];
    space[0] = static_cast<char>(depth);
    return zero ? 0 : recurse(depth + 1) + space[0];
}

static APART void *overflow(void *)
{
    heap_is_broken = 1;
    return reinterpret_cast<void *>(recurse(0) + 1L);
}

static pthread_barrier_t together;

static void *fault_with_others(void *)
{
    pthread_barrier_wait(&together);
    return static_cast<char *>(fault(nullptr)) + 1;
}

static void in_threads(unsigned count, void *(*function)(void *))
{
    pthread_t thread;
    pthread_barrier_init(&together, nullptr, count + 1);
    for (unsigned i = 0; i < count; i++)
        pthread_create(&thread, nullptr, function, nullptr);
    if (function == fault_with_others)
        pthread_barrier_wait(&together);
    pthread_join(thread, nullptr);
}

static void *nothing(void *)
{
    return nullptr;
}

static void print_mappings_after_many_threads()
{
    char text[4096];
    for (int i = 0; i < 500; i++)
        in_threads(1, nothing);
    int maps = open("/proc/self/maps", O_RDONLY);
    for (ssize_t size; (size = read(maps, text, sizeof text)) > 0;)
        (void)!write(STDOUT_FILENO, text, size);
}

// Returns as soon as the report of another thread's crash has begun.
static void return_during_report()
{
    struct sigaction alarm = {};
    pthread_t thread;
    pthread_create(&thread, nullptr, fault, nullptr);
    while (alarm.sa_handler == SIG_DFL)
        sigaction(SIGALRM, nullptr, &alarm);
}

static void set_limit(int resource, rlim_t value)
{
    struct rlimit limit = {value, value};
    setrlimit(static_cast<__rlimit_resource>(resource), &limit);
}

static void use_up(const char *what)
{
    if (strcmp(what, "descriptors") == 0) {
        set_limit(RLIMIT_NOFILE, 32);
        while (open("/dev/null", O_RDONLY) >= 0)
            continue;
    } else if (strcmp(what, "descriptor-limit") == 0) {
        set_limit(RLIMIT_NOFILE, 0);
    } else if (strcmp(what, "memory") == 0) {
        set_limit(RLIMIT_AS, 256 << 20);
        while (mmap(nullptr, 16 << 10, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            continue;
    } else if (strcmp(what, "timers") == 0) {
        set_limit(RLIMIT_SIGPENDING, 0);
    }
}

static APART void throw_it()
{
    throw 42;
}

int main(int argc, char **argv)
{
    auto is = [&](const char *way) { return strcmp(argv[1], way) == 0; };
    use_up(argc > 2 ? argv[2] : "");
    if (is("fault"))
        fault(nullptr);
    if (is("overflow"))
        overflow(nullptr);
    if (is("thread-fault"))
        in_threads(1, fault);
    if (is("thread-overflow"))
        in_threads(1, overflow);
    if (is("many-threads"))
        in_threads(4, fault_with_others);
    if (is("exit-meanwhile"))
        return_during_report();
    if (is("churn"))
        print_mappings_after_many_threads();
    if (is("throw"))
        throw_it();
    assert(!is("assert"));
    heap_is_broken = is("null-call") || is("abort") || is("trap") || is("divide");
    if (is("null-call"))
        reinterpret_cast<void (*)()>(nowhere)();
    if (is("abort"))
        abort();
    if (is("trap"))
        __builtin_trap();
    if (is("divide"))
        zero = argc / zero;
    return 0;
}
