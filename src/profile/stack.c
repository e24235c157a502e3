/* From a sample to the sites of its stack: the kernel's chain, and what its copy unwinds to. */
#include "profile/profile.h"
#include "target/snapshot.h"

struct walk {
    struct clew_profile *profile;
    const struct sample *sample;
};

static ALWAYS_INLINE void push_site(struct clew_profile *profile, struct site *site)
{
    if (site)
        VECTOR_PUSH(&profile->stack, site);
}

static void push_address(struct clew_profile *profile, struct code_file *file, uint64_t address,
                         bool is_after_call)
{
    push_site(profile, sites_at(&profile->sites, file, address, address, is_after_call));
}

static ALWAYS_INLINE void push_user_as(struct clew_profile *profile, uint64_t address,
                                       uint64_t shown, bool is_after_call)
{
    const struct sampled_mapping *mapping = sampler_mapping_at(profile->sampler, address);
    struct code_file *file = mapping ? code_file_of(mapping) : profile->nowhere;
    if (!mapping || file->origin != ORIGIN_PROGRAM) {
        push_address(profile, file, address, is_after_call);
        return;
    }
    uint64_t offset = shown - mapping->range.start + mapping->file_offset;
    uint64_t in_module = mapping->module ? address - mapping->bias : UINT64_MAX;
    push_site(profile, sites_at(&profile->sites, file, offset, in_module, is_after_call));
}

static void push_user(struct clew_profile *profile, uint64_t address, bool is_after_call)
{
    push_user_as(profile, address, address, is_after_call);
}

static void push_recorded(struct walk *walk, enum cpu_mode mode, uint64_t pc, bool is_exact)
{
    struct clew_profile *profile = walk->profile;
    uint64_t address = lookup_address(pc, is_exact);
    if (mode == MODE_USER) {
        push_user(profile, address & profile->sampler->space->unwinding.address_mask, !is_exact);
    } else if (mode == MODE_KERNEL) {
        const struct sampled_mapping *mapping =
            mappings_find(&profile->tasks.kernel_mappings, address);
        push_address(profile, mapping ? code_file_of(mapping) : profile->whole_kernel, address,
                     !is_exact);
    } else {
        push_address(profile, profile->nowhere, address, !is_exact);
    }
}

/*
 * A leaf on AArch64 makes no frame record, so the chain misses its caller. perf records the link
 * register for this, and the tables tell whether that still holds the return address.
 */
static void push_caller_of_leaf(struct walk *walk, struct cursor rest_of_chain)
{
    struct address_space *space = &walk->profile->sampler->space->unwinding;
    struct frame frame;
    uint64_t link;
    sample_user_frame(walk->sample, space->arch, &frame);
    if (!walk->profile->can_unwind ||
        register_get(space, &frame.registers, space->arch->link_register, &link))
        return;
    frame.pc = cursor_u64(&rest_of_chain);
    register_set(&frame.registers, space->arch->stack_pointer, 0);
    if (frame_step(space, &frame, NEVER_GUESS) == CLEW_END_NONE &&
        frame.pc != (cursor_u64(&rest_of_chain) & space->address_mask))
        push_recorded(walk, MODE_USER, frame.pc, false);
}

static clew_sample_end follow_chain(struct walk *walk, bool wants_user_frames)
{
    const struct sample *sample = walk->sample;
    enum cpu_mode mode = sample->mode;
    bool is_exact = true;
    bool is_last_part = false; /* in which a stray frame pointer can lead to any word */
    size_t count = 0;
    for (struct cursor chain = sample->chain; !cursor_at_end(&chain);) {
        struct cursor from_here = chain;
        uint64_t word = cursor_u64(&chain);
        if (word >= CONTEXT_LEAST && !is_last_part) {
            if (word == CONTEXT_USER_DEFERRED)
                return CLEW_SAMPLE_UNWIND_FAILED;
            is_last_part = word == CONTEXT_USER;
            mode = word == CONTEXT_KERNEL ? MODE_KERNEL
                   : word == CONTEXT_USER ? MODE_USER
                                          : MODE_OTHER;
            is_exact = true;
            continue;
        }
        count++;
        if (mode == MODE_USER && !wants_user_frames)
            continue;
        push_recorded(walk, mode, word, is_exact);
        if (mode == MODE_USER && is_exact && !cursor_at_end(&sample->registers))
            push_caller_of_leaf(walk, from_here);
        is_exact = false;
    }
    size_t limit = sample->event->longest_chain;
    bool is_full = limit ? count >= limit : kernel_has_cut_chain(&walk->profile->kernel, count);
    return is_full ? CLEW_SAMPLE_CHAIN_IS_FULL : CLEW_SAMPLE_AS_RECORDED;
}

