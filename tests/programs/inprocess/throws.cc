// throws [PLUGIN...] SCENARIO: throws in the ways that unwinders get wrong.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unwind.h>

#include <exception>
#include <initializer_list>
#include <thread>

#include "jit.h"

extern "C" void __register_frame(void *);
extern "C" void __deregister_frame(void *);
extern "C" void __register_frame_info_table(void *, void *);
extern "C" void *__deregister_frame_info(void *);

static char **arguments;
static thread_local int destroyed;
static int destroyed_by_others;

struct Cleanup {
    int *count = &destroyed;
    ~Cleanup()
    {
        ++*count;
    }
};

static volatile long one = 1;

static NOINLINE void throw_seven()
{
    Cleanup cleanup;
    if (one)
        throw 7;
}

static NOINLINE bool catches_through(jit_function *function)
{
    int before = destroyed;
    try {
        function(throw_seven);
    } catch (int seven) {
        return seven == 7 && destroyed == before + 1;
    }
    return false;
}

static jit_function *open_plugin(int index, void **library)
{
    CHECK(*library = dlopen(arguments[index], RTLD_NOW));
    return reinterpret_cast<jit_function *>(dlsym(*library, "call_back"));
}

__attribute__((noipa)) static void ten_arguments(long a, long b, long c, long d, long e, long f,
                                                 long g, long h, long i, long j)
{
    long p = a * one, q = b * one, r = c * one, s = d * one, t = e * one, u = f * one;
    double x = g * 0.25 * one, y = h * 0.5 * one;
    throw_seven();
    one = p + q + r + s + t + u + i + j + static_cast<long>(x * y);
}

// With pushed arguments left on the stack, the loop would address its locals wrongly.
static void state_at_the_landing_pad()
{
    long a = one, b = 2 * one, c = 3 * one, d = 4 * one, e = 5 * one;
    double x = 1.5 * one, y = 2.5 * one;
    volatile long on_stack = 99;
    for (int round = 0; round < 100; round++) {
        try {
            ten_arguments(round, a, b, c, d, e, round, a, b, c);
        } catch (int) {
            a += b, b += c, c += d, d += e, x += y;
        }
        CHECK(on_stack == 99);
    }
    printf("%ld %ld %ld %ld %ld %g %g\n", a, b, c, d, e, x, y);
}

static void uncaught_with_stack_intact()
{
    std::set_terminate([] {
        printf("%d destroyed\nok\n", destroyed);
        fflush(stdout);
        _exit(0);
    });
    Cleanup cleanup;
    throw_seven();
}

static void exit_thread()
{
    Cleanup cleanup{&destroyed_by_others};
    try {
        pthread_exit(nullptr);
    } catch (...) {
        destroyed_by_others += 10;
        throw;
    }
}

static void wait_to_be_cancelled()
{
    Cleanup cleanup{&destroyed_by_others};
    for (;;)
        pause();
}

static jit_function *between = [](void (*function)()) { function(); };

static void threads_exit_and_are_cancelled()
{
    for (auto end : {exit_thread, wait_to_be_cancelled}) {
        std::thread thread([end] {
            Cleanup cleanup{&destroyed_by_others};
            between(end);
        });
        if (end == wait_to_be_cancelled) {
            usleep(20000);
            pthread_cancel(thread.native_handle());
        }
        thread.join();
        printf("%d destroyed\n", destroyed_by_others);
    }
}

static void threads_end_through_plugin()
{
    void *library;
    between = open_plugin(1, &library);
    threads_exit_and_are_cancelled();
}

static void through_plugin()
{
    void *library;
    CHECK(catches_through(open_plugin(1, &library)));
}

static void another_library_at_the_same_address()
{
    jit_function *first = nullptr;
    for (int round = 0; round < 6; round++) {
        void *library;
        jit_function *function = open_plugin(1 + round % 2, &library);
        first = first ? first : function;
        CHECK(function == first && catches_through(function) && catches_through(function));
        dlclose(library);
    }
}

static NOINLINE int load(volatile int *address)
{
    Cleanup cleanup;
    return *address;
}

static void out_of_a_signal_handler()
{
    on_signal(
        SIGSEGV, [](int, siginfo_t *, void *) { throw_seven(); }, SA_NODEFER);
    for (int round = 1; round < 4; round++) {
        try {
            load(reinterpret_cast<int *>(one * 8));
        } catch (int) {
            CHECK(destroyed == 2 * round);
        }
    }
    CHECK(destroyed == 6);
}

static _Unwind_Reason_Code stop_at_end(int, _Unwind_Action actions, _Unwind_Exception_Class,
                                       _Unwind_Exception *, _Unwind_Context *context, void *)
{
    if (!(actions & _UA_END_OF_STACK))
        return _URC_NO_REASON;
    printf("%d destroyed, %s pc\nok\n", destroyed, _Unwind_GetIP(context) ? "a" : "no");
    fflush(stdout);
    _exit(0);
}

static void force_unwinding()
{
    static _Unwind_Exception exception;
    Cleanup cleanup;
    _Unwind_ForcedUnwind(&exception, stop_at_end, nullptr);
}

