#include "unwind/go_machine.h"

#include <elf.h>

/* Words of a g. */
enum {
    STACK_LOW,
    STACK_HIGH,
    M = 6,
    SAVED_SP,
    SAVED_PC,
    SAVED_G,
    SAVED_LINK = 11,
    G_WORDS = 13
};

/* An m starts with g0. Its curg moves between releases, but is among so many words. */
#define M_WORDS 32

uint8_t go_g_register(const struct arch *arch)
{
    switch (arch->machine) {
    case EM_X86_64:
        return 14; /* from Go 1.17 on */
    case EM_AARCH64:
        return 28;
    case EM_RISCV:
        return 27;
    case EM_PPC64:
        return 30;
    default:
        return NO_REGISTER;
    }
}

static bool read_words(struct address_space *space, uint64_t address, uint64_t *words, size_t count)
{
    uint8_t bytes[M_WORDS * sizeof *words];
    size_t word = space->arch->address_size;
    if (!address || address % word || !space->read(space, address, bytes, count * word))
        return false;
    struct cursor cursor = cursor_over((struct span){bytes, count * word}, space->big_endian);
    for (size_t i = 0; i < count; i++)
        words[i] = cursor_uint(&cursor, word);
    return true;
}

static struct go_g g_from(uint64_t address, const uint64_t words[G_WORDS])
{
    return (struct go_g){
        .address = address,
        .stack = {words[STACK_LOW], words[STACK_HIGH]},
        .m = words[M],
        .sp = words[SAVED_SP],
        .pc = words[SAVED_PC],
        .link = {words[SAVED_LINK], words[SAVED_LINK + 1]},
    };
}

bool go_read_g(struct address_space *space, uint64_t address, struct go_g *g)
{
    uint64_t words[G_WORDS];
    if (!read_words(space, address, words, G_WORDS))
        return false;
    *g = g_from(address, words);
    return true;
}

/* Three g's point back to an m. The one for signals is never saved, and so does not name itself. */
static bool read_machine(struct address_space *space, uint64_t address, struct go_machine *machine)
{
    uint64_t words[M_WORDS];
    *machine = (struct go_machine){.address = address};
    if (!read_words(space, address, words, M_WORDS) ||
        !go_read_g(space, words[0], &machine->system) || machine->system.m != address)
        return false;
    for (size_t i = 1; i < M_WORDS && !machine->user.address; i++) {
        uint64_t g[G_WORDS];
        if (words[i] != words[0] && read_words(space, words[i], g, G_WORDS) && g[M] == address &&
            g[SAVED_G] == words[i])
            machine->user = g_from(words[i], g);
    }
    return true;
}

/* Assembly and older Go put the register to other uses, so its g must have the frame's stack. */
static bool machine_by_register(struct address_space *space, const struct frame *frame,
                                struct go_machine *machine)
{
    uint64_t sp = frame_sp(space->arch, frame);
    uint64_t address;
    struct go_g g;
    return !register_get(space, &frame->registers, go_g_register(space->arch), &address) &&
           go_read_g(space, address, &g) && read_machine(space, g.m, machine) &&
           (range_holds(g.stack, sp) || range_holds(machine->system.stack, sp) ||
            range_holds(machine->user.stack, sp));
}

bool go_machine_of(struct address_space *space, const struct frame *frame,
                   struct go_machine *machine)
{
    uint64_t sp = frame_sp(space->arch, frame);
    return machine_by_register(space, frame, machine) ||
           (space->find_go_machine &&
            read_machine(space, space->find_go_machine(space, sp), machine));
}
