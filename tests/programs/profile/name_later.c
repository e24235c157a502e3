/* name_later PROGRAM OFFSET: unwinds a sample there without names, and then names it. */
#include <clew/clew.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BASE = 0x10000
};

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    clew_sample_mapping code = {{BASE, 2 * BASE, .path = argv[1], .is_executable = true}, NULL};
    clew_sample sample = {.registers.pc = BASE + strtoull(argv[2], NULL, 0)};
    clew_sample_batch batch = {&code, 1, &sample, 1};
    clew_sampler *sampler = clew_sampler_new(EM_X86_64, NULL, NULL, NULL);
    clew_stacks *stacks = clew_sampler_stacks(sampler, &batch, CLEW_UNWIND_ONLY, NULL);
    clew_sampler_free(sampler);
    const clew_location *raw = stacks->threads[0].frames[0].location;
    clew_locations *named = clew_symbolize(raw->module, &raw->address, 1, 0, NULL);
    printf("%u frames, then %s\n", raw->frame_count, named->items[0].frames[0].function);
    clew_locations_free(named);
    clew_stacks_free(stacks);
    return 0;
}
