/* Programs that are hard to debug. Each checks its own results, and exits with 0 if they hold. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define THREADS 8

static atomic_long total;
static volatile sig_atomic_t signals_seen, out_of_order;
static sigjmp_buf recovery;
static volatile int *page;
static long rounds;
static char **arguments;

struct {
    int count;
    unsigned low : 3;
    unsigned high : 5;
} volatile watched;

__attribute__((noinline)) void hit(long value)
{
    total += value;
}

static void *hit_many_times(void *unused)
{
    for (long i = 0; i < rounds; i++)
        hit(i);
    return unused;
}

static bool hit_in_threads(void)
{
    pthread_t threads[THREADS];
    long before = total;
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, hit_many_times, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return total - before == THREADS * rounds * (rounds - 1) / 2;
}

static bool churn(void)
{
    bool holds = true;
    for (int i = 0; i < 25; i++)
        holds &= hit_in_threads();
    return holds;
}

static void count_signal(int number)
{
    (void)number;
    signals_seen++;
}

static void start_timer(void)
{
    signal(SIGALRM, count_signal);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 400}, {0, 400}}, NULL);
}

static bool hit_under_timer(void)
{
    start_timer();
    bool holds = hit_in_threads();
    while (!signals_seen)
        continue;
    return holds;
}

static bool walk_under_timer(void)
{
    start_timer();
    for (long i = 0; i < rounds; i++) {
        int seen = signals_seen; /* walk 1 */
        hit(i);                  /* walk 2 */
        /* clang-format off */
        while (signals_seen == seen) continue; /* walk 3 */
        /* clang-format on */
    }
    return true;
}

static void check_order(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    out_of_order |= info->si_value.sival_int != signals_seen++;
}

static void *send_in_order(void *receiver)
{
    for (int i = 0; i < rounds; i++) {
        pthread_sigqueue(*(pthread_t *)receiver, SIGRTMIN + 2, (union sigval){.sival_int = i});
        nanosleep(&(struct timespec){.tv_nsec = i % 7 * 20000L}, NULL);
    }
    return NULL;
}

static bool hit_under_queued_signals(void)
{
    sigaction(SIGRTMIN + 2,
              &(struct sigaction){.sa_sigaction = check_order, .sa_flags = SA_SIGINFO}, NULL);
    pthread_t self = pthread_self();
    pthread_t sender;
    pthread_create(&sender, NULL, send_in_order, &self);
    while (signals_seen < rounds)
        hit(1);
    pthread_join(sender, NULL);
    printf("%ld\n", (long)total);
    return !out_of_order;
}

void store(volatile int *place);
void each_kind(void (*function)(long));

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number;
    out_of_order |= ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] != (greg_t)store;
    if (!info->si_addr)
        siglongjmp(recovery, 1);
    mprotect((void *)page, 1, PROT_WRITE);
}

/* The handler either jumps away, or mends the page and returns to the same instruction. */
static bool fault(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (volatile long i = 0; i < rounds; i++) {
        if (!sigsetjmp(recovery, 1))
            store(NULL);
        mprotect((void *)page, 1, PROT_NONE);
        store(page);
    }
    return !out_of_order;
}

static void *run_each_kind(void *unused)
{
    for (long i = 0; i < rounds; i++)
        each_kind(hit);
    return unused;
}

static bool all_kinds(void)
{
    pthread_t other;
    pthread_create(&other, NULL, run_each_kind, NULL);
    run_each_kind(NULL);
    pthread_join(other, NULL);
    return total == rounds * 2 * (40 + 2);
}

static bool has_ended_well(int child)
{
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

static bool make_children(void)
{
    pthread_t other;
    pthread_create(&other, NULL, hit_many_times, NULL);
    bool holds = true;
    for (int i = 0; i < 20; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
        int child = i % 2 ? fork() : vfork();
        if (child == 0) {
            hit(0); /* NOLINT(clang-analyzer-unix.Vfork) */
            _exit(0);
        }
        holds &= has_ended_well(child);
        holds &= posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ) == 0 &&
                 has_ended_well(child);
    }
    pthread_join(other, NULL);
    return holds;
}

static void *become_threads(void *unused)
{
    hit(0);
    execv(arguments[0], (char *[]){arguments[0], "threads", arguments[2], NULL});
    return unused;
}

static bool exec_from_thread(void)
{
    pthread_t other;
    pthread_create(&other, NULL, become_threads, NULL);
    pthread_join(other, NULL);
    return false;
}

