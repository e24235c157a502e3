/* An address space that the caller describes. */
#include "target/callback_space.h"

#include "target/snapshot.h"

struct callback_source {
    struct space_source source;
    clew_space_callbacks callbacks;
};

static const clew_space_callbacks *callbacks_of(struct space_source *source)
{
    return &CONTAINER_OF(source, struct callback_source, source)->callbacks;
}

static bool read_memory(struct space_source *source, uint64_t address, void *buffer, size_t size)
{
    const clew_space_callbacks *callbacks = callbacks_of(source);
    return callbacks->read(callbacks->context, address, buffer, size);
}

static bool find_mapping(struct space_source *source, uint64_t address, clew_mapping *mapping)
{
    const clew_space_callbacks *callbacks = callbacks_of(source);
    return callbacks->find_mapping(callbacks->context, address, mapping) &&
           range_holds((struct range){mapping->start, mapping->end}, address);
}

const struct arch *arch_to_unwind(uint16_t machine, clew_error *error)
{
    const struct arch *arch = arch_for_machine(machine);
    if (!arch)
        fail(error, CLEW_ERROR_UNSUPPORTED, "stacks of that machine cannot be unwound");
    return arch;
}

clew_space *clew_space_new(const clew_space_callbacks *callbacks, const clew_options *options,
                           clew_error *error)
{
    const struct arch *arch = arch_to_unwind(callbacks->machine, error);
    struct clew_space *space =
        arch ? space_new(arch, callbacks->big_endian, USUAL_CACHED_RULES, options, error) : NULL;
    if (!space)
        return NULL;
    struct callback_source source = {{.read = read_memory, .find_mapping = find_mapping},
                                     *callbacks};
    space->source = arena_copy(&space->arena, &source, sizeof source);
    if (space->source)
        return space;
    clew_space_free(space);
    fail_no_memory(error);
    return NULL;
}

struct frame frame_from_registers(const struct arch *arch, const clew_registers *registers)
{
    struct frame frame = {.pc = registers->pc, .pc_is_exact = true};
    for (unsigned number = 0; number < COUNT_OF(registers->values); number++) {
        uint8_t slot = arch_slot(arch, number);
        if (slot != NO_REGISTER && (registers->known & slot_bit(number)))
            register_set(&frame.registers, slot, registers->values[number]);
    }
    return frame;
}

clew_stacks *clew_space_stacks(clew_space *space, const clew_registers *threads, size_t count,
                               unsigned flags, clew_error *error)
{
    struct snapshot *snapshot = snapshot_begin(space, error);
    if (!snapshot)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        struct frame frame = frame_from_registers(space->unwinding.arch, &threads[i]);
        clew_thread thread = {.id = threads[i].thread_id, .was_stopped = true, .system_call = -1};
        snapshot_add_thread(snapshot, thread, &frame);
    }
    return snapshot_finish(snapshot, flags, error);
}
