/* `info registers`. */
#include <string.h>

#include "cli/debug/values.h"

/* In gdb's order. */
static const char x86_names[] = "rax rbx rcx rdx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip "
                                "eflags cs ss ds es fs gs fs_base gs_base";
static const char arm_names[] = "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 "
                                "x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 x29 x30 sp pc cpsr";

static bool is_x86(clew_frame *frame)
{
    return clew_frame_register(frame, "rax");
}

const char *pc_name(clew_frame *frame)
{
    return is_x86(frame) ? "rip" : "pc";
}

static void say_flags(uint64_t flags)
{
    static const char names[][3] = {"CF", "",   "PF", "",   "AF", "",
                                    "ZF", "SF", "TF", "IF", "DF", "OF"};
    say("[ ");
    for (size_t bit = 0; bit < sizeof names / sizeof *names; bit++) {
        if (flags >> bit & 1 && *names[bit])
            say("%s ", names[bit]);
    }
    say("]\n");
}

static void say_register(clew_target *target, const char *name, clew_value *value)
{
    int64_t number;
    say("%-14s ", name);
    if (!clew_value_integer(value, &number)) {
        bool is_present = clew_value_state_of(value) == CLEW_VALUE_PRESENT;
        say("%s\n", is_present ? formatted(value, NULL) : "<not saved>");
        return;
    }
    say("%-19s ", scratch_format("0x%" PRIx64, (uint64_t)number));
    if (strcmp(name, "eflags") == 0)
        say_flags((uint64_t)number);
    else if (clew_value_kind_of(value) == CLEW_KIND_POINTER)
        say("%s\n", describe_address(target, (uint64_t)number));
    else
        say("%" PRId64 "\n", number);
}

bool info_registers(struct session *session, const char *text)
{
    clew_frame *frame = need_frame(session, "The program has no registers now.");
    if (!frame)
        return false;
    for (const char *names = *text ? text : is_x86(frame) ? x86_names : arm_names; *names;) {
        names += *names == '$';
        const char *name = take_word(&names);
        clew_value *value = clew_frame_register(frame, name);
        if (value)
            say_register(clew_frame_target(frame), name, value);
        else if (*text)
            return fail("Invalid register `%s'", name);
    }
    return true;
}
