/*
 * A sampling profiler. Its signal handler only copies registers and a piece of the stack; the
 * samples are unwound later, all in one batch. They could as well be another process's.
 *
 *     cc -g profile_self.c $(pkg-config --cflags --libs clew) -o profile_self
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <clew/clew.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/time.h>

enum {
    SAMPLES = 20,
    COPY_SIZE = 2048,
    MOST_MAPPINGS = 64
};

static clew_sample samples[SAMPLES];
static uint64_t copies[SAMPLES][COPY_SIZE / sizeof(uint64_t)];
static volatile sig_atomic_t sample_count;
static uintptr_t stack_top;
static clew_sample_mapping mappings[MOST_MAPPINGS];
static size_t mapping_count;

/* Registers go by their DWARF numbers. These few are enough for nearly every frame. */
static uint64_t copy_registers(clew_registers *registers, const mcontext_t *machine)
{
#ifdef __x86_64__
    *registers = (clew_registers){.pc = (uint64_t)machine->gregs[REG_RIP], .known = 3 << 6};
    registers->values[6] = (uint64_t)machine->gregs[REG_RBP];
    return registers->values[7] = (uint64_t)machine->gregs[REG_RSP];
#else
    *registers = (clew_registers){.pc = machine->pc, .known = (uint64_t)7 << 29};
    registers->values[29] = machine->regs[29];
    registers->values[30] = machine->regs[30];
    return registers->values[31] = machine->sp;
#endif
}

__attribute__((no_sanitize_address)) static void take_sample(int number, siginfo_t *info,
                                                             void *context)
{
    (void)number, (void)info;
    if (sample_count == SAMPLES)
        return;
    clew_sample *sample = &samples[sample_count];
    uint64_t sp = copy_registers(&sample->registers, &((ucontext_t *)context)->uc_mcontext);
    sample->stack = copies[sample_count];
    sample->stack_address = sp;
    sample->stack_size = stack_top - sp < COPY_SIZE ? stack_top - sp : COPY_SIZE;
    for (size_t i = 0; i < sample->stack_size / sizeof(uint64_t); i++)
        copies[sample_count][i] = ((const volatile uint64_t *)sp)[i];
    sample_count++;
}

static int list_code(struct dl_phdr_info *module, size_t size, void *program)
{
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum && mapping_count < MOST_MAPPINGS; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uint64_t start = module->dlpi_addr + segment->p_vaddr;
        const char *path = *module->dlpi_name ? module->dlpi_name : program;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            mappings[mapping_count++].mapping =
                (clew_mapping){.start = start,
                               .end = start + segment->p_memsz,
                               .file_offset = segment->p_offset,
                               .path = start == getauxval(AT_SYSINFO_EHDR) ? "[vdso]" : path,
                               .is_executable = true};
    }
    return 0;
}

__attribute__((noinline)) static void work(int depth, int until)
{
    volatile char frame[256] = {0};
    if (depth)
        work(depth - 1, until);
    while (sample_count < until)
        frame[0]++;
}

static void print_stack(const clew_thread *stack)
{
    for (size_t i = 0; i < stack->frame_count; i++) {
        const clew_location *location = stack->frames[i].location;
        const char *name = location->frame_count ? location->frames[0].function : NULL;
        printf("%s < ", name ? name : "?");
    }
    puts(clew_end_name(stack->end));
}

int main(int argc, char **argv)
{
    stack_top = (uintptr_t)argv;
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO}, 0);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    work(argc, SAMPLES / 2);
    work(20, SAMPLES); /* too deep for the copies */
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);

    dl_iterate_phdr(list_code, "/proc/self/exe");
    const ElfW(Ehdr) *vdso = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    clew_sampler *sampler = clew_sampler_new(vdso->e_machine, NULL, NULL, NULL);
    clew_sample_batch batch = {mappings, mapping_count, samples, SAMPLES};
    clew_stacks *stacks =
        sampler ? clew_sampler_stacks(sampler, &batch, CLEW_SAMPLED_HERE, NULL) : NULL;
    clew_sampler_free(sampler);
    for (size_t i = 0; stacks && i < stacks->thread_count; i++)
        print_stack(&stacks->threads[i]);
    clew_stacks_free(stacks);
    return !stacks;
}
