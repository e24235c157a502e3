/* Written for libunwind. What it prints does not depend on where things are loaded. */
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static int *volatile nowhere;
static volatile int zero;

static void print_frames(unw_cursor_t *cursor)
{
    char name[64] = "";
    for (unw_word_t last_sp = 0; strcmp(name, "main") != 0; unw_step(cursor)) {
        unw_word_t ip;
        unw_word_t sp;
        unw_word_t offset = 0;
        unw_proc_info_t info;
        unw_save_loc_t place;
        unw_get_reg(cursor, UNW_REG_IP, &ip);
        unw_get_reg(cursor, UNW_REG_SP, &sp);
        unw_get_proc_name(cursor, name, sizeof name, &offset);
        unw_get_proc_info(cursor, &info);
        unw_get_save_loc(cursor, UNW_REG_IP, &place);
        if (strncmp(name, "our_", strlen("our_")) == 0)
            printf("%s+%lx, %lx of %lx, frame of %ld, pc is %s\n", name, offset, ip - info.start_ip,
                   info.end_ip - info.start_ip, last_sp && offset ? sp - last_sp : 0,
                   !last_sp || place.type != UNW_SLT_MEMORY  ? "first"
                   : *(const unw_word_t *)place.u.addr == ip ? "saved"
                                                             : "lost");
        last_sp = strncmp(name, "our_", strlen("our_")) == 0 ? sp : 0;
    }
}

static APART void our_walk(void)
{
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    unw_cursor_t copy = cursor;
    print_frames(&cursor);

    char name[5];
    int status = unw_get_proc_name(&copy, name, sizeof name, NULL);
    printf("cut: %d %s\n", status, name);

    void *pcs[64];
    int count = unw_backtrace(pcs, 64);
    int equal = 1;
    for (unw_word_t ip; (status = unw_step(&copy)) > 0 && equal < count;
         equal += ip == (unw_word_t)pcs[equal])
        unw_get_reg(&copy, UNW_REG_IP, &ip);
    printf("%d of %d pcs, then %d\n", equal, count, status);
}

static APART int our_leaver(void)
{
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    unw_step(&cursor);
    unw_step(&cursor);
    unw_set_reg(&cursor, UNW_REG_EH, 42);
    return unw_resume(&cursor);
}

static APART int our_skipped(void)
{
    return our_leaver() * zero;
}

static APART void our_handler(int number, siginfo_t *info, void *context)
{
    unw_cursor_t cursor;
    unw_context_t own;
    char name[64];
    unw_init_local2(&cursor, context, UNW_INIT_SIGNAL_FRAME);
    print_frames(&cursor);
    unw_getcontext(&own);
    for (unw_init_local(&cursor, &own); unw_step(&cursor) > 0;) {
        if (unw_is_signal_frame(&cursor) > 0 && !unw_get_proc_name(&cursor, name, 64, NULL))
            printf("signal frame: %s\n", name);
    }
    exit(number != info->si_signo);
}

static APART int our_fault(const volatile int *pointer)
{
    return *pointer;
}

static APART int our_outer(void)
{
    our_walk();
    printf("resumed with %d\n", our_skipped());
    return our_fault(nowhere) + zero;
}

int main(void)
{
    printf("sizes %zu %zu %zu %zu, %s, %d %d\n", sizeof(unw_cursor_t), sizeof(unw_context_t),
           sizeof(unw_proc_info_t), sizeof(unw_save_loc_t), unw_regname(UNW_REG_SP), UNW_ENOINFO,
           unw_set_caching_policy(unw_local_addr_space, UNW_CACHE_PER_THREAD));
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = our_handler, .sa_flags = SA_SIGINFO}, 0);
    return our_outer() + zero;
}
