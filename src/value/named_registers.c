/* Registers as values, by the names that people know. */
#include <elf.h>

#include "query/expression_text.h"
#include "value/frame.h"

#define MOST_REGISTER_NUMBERS 128
#define LONGEST_NAME 16

/* Where gdb's name is not the x86-64 psABI's. */
static const char *const x86_64_names[] = {[49] = "eflags", [58] = "fs_base", [59] = "gs_base"};

/* What a listing has, in gdb's order. A CPU with no row has those that the unwinder tracks. */
static const struct listed_run {
    uint16_t machine;
    uint8_t first;
    uint8_t last;
    bool are_vectors;
} listed_runs[] = {
    {EM_X86_64, 0, 0, false},   {EM_X86_64, 3, 3, false},   {EM_X86_64, 2, 2, false},
    {EM_X86_64, 1, 1, false},   {EM_X86_64, 4, 16, false},  {EM_X86_64, 49, 49, false},
    {EM_X86_64, 51, 53, false}, {EM_X86_64, 50, 50, false}, {EM_X86_64, 54, 55, false},
    {EM_X86_64, 58, 59, false}, {EM_X86_64, 17, 32, true},  {EM_386, 0, 8, false},
    {EM_AARCH64, 0, 32, false}, {EM_AARCH64, 64, 95, true},
};

static const char *abi_name(const struct arch *arch, uint64_t number, char buffer[LONGEST_NAME])
{
    struct writer writer = writer_to_string(buffer, LONGEST_NAME);
    write_register(&writer, &(struct object){.machine = arch->machine}, number);
    return writer_string(&writer);
}

static const char *usual_name(const struct arch *arch, uint64_t number, char buffer[LONGEST_NAME])
{
    bool differs =
        arch->machine == EM_X86_64 && number < COUNT_OF(x86_64_names) && x86_64_names[number];
    return differs ? x86_64_names[number] : abi_name(arch, number, buffer);
}

static bool find_number(const struct arch *arch, const char *name, uint64_t *number)
{
    for (*number = 0; *number < MOST_REGISTER_NUMBERS; ++*number) {
        char buffer[LONGEST_NAME];
        uint8_t slot = arch_slot(arch, *number);
        if (!strcmp(name, abi_name(arch, *number, buffer)) ||
            (*number >= arch->first_run_count &&
             !strcmp(name, usual_name(arch, *number, buffer))) ||
            (is_pc(arch, *number) && !strcmp(name, "pc")) ||
            (slot == arch->stack_pointer && !strcmp(name, "sp")) ||
            (slot == arch->frame_pointer && !strcmp(name, "fp")))
            return true;
    }
    return false;
}

static struct type *code_pointer(clew_target *target)
{
    struct type *result = type_basic(target, BASIC_VOID);
    return type_pointer_to(target,
                           type_make(target, (struct type){CLEW_KIND_FUNCTION, .target = result}));
}

static struct type *register_type(clew_frame *frame, uint64_t number)
{
    clew_target *target = frame->activation->target;
    const struct arch *arch = target_arch(target);
    uint8_t slot = arch_slot(arch, number);
    struct register_bytes bytes;
    if (is_pc(arch, number))
        return code_pointer(target);
    if (slot == arch->stack_pointer || slot == arch->frame_pointer)
        return type_pointer_to(target, type_basic(target, BASIC_VOID));
    if (is_x87(arch, number))
        return type_basic(target, BASIC_LONG_DOUBLE);
    bool is_vector = !frame_get_register(frame, number, &bytes) && bytes.size == LARGEST_REGISTER;
    return type_basic(target, is_vector ? BASIC_UNSIGNED_INT128 : BASIC_LONG);
}

static clew_value *register_value(clew_frame *frame, uint64_t number)
{
    clew_target *target = frame->activation->target;
    char buffer[LONGEST_NAME];
    struct type *type = register_type(frame, number);
    struct piece piece = {PIECE_REGISTER, .bit_size = type ? 8 * type->size : 0, .number = number};
    clew_value *value = frame_owns_register(frame, number)
                            ? value_in_pieces(frame, type, &piece, 1)
                            : value_missing(target, type, CLEW_VALUE_OPTIMIZED_OUT);
    const char *name =
        arena_strdup(value_arena(target), usual_name(target_arch(target), number, buffer));
    return name ? value_named(value, name) : NULL;
}

clew_value *clew_frame_register(clew_frame *frame, const char *name)
{
    if (!frame)
        return NULL;
    clew_target *target = frame->activation->target;
    uint64_t number;
    if (find_number(target_arch(target), name, &number))
        return register_value(frame, number);
    if (strcmp(name, "pc") != 0)
        return NULL;
    return value_named(value_from_integer(target, code_pointer(target), clew_frame_pc(frame)),
                       "pc");
}

static void add_value(struct vector *values, clew_value *value)
{
    if (value)
        VECTOR_PUSH(values, value);
}

clew_value_list clew_frame_registers(clew_frame *frame, bool wants_vectors)
{
    if (!frame)
        return (clew_value_list){0};
    const struct arch *arch = target_arch(frame->activation->target);
    struct vector values = vector_in(value_arena(frame->activation->target));
    for (const struct listed_run *run = listed_runs; run < listed_runs + COUNT_OF(listed_runs);
         run++) {
        if (run->machine != arch->machine || (run->are_vectors && !wants_vectors))
            continue;
        for (uint64_t number = run->first; number <= run->last; number++)
            add_value(&values, register_value(frame, number));
    }
    if (!values.count) {
        for (uint64_t number = 0; number < arch->first_run_count; number++)
            add_value(&values, register_value(frame, number));
        add_value(&values, clew_frame_register(frame, "pc"));
    }
    return (clew_value_list){values.items, values.count};
}
