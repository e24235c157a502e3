/* What the caller is told: progress, damage to the recording, and why code in it has no names. */
#include "profile/profile.h"

static void note(struct vector *problems, clew_status status, const char *path, const char *what,
                 const char *remedy)
{
    clew_error problem = {.status = status, .path = path, .what = what, .remedy = remedy};
    VECTOR_PUSH(problems, problem);
}

static void note_damage(struct vector *problems, const struct clew_profile *profile)
{
    const struct recording *recording = &profile->recording;
    const struct recording_part *parts = recording->parts.items;
    for (size_t i = 0; i < recording->parts.count; i++) {
        clew_error stop = parts[i].stream.stop;
        stop.path = recording->name;
        stop.remedy = "what comes before is used";
        if (stop.status)
            VECTOR_PUSH(problems, stop);
    }
    if (recording->is_unfinished && problems->count == 0)
        note(problems, CLEW_ERROR_CORRUPT, recording->name,
             "the recording is cut off, as when perf is killed", "what it holds is used");
    if (profile->order.damaged_samples)
        note(problems, CLEW_ERROR_CORRUPT, recording->name,
             "some samples are damaged, and are left out", NULL);
    if (profile->summary.copy_size && !profile->can_unwind)
        note(problems, CLEW_ERROR_UNSUPPORTED, recording->name,
             "stacks of that machine cannot be unwound", "record with --call-graph fp");
}

static void note_program(struct vector *problems, const struct sampled_file *file)
{
    const char *remedy = "name a copy with --sysroot, or unpack its `perf archive` in ~/.debug";
    const clew_error *problem = file->module ? clew_module_problem(file->module) : NULL;
    if (file->state == SAMPLED_FILE_REBUILT)
        note(problems, CLEW_ERROR_MISMATCH, file->path,
             "is not the file that was recorded, and is not used", remedy);
    else if (file->state == SAMPLED_FILE_ABSENT)
        note(problems, CLEW_ERROR_SYSTEM, file->path, "cannot be found or read", remedy);
    else if (file->state == SAMPLED_FILE_UNCHECKED)
        note(problems, CLEW_ERROR_MISMATCH, file->path,
             "is used, but the recording has no build id to check it by",
             "record with --buildid-mmap");
    if (problem)
        VECTOR_PUSH(problems, *problem);
}

static void note_file(struct vector *problems, const struct clew_profile *profile,
                      const struct code_file *file)
{
    if (file->is_gone)
        note(problems, CLEW_ERROR_MISMATCH, file->sampled.path,
             "was replaced during the recording, so its earlier samples have no names",
             "record with --buildid-mmap, and keep the earlier file for --sysroot");
    else if (file->origin == ORIGIN_PROGRAM)
        note_program(problems, &file->sampled);
    else if (file->origin == ORIGIN_JIT && !file->has_names)
        note(problems, CLEW_ERROR_SYSTEM, file->sampled.path,
             "is missing or another user's, so code made at run time has no names",
             "have the runtime write it, as node --perf-basic-prof does");
    else if (file == profile->whole_kernel && !file->has_names)
        note(problems, CLEW_ERROR_SYSTEM, NULL, "the kernel's code has no names",
             profile->kernel.is_running
                 ? "run as root, or lower the sysctl kernel.kptr_restrict"
                 : "it is another kernel, so unpack the recording's `perf archive` in ~/.debug");
}

/* perf makes up the mappings of a process that was already running, with no generation. */
static bool is_same_inode(const struct sampled_file *a, const struct sampled_file *b)
{
    return a->inode == b->inode &&
           (a->generation == b->generation || !a->generation || !b->generation);
}

/* Where nothing proves a replacement, the others of a path may be equal copies, as in containers.
 */
static void note_shared_paths(struct vector *problems, const struct clew_profile *profile)
{
    struct sampled_file *was_noted = &(struct sampled_file){0};
    struct table last_files = {0}; /* by the address of the path's build id */
    struct code_file *const *files = profile->sites.files.items;
    for (size_t i = profile->sites.files.count; i-- > 0;) {
        struct sampled_file *file = &files[i]->sampled;
        uintptr_t id = (uintptr_t)recording_build_id(&profile->recording, file->path);
        if (!id || file->build_id || !file->inode)
            continue;
        const struct sampled_file *last = table_get(&last_files, id);
        bool is_doubtful =
            files[i]->replacement.is_elsewhere || (last && !is_same_inode(file, last));
        if (is_doubtful && file->module && last != was_noted) {
            note(problems, CLEW_ERROR_MISMATCH, file->path,
                 "more than one file has had this path, so some samples may be misnamed",
                 "record with --buildid-mmap");
            table_put(&last_files, id, was_noted, problems->arena);
        } else if (!last) {
            table_put(&last_files, id, file, problems->arena);
        }
    }
}

void summarize(struct clew_profile *profile)
{
    struct vector problems = vector_in(&profile->arena);
    note_damage(&problems, profile);
    note_shared_paths(&problems, profile);
    struct code_file *const *files = profile->sites.files.items;
    for (size_t i = 0; i < profile->sites.files.count; i++) {
        if (files[i]->has_sites)
            note_file(&problems, profile, files[i]);
    }
    profile->summary.problems = problems.items;
    profile->summary.problem_count = problems.count;
    /* The kernel tells of losses as they happen, and newer versions of perf add them up again. */
    profile->summary.lost_samples = max_u64(profile->lost_records, profile->lost_samples);
}

void tell_progress(const struct clew_profile *profile, clew_profile_progress progress)
{
    if (!profile->request.on_progress)
        return;
    progress.bytes_read = recording_bytes_read(&profile->recording);
    progress.size = profile->recording.size;
    progress.samples = profile->summary.samples;
    profile->request.on_progress(profile->request.progress_context, &progress);
}
