#include "report/likeness.h"

#include "base/table.h"

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? hash_bytes(hash, span_of_string(text)) : hash;
}

static bool lists_are_alike(const clew_named_value *a, const clew_named_value *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_same_text(a[i].value, b[i].value) || !is_same_text(a[i].name, b[i].name))
            return false;
    }
    return true;
}

static uint64_t hash_list(uint64_t hash, const clew_named_value *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = hash_text(hash, list[i].value);
    return hash;
}

static bool values_are_alike(const clew_frame_values *a, const clew_frame_values *b)
{
    return a->arg_count == b->arg_count && a->local_count == b->local_count &&
           lists_are_alike(a->args, b->args, a->arg_count) &&
           lists_are_alike(a->locals, b->locals, a->local_count);
}

static size_t count_values(const clew_stack_frame *frame)
{
    return frame->values ? frame->location->frame_count : 0;
}

bool frames_are_alike(const clew_stack_frame *a, const clew_stack_frame *b)
{
    if (a->pc != b->pc || count_values(a) != count_values(b))
        return false;
    for (size_t i = 0; i < count_values(a); i++) {
        if (!values_are_alike(&a->values[i], &b->values[i]))
            return false;
    }
    return true;
}

static uint64_t hash_frame(uint64_t hash, const clew_stack_frame *frame)
{
    for (size_t i = 0; i < count_values(frame); i++) {
        hash = hash_list(hash, frame->values[i].args, frame->values[i].arg_count);
        hash = hash_list(hash, frame->values[i].locals, frame->values[i].local_count);
    }
    return hash_word(hash, frame->pc);
}

static uint64_t creator_pc(const clew_goroutine *goroutine)
{
    return goroutine->creator ? goroutine->creator->pc : 0;
}

bool stacks_are_alike(const clew_thread *a, const clew_thread *b)
{
    if (a->signal || b->signal || a->frame_count != b->frame_count || a->end != b->end)
        return false;
    for (size_t i = 0; i < a->frame_count; i++) {
        if (!frames_are_alike(&a->frames[i], &b->frames[i]))
            return false;
    }
    if (a->goroutine && b->goroutine)
        return is_same_text(a->goroutine->state, b->goroutine->state) &&
               is_same_text(a->goroutine->wait_reason, b->goroutine->wait_reason) &&
               creator_pc(a->goroutine) == creator_pc(b->goroutine) &&
               a->goroutine->is_system == b->goroutine->is_system;
    return a->state == b->state && a->system_call == b->system_call &&
           a->was_stopped == b->was_stopped;
}

uint64_t hash_stack(const clew_thread *thread)
{
    uint64_t hash = hash_word(thread->end, (uintptr_t)thread->signal);
    for (size_t i = 0; i < thread->frame_count; i++)
        hash = hash_frame(hash, &thread->frames[i]);
    const clew_goroutine *goroutine = thread->goroutine;
    if (!goroutine)
        return hash_word(hash_word(hash, (uint64_t)thread->state), (uint64_t)thread->system_call);
    hash = hash_text(hash_text(hash, goroutine->state), goroutine->wait_reason);
    return hash_word(hash, creator_pc(goroutine));
}
