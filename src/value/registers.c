/* A frame has only the registers that unwinding proved; the innermost has all of its thread's. */
#include <elf.h>

#include "value/call_site.h"
#include "value/frame.h"
#include "value/language.h"
#include "value/number.h"

#define X86_64_PC 16
#define I386_PC 8
#define AARCH64_PC 32
#define X86_64_ST0 33
#define I386_ST0 11
#define X87_COUNT 8

bool is_pc(const struct arch *arch, uint64_t number)
{
    return (arch->machine == EM_X86_64 && number == X86_64_PC) ||
           (arch->machine == EM_386 && number == I386_PC) ||
           (arch->machine == EM_AARCH64 && number == AARCH64_PC);
}

bool is_x87(const struct arch *arch, uint64_t number)
{
    return (arch->machine == EM_X86_64 && number - X86_64_ST0 < X87_COUNT) ||
           (arch->machine == EM_386 && number - I386_ST0 < X87_COUNT);
}

static bool is_live(const struct activation *activation)
{
    return !activation->callee && activation->thread->register_owner;
}

/* The unwinder takes C's word for which registers a call keeps. */
static bool is_lost_to_call(const struct activation *activation, uint8_t slot)
{
    const struct arch *arch = target_arch(activation->target);
    const struct spot *spot = activation->spot;
    return spot && spot->call_count && spot->calls->language->calls_keep_no_registers &&
           !activation->state.pc_is_exact && slot != arch->stack_pointer &&
           slot != arch->frame_pointer;
}

/*
 * gcc keeps a variable in a scratch register across a call to code that it has seen to leave that
 * register alone. For any other call, it ends the location a byte before the return address. So
 * there, and only there, a location that names a scratch register means that of the callee.
 * But without -fvar-tracking, which also writes the call sites, it names one place for good.
 */
static struct activation *holder_of(struct activation *activation, uint64_t number)
{
    const struct arch *arch = target_arch(activation->target);
    uint8_t slot = arch_slot(arch, number);
    uint64_t tracked = arch->preserved_mask | activation->state.registers.known;
    if (is_pc(arch, number) || (slot != NO_REGISTER && (tracked & slot_bit(slot))))
        return activation;
    if (!activation->spot || !activation->spot->is_from_gcc || activation->state.pc_is_exact ||
        !spot_call_site(activation->spot).tag)
        return activation;
    struct activation *holder = activation;
    while (!holder->state.pc_is_exact && holder->spot && holder->spot->is_from_gcc &&
           holder->callee && holder->callee->spot &&
           holder->callee->spot->module == holder->spot->module)
        holder = holder->callee;
    return holder->state.pc_is_exact && holder->spot && holder->spot->is_from_gcc ? holder
                                                                                  : activation;
}

static clew_value_state get_tracked(struct activation *activation, uint64_t number, uint64_t *word)
{
    struct address_space *space = &activation->target->space->unwinding;
    uint8_t slot = arch_slot(space->arch, number);
    *word = activation->state.pc;
    if (is_pc(space->arch, number))
        return CLEW_VALUE_PRESENT;
    clew_end end = is_lost_to_call(activation, slot)
                       ? CLEW_END_UNKNOWN_REGISTER
                       : register_get(space, &activation->state.registers, slot, word);
    if (end == CLEW_END_UNKNOWN_REGISTER)
        return activation->state.pc_is_exact ? CLEW_VALUE_UNAVAILABLE : CLEW_VALUE_OPTIMIZED_OUT;
    return end ? CLEW_VALUE_UNREADABLE : CLEW_VALUE_PRESENT;
}

clew_value_state frame_get_register(clew_frame *frame, uint64_t number,
                                    struct register_bytes *bytes)
{
    if (!frame)
        return CLEW_VALUE_UNAVAILABLE;
    struct activation *activation = holder_of(frame->activation, number);
    clew_target *target = activation->target;
    const struct arch *arch = target_arch(target);
    if (is_live(activation) && number >= arch->first_run_count && !is_pc(arch, number)) {
        struct span live = target_register(target, activation->thread->register_owner, number);
        /* x87's registers have 10 bytes, and the long doubles in them more. */
        *bytes = (struct register_bytes){.size = live.size > 8 ? LARGEST_REGISTER : live.size};
        if (!live.size)
            return CLEW_VALUE_UNAVAILABLE;
        memcpy(bytes->data, live.data, min_u64(live.size, sizeof bytes->data));
        return CLEW_VALUE_PRESENT;
    }
    uint64_t word;
    clew_value_state state = get_tracked(activation, number, &word);
    bytes->size = arch->address_size;
    store_integer(target, bytes->data, bytes->size, word);
    return state;
}