static clew_sample_end explain(const struct walk *walk, clew_end end, const clew_stack_frame *last)
{
    struct clew_sampler *sampler = walk->profile->sampler;
    end = sampler_explain_end(sampler, end, last);
    if (end == CLEW_END_OUTERMOST)
        return CLEW_SAMPLE_WHOLE;
    if (end == CLEW_END_OTHER_STACK)
        return CLEW_SAMPLE_OTHER_STACK;
    if (end == CLEW_END_STACK_COPY)
        return walk->sample->copy_is_full ? CLEW_SAMPLE_COPY_IS_FULL : CLEW_SAMPLE_COPY_FAILED;
    const struct sampled_mapping *mapping = sampler_mapping_at(sampler, address_to_locate(last));
    return mapping && sampled_file_is_missing(mapping->file) ? CLEW_SAMPLE_FILE_MISSING
                                                             : CLEW_SAMPLE_UNWIND_FAILED;
}

static clew_sample_end unwind(struct walk *walk)
{
    struct clew_profile *profile = walk->profile;
    struct clew_sampler *sampler = profile->sampler;
    struct address_space *space = &sampler->space->unwinding;
    const struct sample *sample = walk->sample;
    struct frame *first = &sampler->sample.frame;
    if (cursor_at_end(&sample->registers))
        return sample->mode == MODE_USER ? CLEW_SAMPLE_UNWIND_FAILED : CLEW_SAMPLE_WHOLE;
    if (!profile->can_unwind || !sample_user_frame(sample, space->arch, first))
        return CLEW_SAMPLE_UNWIND_FAILED;
    /* In the midst of exec or exit, the registers are those of a program that is gone. */
    if (sample->mode == MODE_KERNEL && sample->stack.size == 0 &&
        !sampler_mapping_at(sampler, first->pc))
        return CLEW_SAMPLE_WHOLE;
    if (sample->is_32_bit && space->arch != &arch_i386) {
        push_user(profile, first->pc, false);
        return CLEW_SAMPLE_UNWIND_FAILED;
    }
    sampler->sample.stack_address = frame_sp(space->arch, first);
    sampler->sample.stack = sample->stack;
    struct frame frame = *first;
    clew_stack_frame found;
    clew_end end;
    do {
        end = step_past(space, &frame, &found);
        /* perf shows each caller at the byte before its pc, even a trampoline that starts there. */
        push_user_as(profile, address_to_locate(&found),
                     lookup_address(found.pc, found.pc_is_exact), false);
    } while (!end && profile->stack.count < CLEW_MOST_FRAMES && !profile->arena.exhausted);
    return explain(walk, end, &found);
}

bool stack_of_sample(struct clew_profile *profile, const struct sample *sample,
                     clew_sample_end *end)
{
    struct process *process = tasks_process(&profile->tasks, sample->pid);
    if (!process)
        return false;
    /* The record of one of its threads must have been lost. */
    process->has_ended &= sample->mode != MODE_USER;
    sampler_set_arch(profile->sampler, sample->is_32_bit && profile->arch == &arch_x86_64
                                           ? &arch_i386
                                           : profile->arch);
    profile->sampler->sample.mappings = &process->mappings;
    profile->sampler->sample.frame.registers.known = 0;
    profile->sampler->sample.stack = (struct span){0};
    sampler_begin(profile->sampler);
    profile->stack.count = 0;

    struct walk walk = {.profile = profile, .sample = sample};
    bool has_copy = sample->event->fields & SAMPLE_STACK;
    *end = follow_chain(&walk, !has_copy);
    /* A chain that is empty was asked to leave the kernel out, by --user-callchains. */
    if (has_copy && !(sample->event->fields & SAMPLE_CHAIN) && sample->mode != MODE_USER)
        push_recorded(&walk, sample->mode, sample->ip, true);
    if (has_copy)
        *end = unwind(&walk);
    if (profile->stack.count == 0)
        push_recorded(&walk, sample->mode, sample->ip, true);
    if (*end == CLEW_SAMPLE_FILE_MISSING || *end == CLEW_SAMPLE_UNWIND_FAILED)
        push_site(profile, profile->incomplete);
    else if (*end != CLEW_SAMPLE_WHOLE && *end != CLEW_SAMPLE_AS_RECORDED)
        push_site(profile, profile->truncated);
    return !profile->arena.exhausted;
}
