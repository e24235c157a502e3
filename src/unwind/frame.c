#include "unwind/frame.h"

void frame_from_layout(struct frame *frame, const struct arch *arch,
                       const struct register_layout *layout, struct cursor structure)
{
    size_t word = arch->address_size;
    struct span bytes = cursor_rest(&structure);
    *frame = (struct frame){.pc_is_exact = true};
    for (unsigned slot = 0; slot < layout->slot_count; slot++) {
        struct cursor value = cursor_at(bytes, word * layout->words[slot], structure.big_endian);
        register_set(&frame->registers, slot, cursor_uint(&value, word));
    }
    cursor_skip(&structure, word * layout->pc);
    frame->pc = cursor_uint(&structure, word);
}

clew_end registers_load(struct address_space *space, struct registers *registers)
{
    for (uint64_t left = registers->saved & registers->known; left; left &= left - 1) {
        unsigned slot = (unsigned)__builtin_ctzll(left);
        uint64_t value;
        if (!space_read_word(space, registers->words[slot], &value))
            return CLEW_END_UNREADABLE_MEMORY;
        register_set(registers, slot, value);
    }
    return CLEW_END_NONE;
}

bool read_code(struct address_space *space, uint64_t address, uint8_t code[CODE_WINDOW])
{
    memset(code, 0, CODE_WINDOW);
    return space->read(space, address, code, CODE_WINDOW) ||
           space->read(space, address, code, CODE_WINDOW - address % CODE_WINDOW);
}

const char *clew_found_by_name(clew_found_by found_by)
{
    static const char *const names[] = {
        [CLEW_FOUND_BY_REGISTERS] = "registers", [CLEW_FOUND_BY_CFI] = "cfi",
        [CLEW_FOUND_BY_SIGNAL] = "signal",       [CLEW_FOUND_BY_FRAME_POINTER] = "frame_pointer",
        [CLEW_FOUND_BY_LEAF] = "leaf",           [CLEW_FOUND_BY_SCAN] = "scan",
    };
    return (size_t)found_by < COUNT_OF(names) ? names[found_by] : "unknown";
}

const char *clew_end_name(clew_end end)
{
    static const char *const names[] = {
        [CLEW_END_NONE] = "none",
        [CLEW_END_OUTERMOST] = "outermost",
        [CLEW_END_NO_UNWIND_INFO] = "no_unwind_info",
        [CLEW_END_BAD_UNWIND_INFO] = "bad_unwind_info",
        [CLEW_END_UNREADABLE_MEMORY] = "unreadable_memory",
        [CLEW_END_UNKNOWN_REGISTER] = "unknown_register",
        [CLEW_END_NULL_RETURN_ADDRESS] = "null_return_address",
        [CLEW_END_NO_PROGRESS] = "no_progress",
        [CLEW_END_TOO_DEEP] = "too_deep",
        [CLEW_END_RUNNING] = "running",
        [CLEW_END_STACK_COPY] = "end_of_stack_copy",
        [CLEW_END_OTHER_STACK] = "other_stack",
    };
    return (size_t)end < COUNT_OF(names) ? names[end] : "unknown";
}
