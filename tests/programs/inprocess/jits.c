/* jits SCENARIO: walks through code that is made, registered and removed at run time. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/time.h>

#include "jit.h"

static __thread void *expected;
static __thread bool is_whole;

static void trace_here(void)
{
    void *pcs[64];
    int count = clew_backtrace(pcs, COUNT_OF(pcs));
    clew_cursor cursor;
    clew_cursor_init(&cursor);
    is_whole = count > 3 && pcs[3] == expected && !clew_cursor_step(&cursor) &&
               !clew_cursor_step(&cursor) && clew_cursor_found_by(&cursor) == CLEW_FOUND_BY_CFI;
}

static NOINLINE bool unwinds_through(jit_function *volatile function)
{
    expected = __builtin_return_address(0);
    function(trace_here);
    return is_whole;
}

static clew_jit *register_one(const struct jit_tables *tables)
{
    const clew_jit_symbol symbol = {tables->fde.start, tables->fde.size, "made"};
    clew_jit *jit = clew_jit_register(tables, sizeof *tables, &symbol, 1, NULL);
    CHECK(jit);
    return jit;
}

static void address_reused(void)
{
    uint8_t *code = jit_map(1);
    struct jit_tables tables;
    for (unsigned variant = 0; variant < 20; variant++) {
        jit_function *function = jit_make(code, &tables, variant);
        for (int is_registered = 0; is_registered < 2; is_registered++) {
            clew_jit *jit = is_registered ? register_one(&tables) : NULL;
            for (int i = 0; i < 3; i++)
                CHECK(unwinds_through(function) == is_registered);
            clew_jit_remove(jit);
        }
    }
}

static void code_far_from_its_tables(void)
{
    static struct jit_tables tables;
    uint8_t *code = mmap((char *)&tables + ((size_t)8 << 30), PAGE,
                         PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED && (uintptr_t)labs(code - (uint8_t *)&tables) > UINT32_MAX);
    jit_function *function = jit_make(code, &tables, 3);
    register_one(&tables);
    CHECK(unwinds_through(function));
}

static void whole_module(void)
{
    enum {
        FUNCTIONS = 100,
        RECORDS_SIZE = offsetof(struct jit_tables, terminator)
    };
    static uint8_t section[FUNCTIONS][RECORDS_SIZE];
    uint8_t *code = jit_map(FUNCTIONS);
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        struct jit_tables tables;
        jit_make(code + i * JIT_CODE_SIZE, &tables, i);
        memcpy(section[FUNCTIONS - 1 - i], &tables, RECORDS_SIZE);
    }
    clew_jit *jit = clew_jit_register(section, sizeof section, NULL, 0, NULL);
    for (int is_registered = 1; is_registered >= 0; is_registered--) {
        for (unsigned i = 0; i < FUNCTIONS; i++)
            CHECK(unwinds_through((jit_function *)(code + i * JIT_CODE_SIZE)) == is_registered);
        clew_jit_remove(is_registered ? jit : NULL);
    }
}

static void damaged_tables(void)
{
    clew_error error;
    CHECK(!clew_jit_register("not tables", 10, NULL, 0, &error));
    CHECK(error.status == CLEW_ERROR_CORRUPT);
    uint8_t *code = jit_map(1);
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        struct jit_tables tables;
        jit_function *function = jit_make(code, &tables, 1);
        size_t place = next_random(&seed) % sizeof tables;
        if (place - offsetof(struct jit_tables, fde.start) >= 2 * sizeof(uint64_t))
            ((uint8_t *)&tables)[place] = (uint8_t)next_random(&seed);
        clew_jit *jit = clew_jit_register(&tables, sizeof tables, NULL, 0, NULL);
        unwinds_through(function);
        clew_jit_remove(jit);
    }
}

#define MANY 40000
#define STEADY_EVERY 400

static uint8_t *many;
static atomic_bool is_done;
static atomic_long checks;

/* Each look-up is of an address that is not cached yet, for as long as there are such. */
static void check_steady_function(void)
{
    long turn = checks++;
    uint8_t *code = many + turn % (MANY / STEADY_EVERY) * STEADY_EVERY * JIT_CODE_SIZE;
    clew_procedure procedure;
    CHECK(clew_procedure_at((uintptr_t)code + turn / 100 % 8, &procedure));
    CHECK(procedure.start == (uintptr_t)code);
    CHECK(!clew_procedure_at((uintptr_t)code + JIT_CODE_SIZE - 1, &procedure));
    void *interrupted_expected = expected;
    CHECK(unwinds_through((jit_function *)code));
    expected = interrupted_expected;
}

static void interrupt_writer(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    check_steady_function();
}

static void *keep_unwinding(void *writer)
{
    for (long i = 0; !is_done; i++) {
        check_steady_function();
        if (i % 100 == 0)
            pthread_kill(*(pthread_t *)writer, SIGUSR1);
    }
    return NULL;
}

static void many_come_and_go_while_others_unwind(void)
{
    static struct jit_tables tables[MANY];
    static clew_jit *jits[MANY];
    many = jit_map(MANY);
    for (unsigned i = 0; i < MANY; i++) {
        jit_make(many + i * JIT_CODE_SIZE, &tables[i], i);
        if (i % STEADY_EVERY == 0)
            register_one(&tables[i]);
    }
    on_signal(SIGUSR1, interrupt_writer, 0);
    pthread_t writer = pthread_self(), reader;
    CHECK(pthread_create(&reader, NULL, keep_unwinding, &writer) == 0);
    const size_t strides[] = {1, MANY - 1, 7919}; /* oldest first, newest first, scattered */
    for (size_t order = 0; order < COUNT_OF(strides) || checks < 1000; order++) {
        for (size_t i = 0; i < MANY; i++)
            jits[i] = i % STEADY_EVERY ? register_one(&tables[i]) : NULL;
        for (size_t i = 0; i < MANY; i++)
            clew_jit_remove(jits[i * strides[order % COUNT_OF(strides)] % MANY]);
    }
    is_done = true;
    pthread_join(reader, NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(address_reused),
        SCENARIO(code_far_from_its_tables),
        SCENARIO(whole_module),
        SCENARIO(damaged_tables),
        SCENARIO(many_come_and_go_while_others_unwind),
    };
    return RUN_SCENARIO(argv[argc - 1], scenarios);
}
