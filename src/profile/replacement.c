#include "profile/replacement.h"

#include "base/file_status.h"
#include "base/path.h"

/* A file's times are those of the last tick. */
#define LONGEST_TICK 10000000

/* By which perf's clock and the calendar may run apart. */
#define DRIFT_DIVISOR 1000

/* What `perf inject --jit` gives to the files that it writes, long after their code ran. */
#define MADE_UP_GENERATION 1

static uint64_t end_of(const struct recording *recording)
{
    return nanoseconds_of(recording->written.tv_sec, (uint32_t)recording->written.tv_nsec);
}

/* 0 if it is not known. */
static uint64_t sampled_span(const struct recording *recording)
{
    uint64_t first = recording->first_time;
    return first && first < recording->last_time ? recording->last_time - first : 0;
}

/*
 * The times of the recording's own file bound it, with no need to know perf's clock. A copy's bound
 * only the copying, so the files that travel with it are not taken for replacements.
 */
static bool is_during(const struct recording *recording, uint64_t time)
{
    return recording->born && time > recording->born && time <= end_of(recording);
}

/* Its file was being written for as long as it was being sampled. */
static bool is_original(const struct recording *recording)
{
    return sampled_span(recording) &&
           is_during(recording, recording->born + sampled_span(recording));
}

/* overlayfs puts the number of a layer in the high bits. */
static bool has_inode_of(const struct file_status *status, const struct sampled_file *file)
{
    return (uint32_t)status->inode == (uint32_t)file->inode;
}

/*
 * A rename changes the inode, but so does the link from perf's cache, which spares the folder. The
 * birth of the recording may have changed that too.
 */
static bool was_moved_in(const struct recording *recording, const struct file_status *status,
                         const char *path, struct arena *scratch)
{
    const char *folder = is_during(recording, status->changed) ? path_folder(path, scratch) : NULL;
    return folder && file_status_at(AT_FDCWD, folder).written > recording->born + LONGEST_TICK;
}

/* `status` is of a file that was at the path as the recording ended, and not as it began. */
static void compare_with_newcomer(struct replacement *replacement, const struct sampled_file *file,
                                  const struct file_status *status, const char *path)
{
    replacement->is_replaced =
        !has_inode_of(status, file) || !file_may_have_generation(path, file->generation);
    replacement->overwritten = status->written;
}

/*
 * Once the path has changed again, the cache may still have a link to what perf found there. If it
 * is a copy instead, that was made after the last sample.
 */
static void compare_with_cache(struct replacement *replacement, const struct recording *recording,
                               const struct sampled_file *file, const char *path)
{
    struct file_status status = file_status_at(AT_FDCWD, path);
    if (is_during(recording, status.written) &&
        status.written - recording->born < sampled_span(recording))
        compare_with_newcomer(replacement, file, &status, path);
}

static const char *build_id_at(const char *path, struct arena *scratch)
{
    struct mapped_file mapped;
    struct object object;
    if (!file_map(&mapped, NULL, path, FILE_MAP, NULL))
        return NULL;
    const char *id = object_open(&object, mapped.bytes, scratch, NULL)
                         ? build_id_text(object.build_id, scratch)
                         : NULL;
    file_unmap(&mapped);
    return id;
}

/* Containers' files share paths with the host's, and the notes do not say which is whose. */
static const char *the_other_build_id(const struct noted_build_id *noted, const char *local)
{
    const char *other = NULL;
    size_t local_count = 0;
    for (; noted; noted = noted->earlier) {
        if (is_recorded_build_id(noted->text, local))
            local_count++;
        else if (other && !is_same_text(other, noted->text))
            return NULL;
        else
            other = noted->text;
    }
    return local_count == 1 ? other : NULL;
}

struct replacement replacement_of(const struct recording *recording,
                                  const struct sampled_files *files,
                                  const struct sampled_file *file, uint64_t device)
{
    struct replacement replacement = {.was_sought = true};
    if (file->build_id || !file->inode || file->generation == MADE_UP_GENERATION)
        return replacement;
    struct arena scratch = {0};
    const char *path = file->path;
    const char *noted = recording_build_id(recording, path);
    struct file_status status = file_status_at(AT_FDCWD, path);
    if (is_during(recording, status.written) || is_during(recording, status.born) ||
        (status.device == device && was_moved_in(recording, &status, path, &scratch))) {
        compare_with_newcomer(&replacement, file, &status, path);
    } else if (!status.inode || status.changed > end_of(recording)) {
        const char *cached = build_id_cache_path(files, noted, "elf", &scratch);
        if (cached)
            compare_with_cache(&replacement, recording, file, cached);
    }
    if (status.inode && !has_inode_of(&status, file) && status.born < recording->born &&
        is_original(recording) && recording_build_ids(recording, path)) {
        const char *local = build_id_at(path, &scratch);
        replacement.is_elsewhere = is_recorded_build_id(noted, local);
        replacement.build_id = the_other_build_id(recording_build_ids(recording, path), local);
    }
    recording->arena->exhausted |= scratch.exhausted;
    arena_release(&scratch);
    return replacement;
}

/* The recording was written after its latest record, which bounds each time from above. */
bool replacement_came_after(const struct replacement *replacement,
                            const struct recording *recording, uint64_t time)
{
    if (replacement->is_replaced || !is_during(recording, replacement->overwritten))
        return replacement->is_replaced;
    uint64_t age = recording->last_time - min_u64(time, recording->last_time);
    return age - age / DRIFT_DIVISOR > end_of(recording) - replacement->overwritten + LONGEST_TICK;
}