static bool load_in_turn(void)
{
    long sum = 0;
    for (long i = 0; i < rounds; i++) {
        void *library = dlopen(arguments[3 + i % 2], RTLD_NOW);
        long (*function)(long) = (long (*)(long))dlsym(library, "plugged");
        sum += function(i) - i;
        dlclose(library);
    }
    return sum == rounds / 2 * 3;
}

static void *hit_until_input_ends(void *unused)
{
    while (!signals_seen)
        hit(1);
    return unused;
}

static void *serve_and_exit(void *unused)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, hit_until_input_ends, NULL);
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    signals_seen = 1;
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    exit(0);
    return unused;
}

static bool serve(void)
{
    return serve_and_exit(NULL) != NULL;
}

static bool serve_without_leader(void)
{
    pthread_t other;
    pthread_create(&other, NULL, serve_and_exit, NULL);
    pthread_exit(NULL);
}

static void *change_watched(void *unused)
{
    watched.count = 5; /* by a thread */
    return unused;
}

static int count_down(int from)
{
    volatile int left = from;
    while (left > 0) /* counts down */
        left--;
    return left;
}

static bool change_things(void)
{
    watched.count = 1;
    watched.count = 1;
    watched.low = 2;
    watched.high = 9;
    pthread_t other;
    pthread_create(&other, NULL, change_watched, NULL);
    pthread_join(other, NULL);
    return count_down(2) == 0 && watched.count == 5;
}

static bool spin(void)
{
    static char room[1 << 24];
    long sum = (long)strlen(arguments[1]);
    char *at = room;
    size_t left = sizeof room;
    /* clang-format off */
    for (long i = 0; i < rounds; i++) { sum += i; if (i % 1000000 == 999999) hit(1); } /* spin 1 */
    __asm__ volatile("rep stosb" : "+D"(at), "+c"(left) : "a"(1) : "memory"); /* spin 2 */
    /* clang-format on */
    return sum == 4 + rounds * (rounds - 1) / 2 && room[sizeof room - 1]; /* spin 3 */
}

static void leap(void)
{
    siglongjmp(recovery, 1);
}

static bool jump(void)
{
    if (sigsetjmp(recovery, 1)) /* lands */
        return true;
    leap(); /* leaps */
    return false;
}

static bool raise_signals(void)
{
    signal(SIGUSR1, count_signal);
    raise(SIGUSR1);
    raise(SIGTSTP);
    __asm__ volatile("int3");
    return signals_seen == 1;
}

void read_by_hand(int fd, char *byte);

static void *await_byte(void *fd)
{
    char byte;
    read_by_hand(*(int *)fd, &byte);
    return NULL;
}

/* Two threads sleep in a system call, and are sent signals that they have no use for. */
static bool sleep_in_calls(void)
{
    int ends[2];
    pthread_t threads[2];
    if (pipe(ends) != 0)
        return false;
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, await_byte, ends);
    for (long i = 0; i < rounds; i++) {
        pthread_kill(threads[i % 2], SIGWINCH);
        usleep(1000);
        hit(i);
    }
    return write(ends[1], "ab", 2) == 2 && !pthread_join(threads[0], NULL) &&
           !pthread_join(threads[1], NULL);
}

static void jump_from_local(void)
{
    volatile long doomed = 1;
    siglongjmp(recovery, (int)doomed); /* abandons */
}

static void fill_stack(void)
{
    volatile long room[16];
    for (int i = 0; i < 16; i++)
        room[i] = 77;
    (void)room;
}

static bool abandon_frame(void)
{
    if (sigsetjmp(recovery, 1))
        fill_stack();
    else
        jump_from_local();
    return true;
}

static void *exec_when_input_ends(void *unused)
{
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return become_threads(unused);
}

static bool exec_without_leader(void)
{
    pthread_t other;
    pthread_create(&other, NULL, exec_when_input_ends, NULL);
    pthread_exit(NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*run)(void);
    } ways[] = {
        {"threads", hit_in_threads},
        {"churn", churn},
        {"timer", hit_under_timer},
        {"walk", walk_under_timer},
        {"queued", hit_under_queued_signals},
        {"fault", fault},
        {"kinds", all_kinds},
        {"children", make_children},
        {"exec", exec_from_thread},
        {"load", load_in_turn},
        {"serve", serve},
        {"leaderless", serve_without_leader},
        {"change", change_things},
        {"jump", jump},
        {"spin", spin},
        {"raise", raise_signals},
        {"sleep", sleep_in_calls},
        {"abandon", abandon_frame},
        {"succeed", exec_without_leader},
    };
    arguments = argv;
    rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(argv[1], ways[i].name) == 0)
            return !ways[i].run();
    }
    return 2;
}