static void forced_to_the_outermost_frame()
{
    Cleanup cleanup;
    force_unwinding();
}

static void forced_to_a_frame_with_no_tables()
{
    Cleanup cleanup;
    jit_tables tables;
    jit_make(jit_map(1), &tables, 0)(force_unwinding);
}

static void frames_as_the_accessors_show_them()
{
    auto show = [](_Unwind_Context *context, void *last) {
        int is_exact;
        uintptr_t pc = _Unwind_GetIPInfo(context, &is_exact),
                  start = _Unwind_GetRegionStart(context);
        uintptr_t &cfa = *static_cast<uintptr_t *>(last);
        if (pc)
            printf("%#lx %d %ld %d %d\n", pc - start, is_exact,
                   cfa ? _Unwind_GetCFA(context) - cfa : 0,
                   _Unwind_GetLanguageSpecificData(context) != nullptr,
                   _Unwind_FindEnclosingFunction((void *)pc) == (void *)start);
        else
            puts("past the end");
        cfa = _Unwind_GetCFA(context);
        return _URC_NO_REASON;
    };
    Cleanup cleanup;
    uintptr_t cfa = 0;
    printf("%d\n", _Unwind_Backtrace(show, &cfa));
}

static void registered_in_each_way()
{
    uint8_t *code = jit_map(2);
    jit_tables tables[2];
    for (unsigned variant = 0; variant < 8; variant++) {
        jit_function *function = jit_make(code, &tables[0], variant);
        void *first = variant % 2 ? static_cast<void *>(&tables[0].fde) : &tables[0];
        tables[0].terminator = variant % 2 ? 0xeeeeeeee : 0; // one FDE has none
        __register_frame(first);
        CHECK(catches_through(function) && catches_through(function));
        __deregister_frame(first);
        CHECK(!_Unwind_FindEnclosingFunction(code + 4));
    }
    void *sections[] = {&tables[0], &tables[1], nullptr}, *object[16];
    jit_function *functions[] = {jit_make(code, &tables[0], 1),
                                 jit_make(code + JIT_CODE_SIZE, &tables[1], 2)};
    __register_frame_info_table(sections, object);
    CHECK(catches_through(functions[0]) && catches_through(functions[1]));
    CHECK(__deregister_frame_info(sections) == object && !_Unwind_FindEnclosingFunction(code + 4));
}

static void threads_end_through_jit_code()
{
    static jit_tables tables;
    between = jit_make(jit_map(1), &tables, 2);
    __register_frame(&tables);
    threads_exit_and_are_cancelled();
}

static void registry_is_shared_with_libclew()
{
    void *libclew = dlopen(arguments[1], RTLD_NOW);
    auto add = reinterpret_cast<decltype(&clew_jit_register)>(dlsym(libclew, "clew_jit_register"));
    jit_tables tables;
    jit_function *function = jit_make(jit_map(1), &tables, 0);
    CHECK(add(&tables, sizeof tables, nullptr, 0, nullptr) && catches_through(function));
}

static int protect_unwinder(dl_phdr_info *image, size_t, void *protection)
{
    for (int i = 0; strstr(image->dlpi_name, "libclew-eh") && i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) &segment = image->dlpi_phdr[i];
        uintptr_t start = image->dlpi_addr + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W))
            return !mprotect((void *)(start - start % PAGE), start % PAGE + segment.p_memsz,
                             *static_cast<int *>(protection));
    }
    return 0;
}

// No lock can be taken and no counter kept in memory that is read-only.
static void warm_throw_writes_nothing_shared()
{
    jit_tables tables;
    jit_function *function = jit_make(jit_map(1), &tables, 0);
    __register_frame(&tables);
    for (int round = 0; round < 20; round++) {
        int protection = round < 10 ? PROT_READ | PROT_WRITE : PROT_READ;
        CHECK(dl_iterate_phdr(protect_unwinder, &protection) && catches_through(function));
    }
    int protection = PROT_READ | PROT_WRITE;
    dl_iterate_phdr(protect_unwinder, &protection);
}

int main(int argc, char **argv)
{
    static const scenario scenarios[] = {
        SCENARIO(state_at_the_landing_pad),
        SCENARIO(uncaught_with_stack_intact),
        SCENARIO(threads_exit_and_are_cancelled),
        SCENARIO(threads_end_through_plugin),
        SCENARIO(through_plugin),
        SCENARIO(another_library_at_the_same_address),
        SCENARIO(out_of_a_signal_handler),
        SCENARIO(forced_to_the_outermost_frame),
        SCENARIO(forced_to_a_frame_with_no_tables),
        SCENARIO(frames_as_the_accessors_show_them),
        SCENARIO(registered_in_each_way),
        SCENARIO(threads_end_through_jit_code),
        SCENARIO(registry_is_shared_with_libclew),
        SCENARIO(warm_throw_writes_nothing_shared),
    };
    arguments = argv;
    setvbuf(stdout, nullptr, _IONBF, 0);
    return RUN_SCENARIO(argv[argc - 1], scenarios);
}
