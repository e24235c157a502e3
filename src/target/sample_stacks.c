/* The stacks of a caller's own samples. */
#include "target/callback_space.h"
#include "target/sample_space.h"
#include "target/snapshot.h"

clew_sampler *clew_sampler_new(uint16_t machine, const clew_sample_files *files,
                               const clew_options *options, clew_error *error)
{
    const struct arch *arch = arch_to_unwind(machine, error);
    return arch ? sampler_new(arch, false, files, options, error) : NULL;
}

void clew_sampler_free(clew_sampler *sampler)
{
    clew_space_free(sampler ? sampler->space : NULL);
}

static void add_mapping(struct clew_sampler *sampler, struct vector *mappings,
                        const clew_sample_mapping *given)
{
    const clew_mapping *mapping = &given->mapping;
    struct sampled_file identity = {
        .path = mapping->path, .build_id = given->build_id, .inode = mapping->inode};
    struct sampled_mapping added = {.range = {mapping->start, mapping->end},
                                    .file_offset = mapping->file_offset};
    if (mapping->is_executable)
        added.file = sampled_file_intern(&sampler->files, &identity, sizeof identity,
                                         &sampler->space->arena);
    mappings_add(mappings, added);
}

static void add_sample(struct clew_sampler *sampler, struct snapshot *snapshot,
                       const struct vector *mappings, const clew_sample *sample)
{
    struct frame frame = frame_from_registers(sampler->space->unwinding.arch, &sample->registers);
    sampler->sample = (struct sample_state){
        mappings, frame, sample->stack_address, {sample->stack, sample->stack_size}};
    sampler_begin(sampler);
    size_t index = snapshot->threads.count;
    snapshot_add_thread(
        snapshot,
        (clew_thread){.id = sample->registers.thread_id, .was_stopped = true, .system_call = -1},
        &frame);
    if (snapshot->threads.count == index)
        return;
    clew_thread *thread = (clew_thread *)snapshot->threads.items + index;
    if (thread->frame_count)
        thread->end =
            sampler_explain_end(sampler, thread->end, &thread->frames[thread->frame_count - 1]);
}

clew_stacks *clew_sampler_stacks(clew_sampler *sampler, const clew_sample_batch *batch,
                                 unsigned flags, clew_error *error)
{
    struct snapshot *snapshot = snapshot_begin(sampler->space, error);
    if (!snapshot)
        return NULL;
    sampler->files.is_this_kernel = flags & CLEW_SAMPLED_HERE;
    struct vector mappings = vector_in(&sampler->space->visit);
    for (size_t i = 0; i < batch->mapping_count; i++)
        add_mapping(sampler, &mappings, &batch->mappings[i]);
    for (size_t i = 0; i < batch->sample_count; i++)
        add_sample(sampler, snapshot, &mappings, &batch->samples[i]);
    snapshot->is_symbolized = flags & CLEW_UNWIND_ONLY;
    return snapshot_finish(snapshot, flags, error);
}
