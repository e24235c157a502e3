/* A made-up process, in which a module's CFI can be applied. */
#include "harness.h"
#include "module/cfi_lookup.h"
#include "unwind/step.h"

#define STACK ((struct range){0x70000000, 0x70010000})
#define MOST_STEPS 4

struct made_up_space {
    struct address_space space;
    clew_module *module;
    struct probes probes;
};

/* Each word of the stack leads in turn to code and further up the stack. */
static bool read_stack(struct address_space *space, uint64_t address, void *buffer, size_t size)
{
    const struct probes *probes = &CONTAINER_OF(space, struct made_up_space, space)->probes;
    if (!range_covers(STACK, address, size))
        return false;
    uint64_t word = address & 8 ? probes->addresses[address / 16 % probes->count] : address + 64;
    memset(buffer, 0, size);
    memcpy(buffer, &word, min_u64(size, sizeof word));
    return true;
}

static enum code_kind find_code(struct address_space *space, uint64_t address,
                                struct unwind_info *info)
{
    *info = (struct unwind_info){0};
    clew_module *module = CONTAINER_OF(space, struct made_up_space, space)->module;
    return module_find_fde(module, address, &info->fde) ? CODE_WITH_FDE : CODE_WITHOUT_FDE;
}

static void walk_from(struct address_space *space, uint64_t pc)
{
    const struct arch *arch = space->arch;
    struct frame frame = {.pc = pc, .pc_is_exact = true};
    for (unsigned slot = 0; slot < arch->first_run_count; slot++)
        register_set(&frame.registers, slot, STACK.start + 0x1000 + 16 * slot);
    for (int i = 0; i < MOST_STEPS && frame_step(space, &frame, MAY_GUESS) == CLEW_END_NONE; i++)
        continue;
}

void unwind_probes(clew_module *module)
{
    const struct object *program = &module->program->object;
    const struct arch *arch = arch_for_machine(program->machine);
    if (!arch)
        return;
    struct cached_rule rules[16] = {0};
    struct rule_cache cache = {.entries = rules, .count = COUNT_OF(rules)};
    struct made_up_space made_up = {
        .space = {.arch = arch,
                  .big_endian = program->big_endian,
                  .address_mask = arch->address_mask,
                  .cache = &cache,
                  .read = read_stack,
                  .find_code = find_code},
        .module = module,
        .probes = choose_probes(module),
    };
    for (size_t i = 0; i < made_up.probes.count; i++)
        walk_from(&made_up.space, made_up.probes.addresses[i]);
}
