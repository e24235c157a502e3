/* libunwind's cursor is ours. unw_backtrace is another name for clew_backtrace, by the linker. */
#include <clew-compat/libunwind.h>

#include "dwarf/cfi_row.h"
#include "target/self/space.h"

struct __attribute__((may_alias)) compat_cursor {
    clew_cursor cursor;
    uint64_t call_site; /* once the pc has been set, where it was; else 0 */
};

_Static_assert(sizeof(struct compat_cursor) <= sizeof(unw_cursor_t), "programs allocate it");

static struct compat_cursor *opened(unw_cursor_t *cursor)
{
    return (struct compat_cursor *)cursor;
}

static clew_cursor *ours(unw_cursor_t *cursor)
{
    return &opened(cursor)->cursor;
}

/* libunwind's library for other processes has no such call of its own, and resumes from ours. */
static void save_floating_point_state(unw_context_t *context)
{
#if defined(__x86_64__)
    context->uc_mcontext.fpregs = (fpregset_t)(void *)&context->__fpregs_mem;
    __asm__("fnstenv %0; fldenv %0" : "=m"(*context->uc_mcontext.fpregs));
    context->uc_mcontext.fpregs->mxcsr = __builtin_ia32_stmxcsr();
#else
    (void)context;
#endif
}

int unw_getcontext(unw_context_t *context)
{
    const struct register_layout *layout = &HOST_ARCH->signal_context;
    struct frame frame;
    struct self_space self;
    self_capture(&frame);
    self_space_init(&self, frame_sp(HOST_ARCH, &frame));
    if (frame_step(&self.space, &frame, MAY_GUESS) || registers_load(&self.space, &frame.registers))
        return -UNW_EUNSPEC;
    unaligned_u64 *words = (unaligned_u64 *)context;
    for (unsigned slot = 0; slot < layout->slot_count; slot++)
        words[layout->words[slot]] =
            frame.registers.known & slot_bit(slot) ? frame.registers.words[slot] : 0;
    words[layout->pc] = frame.pc;
    save_floating_point_state(context);
    return 0;
}

static int start(unw_cursor_t *cursor, const unw_context_t *context, int flags)
{
    if (flags & ~UNW_INIT_SIGNAL_FRAME)
        return -UNW_EINVAL;
    opened(cursor)->call_site = 0;
    clew_cursor_init_context(ours(cursor), context,
                             flags ? CLEW_CONTEXT_OF_SIGNAL : CLEW_CONTEXT_OF_CALL);
    return 0;
}

int unw_init_local(unw_cursor_t *cursor, unw_context_t *context)
{
    return start(cursor, context, 0);
}

int unw_init_local2(unw_cursor_t *cursor, unw_context_t *context, int flags)
{
    return start(cursor, context, flags);
}

int unw_step(unw_cursor_t *cursor)
{
    opened(cursor)->call_site = 0;
    switch (clew_cursor_step(ours(cursor))) {
    case CLEW_END_NONE:
        return 1;
    case CLEW_END_OUTERMOST:
    case CLEW_END_NULL_RETURN_ADDRESS:
        return 0;
    case CLEW_END_NO_UNWIND_INFO:
        return -UNW_ENOINFO;
    default:
        return -UNW_EBADFRAME;
    }
}

int unw_backtrace2(void **pcs, int capacity, unw_context_t *context, int flags)
{
    unw_cursor_t cursor;
    bool has_frame = true;
    if (context) {
        has_frame = start(&cursor, context, flags) == 0;
    } else {
        clew_cursor_init(ours(&cursor));
        clew_cursor_step(ours(&cursor));
    }
    int count = 0;
    for (; has_frame && count < capacity; has_frame = !clew_cursor_step(ours(&cursor)))
        pcs[count++] = (void *)clew_cursor_pc(ours(&cursor));
    return count;
}

static uint64_t arguments_pushed_at(uint64_t address)
{
    struct self_space self;
    struct unwind_info info;
    struct cfi_row row;
    self_space_init(&self, (uintptr_t)__builtin_frame_address(0));
    return self.space.find_code(&self.space, address, &info) == CODE_WITH_FDE &&
                   cfi_row_at(&info.fde, HOST_ARCH, address - info.bias, &row)
               ? row.arguments_size
               : 0;
}

/* libunwind throws exceptions through this, and a landing pad expects the arguments popped. */
int unw_resume(unw_cursor_t *cursor)
{
    struct compat_cursor target = *opened(cursor);
    if (target.call_site)
        clew_cursor_set_register(&target.cursor, UNW_REG_SP,
                                 clew_cursor_sp(&target.cursor) +
                                     arguments_pushed_at(target.call_site));
    clew_cursor_resume(&target.cursor);
    return -UNW_EBADFRAME;
}

int unw_is_signal_frame(unw_cursor_t *cursor)
{
    return clew_cursor_pc_is_exact(ours(cursor));
}

static int register_of(int number)
{
#if defined(__aarch64__)
    number = number == UNW_AARCH64_PC ? UNW_REG_IP : number;
#endif
    return number == UNW_REG_IP ? CLEW_REGISTER_PC : number < 0 ? INT32_MAX : number;
}

int unw_get_reg(unw_cursor_t *cursor, int number, unw_word_t *value)
{
#if defined(__x86_64__)
    /* libunwind means the CFA of the frame that this one called. */
    number = number == UNW_X86_64_CFA ? UNW_REG_SP : number;
#endif
    return clew_cursor_get_register(ours(cursor), register_of(number), value) ? 0 : -UNW_EBADREG;
}

int unw_set_reg(unw_cursor_t *cursor, int number, unw_word_t value)
{
    struct compat_cursor *own = opened(cursor);
    if (register_of(number) == CLEW_REGISTER_PC && !own->call_site &&
        !clew_cursor_pc_is_exact(&own->cursor))
        own->call_site = lookup_address(clew_cursor_pc(&own->cursor), false);
    return clew_cursor_set_register(ours(cursor), register_of(number), value) ? 0 : -UNW_EBADREG;
}

int unw_get_save_loc(unw_cursor_t *cursor, int number, unw_save_loc_t *place)
{
    uintptr_t address = clew_cursor_register_address(ours(cursor), register_of(number));
    *place = (unw_save_loc_t){.type = address ? UNW_SLT_MEMORY : UNW_SLT_NONE, .u.addr = address};
    return 0;
}

static int tell_of(bool is_found, const clew_procedure *procedure, unw_proc_info_t *info)
{
    if (!is_found)
        return -UNW_ENOINFO;
    *info = (unw_proc_info_t){.start_ip = procedure->start,
                              .end_ip = procedure->end,
                              .lsda = procedure->lsda,
                              .handler = procedure->personality};
    return 0;
}

int unw_get_proc_info(unw_cursor_t *cursor, unw_proc_info_t *info)
{
    clew_procedure procedure;
    return tell_of(clew_cursor_procedure(ours(cursor), &procedure), &procedure, info);
}

int unw_get_proc_info_by_ip(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info,
                            void *unused)
{
    (void)space;
    (void)unused;
    clew_procedure procedure;
    return tell_of(clew_procedure_at(pc, &procedure), &procedure, info);
}