bool narrow_if_x87(clew_target *target, uint64_t number, uint64_t size,
                   struct register_bytes *bytes)
{
    static const struct type extended = {CLEW_KIND_FLOAT, .name = "", .size = LARGEST_REGISTER};
    struct type narrow = {CLEW_KIND_FLOAT, .name = "", .size = size};
    if (!is_x87(target_arch(target), number) || (size != sizeof(float) && size != sizeof(double)))
        return false;
    wide_integer bits = load_integer(target, bytes->data, sizeof bytes->data);
    store_integer(target, bytes->data, size, convert_bits(target, bits, &extended, &narrow));
    bytes->size = size;
    return true;
}

clew_value_state frame_get_word(clew_frame *frame, uint64_t number, uint64_t *word)
{
    struct register_bytes bytes;
    clew_value_state state = frame_get_register(frame, number, &bytes);
    if (!state)
        *word = (uint64_t)load_integer(frame->activation->target, bytes.data, bytes.size);
    return state;
}

bool frame_owns_register(clew_frame *frame, uint64_t number)
{
    return frame && holder_of(frame->activation, number) == frame->activation;
}

bool clew_frame_read_register(clew_frame *frame, uint64_t number, uint64_t *word)
{
    return frame_owns_register(frame, number) && !frame_get_word(frame, number, word);
}

void load_preserved_vectors(struct activation *activation)
{
    clew_target *target = activation->target;
    const struct arch *arch = target_arch(target);
    for (unsigned i = 0; is_live(activation) && i < arch->second_run_count; i++) {
        struct span live = target_register(target, activation->thread->register_owner,
                                           arch->second_run_number + i);
        if (live.size)
            register_set(&activation->state.registers, arch->first_run_count + i,
                         (uint64_t)load_integer(target, live.data, live.size));
    }
}

static bool holds_itself(const struct activation *activation, uint8_t slot, uint64_t word)
{
    const struct registers *registers = &activation->state.registers;
    return slot != NO_REGISTER && (registers->known & ~registers->saved & slot_bit(slot)) &&
           registers->words[slot] == word;
}

/* Callers for which nobody saved the register share it with the innermost frame. */
static void spread(struct activation *innermost, uint8_t slot, uint64_t word)
{
    const struct arch *arch = target_arch(innermost->target);
    uint64_t old = innermost->state.registers.words[slot];
    register_set(&innermost->thread->frame.registers, slot, word);
    for (struct activation *each = innermost; each && holds_itself(each, slot, old);
         each = each->outer && (arch->preserved_mask & slot_bit(slot)) ? each->outer->activation
                                                                       : NULL)
        register_set(&each->state.registers, slot, word);
}

bool frame_set_register(clew_frame *frame, uint64_t number, const struct register_bytes *bytes,
                        clew_error *error)
{
    struct activation *owner = holder_of(frame->activation, number);
    clew_target *target = owner->target;
    const struct arch *arch = target_arch(target);
    const struct registers *registers = &owner->state.registers;
    uint8_t slot = arch_slot(arch, number);
    if (slot != NO_REGISTER && (registers->known & registers->saved & slot_bit(slot)))
        return clew_target_write(target, registers->words[slot], bytes->data, bytes->size, error);
    while (owner->callee && slot != NO_REGISTER && slot != arch->stack_pointer &&
           holds_itself(owner->callee, slot, registers->words[slot]))
        owner = owner->callee;
    if (!is_live(owner) || !target_set_register(target, owner->thread->register_owner, number,
                                                (struct span){bytes->data, bytes->size}))
        return fail(error, CLEW_ERROR_ARGUMENT, "that register cannot be changed");
    uint64_t word = (uint64_t)load_integer(target, bytes->data, bytes->size);
    if (is_pc(arch, number))
        owner->state.pc = owner->thread->frame.pc = word;
    else if (slot != NO_REGISTER)
        spread(owner, slot, word);
    return true;
}
