/* `info registers`. */
#include <string.h>

#include "cli/debug/values.h"

const char *pc_name(clew_frame *frame)
{
    const char *name = clew_value_name(clew_frame_register(frame, "pc"));
    return name ? name : "pc";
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
    if (clew_value_size(value) > sizeof number || !clew_value_integer(value, &number)) {
        bool is_present = clew_value_state_of(value) == CLEW_VALUE_PRESENT;
        say("%s\n",
            is_present ? formatted(value, &(clew_print_options){.format = 'x'}) : "<not saved>");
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

static bool say_registers(struct session *session, const char *text, bool wants_vectors)
{
    clew_frame *frame = need_frame(session, "The program has no registers now.");
    if (!frame)
        return false;
    clew_target *target = clew_frame_target(frame);
    clew_value_list all = clew_frame_registers(*text ? NULL : frame, wants_vectors);
    for (size_t i = 0; i < all.count; i++)
        say_register(target, clew_value_name(all.items[i]), all.items[i]);
    while (*text) {
        text += *text == '$';
        const char *name = take_word(&text);
        clew_value *value = clew_frame_register(frame, name);
        if (!value)
            return fail("Invalid register `%s'", name);
        say_register(target, name, value);
    }
    return true;
}

bool info_registers(struct session *session, const char *text)
{
    return say_registers(session, text, false);
}

bool info_all_registers(struct session *session, const char *text)
{
    return say_registers(session, text, true);
}
