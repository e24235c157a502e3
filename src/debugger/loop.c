#include "debugger/loop.h"

/* About as many single steps as a fence costs. */
#define REPEATS_BEFORE_FENCE 16

static bool has_met(const struct loop *loop, uint64_t pc)
{
    for (size_t i = 0; i < loop->met_count; i++) {
        if (loop->met[i].pc == pc)
            return true;
    }
    return false;
}

bool loop_meet(struct loop *loop, uint64_t pc, struct instruction instruction)
{
    if (has_met(loop, pc))
        return ++loop->repeats > REPEATS_BEFORE_FENCE;
    loop->repeats = 0;
    loop->met_count %= LONGEST_LOOP;
    loop->met[loop->met_count++] = (struct met_instruction){pc, instruction};
    return false;
}

static bool add_exit(struct loop *loop, struct tracee *tracee, uint64_t pc, unsigned hook_kind)
{
    struct hook *hook = &loop->exits[loop->exit_count++];
    hook->kind = hook_kind;
    return hook_set(tracee, hook, pc);
}

bool loop_fence(struct loop *loop, struct tracee *tracee, bool stops_at_calls, unsigned hook_kind)
{
    bool is_fenced = true;
    loop->repeats = 0;
    for (const struct met_instruction *met = loop->met; met < loop->met + loop->met_count; met++) {
        enum instruction_kind kind = met->instruction.kind;
        uint64_t next = met->pc + met->instruction.size;
        if (kind == INSTRUCTION_UNKNOWN || kind == INSTRUCTION_INDIRECT_JUMP ||
            (stops_at_calls && is_call(met->instruction))) {
            is_fenced &= add_exit(loop, tracee, met->pc, hook_kind);
            continue;
        }
        if ((kind == INSTRUCTION_JUMP || kind == INSTRUCTION_BRANCH) &&
            !has_met(loop, met->instruction.target))
            is_fenced &= add_exit(loop, tracee, met->instruction.target, hook_kind);
        if (kind != INSTRUCTION_JUMP && kind != INSTRUCTION_RETURN && !has_met(loop, next))
            is_fenced &= add_exit(loop, tracee, next, hook_kind);
    }
    if (!is_fenced)
        loop_unfence(loop, tracee);
    return is_fenced;
}

void loop_unfence(struct loop *loop, struct tracee *tracee)
{
    while (loop->exit_count)
        hook_clear(tracee, &loop->exits[--loop->exit_count]);
}

bool loop_has_exit_at(const struct loop *loop, uint64_t pc)
{
    for (size_t i = 0; i < loop->exit_count; i++) {
        if (loop->exits[i].patch && loop->exits[i].patch->address == pc)
            return true;
    }
    return false;
}
