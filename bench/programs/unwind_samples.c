/*
 * unwind_samples MAPPINGS SAMPLES time|show|name: unwinds recorded x86-64 samples in batches, with
 * clew or with libunwind's remote interface. MAPPINGS has lines of "START END OFFSET PATH". A
 * sample is its registers by DWARF's numbers, its pc, the size of its stack, and the stack.
 */
#define _GNU_SOURCE
#include <elf.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    BATCH_SIZE = 100,
    MOST_MAPPINGS = 256,
    SP = 7,
    PC = 16,
};

static struct mapping {
    uint64_t start, end, offset;
    char path[1024];
} mappings[MOST_MAPPINGS];
static size_t mapping_count;

static struct sample {
    uint64_t registers[PC + 1];
    uint64_t size;
    char stack[8192];
} samples[BATCH_SIZE];

static const char *mode;
static bool shows;
static uint64_t frame_count;

static void take_frame(uint64_t pc, bool is_first)
{
    frame_count++;
    if (shows)
        printf("%c%" PRIx64, is_first ? '\n' : ' ', pc);
}

#ifdef PEER
#include "remote_libunwind.h"
#else
#include <clew/clew.h>

static clew_sampler *sampler;
static clew_sample_mapping code[MOST_MAPPINGS];

static void begin(void)
{
    sampler = clew_sampler_new(EM_X86_64, NULL, NULL, NULL);
    for (size_t i = 0; i < mapping_count; i++)
        code[i].mapping = (clew_mapping){
            mappings[i].start, mappings[i].end, mappings[i].offset, 0, mappings[i].path, true};
}

static void unwind(size_t count)
{
    static clew_sample given[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        const uint64_t *registers = samples[i].registers;
        given[i].registers.pc = registers[PC];
        given[i].registers.known = (1 << PC) - 1;
        memcpy(given[i].registers.values, registers, PC * sizeof *registers);
        given[i].stack_address = registers[SP];
        given[i].stack = samples[i].stack;
        given[i].stack_size = samples[i].size;
    }
    clew_sample_batch batch = {code, mapping_count, given, count};
    unsigned flags = CLEW_SAMPLED_HERE | (strcmp(mode, "name") == 0 ? 0 : CLEW_UNWIND_ONLY);
    clew_stacks *stacks = clew_sampler_stacks(sampler, &batch, flags, NULL);
    for (size_t i = 0; i < stacks->thread_count; i++) {
        for (size_t j = 0; j < stacks->threads[i].frame_count; j++)
            take_frame(stacks->threads[i].frames[j].pc, j == 0);
    }
    clew_stacks_free(stacks);
}
#endif

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(int argc, char **argv)
{
    FILE *listing = argc == 4 ? fopen(argv[1], "r") : NULL;
    FILE *recorded = listing ? fopen(argv[2], "r") : NULL;
    if (!recorded)
        return 2;
    mode = argv[3];
    shows = strcmp(mode, "show") == 0;
    for (struct mapping *next = mappings; mapping_count < MOST_MAPPINGS; next++, mapping_count++) {
        if (fscanf(listing, "%" SCNx64 "%" SCNx64 "%" SCNx64 " %1023[^\n]", &next->start,
                   &next->end, &next->offset, next->path) != 4)
            break;
    }
    int64_t spent = -now();
    begin();
    spent += now();
    for (size_t count; (count = fread(samples, sizeof *samples, BATCH_SIZE, recorded));) {
        spent -= now();
        unwind(count);
        spent += now();
    }
    if (!shows)
        printf("frames %" PRIu64 " nanoseconds %" PRId64 "\n", frame_count, spent);
    return 0;
}
