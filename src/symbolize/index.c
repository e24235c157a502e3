/* Making an index: workers sweep parts of the code into drafts, which are joined and written. */
#include <clew/index.h>
#include <sys/stat.h>

#include "base/output_file.h"
#include "base/workers.h"
#include "gsym/encode.h"
#include "module/debug_info.h"
#include "module/gsym_index.h"
#include "symbolize/read_ahead.h"
#include "symbolize/sweep.h"

/* Enough parts that the workers end together. Each lists its strings again, so no more. */
#define PARTS_PER_WORKER 32
#define LEAST_PART_SIZE (16 * KIB)

/* A part has the functions that start in its range. The last may run on to the section's end. */
struct part {
    struct range range;
    struct range section;
};

struct indexer {
    struct {
        _Alignas(64) struct workspace work;
    } workers[MOST_WORKERS];
    struct clew_module *module;
    struct arena arena;
    struct symbol_edges symbols;
    struct vector read_aheads; /* of read_ahead */
    struct vector parts;
    struct gsym_output output; /* with a draft for each part */
    unsigned worker_count;
    atomic_bool exhausted;
};

/* The outermost frame, by which one function is told from the next. */
struct owner {
    bool exists;
    const char *name;
    uint64_t address;
};

static struct owner owner_at(const struct sweep *sweep)
{
    const struct vector *frames = sweep->locator->frames;
    if (frames->count == 0)
        return (struct owner){0};
    const clew_source_frame *outermost =
        (const clew_source_frame *)frames->items + frames->count - 1;
    return (struct owner){true, outermost->function, sweep->location.function_address};
}

static bool is_same_owner(struct owner a, struct owner b)
{
    return a.exists == b.exists && a.name == b.name && a.address == b.address;
}

/*
 * Sweeps on to where another function or a gap begins, or to `limit`, and returns that address.
 * `drafter` is NULL to pass over what is there.
 */
static uint64_t sweep_owner(struct sweep *sweep, uint64_t limit, struct drafter *drafter)
{
    const struct vector *frames = sweep->locator->frames;
    struct owner owner = owner_at(sweep);
    for (;;) {
        const clew_source_frame *innermost = frames->items;
        if (drafter && sweep->only_line_changed)
            drafter_set_line(drafter, sweep->location.address, innermost->file, innermost->line);
        else if (drafter)
            drafter_set_frames(drafter, sweep->location.address, innermost, frames->count);
        uint64_t stop = sweep_next_stop(sweep);
        if (stop >= limit)
            return limit;
        sweep_move(sweep, stop);
        if (!sweep->only_line_changed && !is_same_owner(owner, owner_at(sweep)))
            return stop;
    }
}

static void draft_part(struct locator *locator, struct symbol_edges symbols, struct part part,
                       struct drafter *drafter)
{
    bool is_first = part.range.start == part.section.start;
    uint64_t address = part.range.start - !is_first;
    struct sweep sweep = sweep_from(locator, symbols, address);
    if (!is_first)
        address = sweep_owner(&sweep, part.range.end, NULL);
    while (address < part.range.end) {
        struct owner owner = owner_at(&sweep);
        if (!owner.exists) {
            address = sweep_owner(&sweep, part.range.end, NULL);
            continue;
        }
        drafter_begin_function(drafter, address, owner.name);
        uint64_t end = sweep_owner(&sweep, part.section.end, drafter);
        drafter_end_function(drafter, address + min_u64(end - address, UINT32_MAX));
        address = end;
    }
}

static void run_drafting_task(void *context, size_t task, unsigned worker)
{
    struct indexer *indexer = context;
    if (task < indexer->read_aheads.count) {
        read_ahead_run((const struct read_ahead *)indexer->read_aheads.items + task);
        return;
    }
    size_t index = task - indexer->read_aheads.count;
    struct workspace *work = &indexer->workers[worker].work;
    struct arena_mark mark = arena_mark(&work->scratch);
    struct vector frames = vector_in(&work->scratch);
    struct locator locator = {.module = indexer->module,
                              .work = module_borrow_workspace(indexer->module),
                              .frames = &frames,
                              .ignores_indexes = true};
    if (!locator.work) {
        indexer->exhausted = true;
        return;
    }
    struct drafter drafter = drafter_begin(work);
    draft_part(&locator, indexer->symbols, ((const struct part *)indexer->parts.items)[index],
               &drafter);
    indexer->output.drafts[index] = drafter_finish(&drafter);
    module_return_workspace(indexer->module, locator.work);
    arena_rewind(&work->scratch, mark);
}

static void run_encoding_task(void *context, size_t task, unsigned worker)
{
    struct indexer *indexer = context;
    gsym_encode(&indexer->output.drafts[task], &indexer->workers[worker].work.keep);
}

static void plan_parts(struct indexer *indexer)
{
    const struct range_map *code = &indexer->module->code;
    uint64_t part_size = LEAST_PART_SIZE;
    for (size_t i = 0; i < code->count; i++)
        part_size = max_u64(part_size, (code->entries[i].end - code->entries[i].start) /
                                           (indexer->worker_count * PARTS_PER_WORKER));
    uint64_t done = 0; /* sections overlap in a damaged file, and in one with overlays */
    for (size_t i = 0; i < code->count; i++) {
        struct range section = {max_u64(code->entries[i].start, done), code->entries[i].end};
        for (uint64_t start = section.start; start < section.end; start = done) {
            done = start + min_u64(part_size, section.end - start);
            struct part part = {{start, done}, section};
            VECTOR_PUSH(&indexer->parts, part);
        }
    }
}

static bool prepare(struct indexer *indexer)
{
    struct clew_module *module = indexer->module;
    struct arena *arena = &indexer->arena;
    struct workspace *work = module_borrow_workspace(module);
    if (!work)
        return false;
    module_find_debug_info(module, work);
    bool has_edges = symbol_edges_collect(&indexer->symbols, module, work, arena);
    module_return_workspace(module, work);

    indexer->read_aheads = indexer->parts = vector_in(arena);
    struct read_ahead_plan plan = read_ahead_begin(indexer->worker_count > 1 ? module : NULL);
    plan.last_unit_offset = UINT64_MAX;
    read_ahead_end(&plan, &indexer->read_aheads);
    plan_parts(indexer);
    indexer->output = (struct gsym_output){
        .drafts = ARENA_ARRAY(arena, struct draft, indexer->parts.count),
        .draft_count = indexer->parts.count,
        .uuid = program_index_uuid(&module->program->object, arena),
    };
    return has_edges && !arena->exhausted;
}

/* False if memory ran out for any of them. */
static bool run_tasks(struct indexer *indexer, size_t count, worker_task *task)
{
    workers_run(indexer->worker_count, count, task, indexer);
    bool is_whole = !indexer->exhausted && !indexer->module->exhausted;
    for (unsigned i = 0; i < indexer->worker_count; i++) {
        const struct workspace *work = &indexer->workers[i].work;
        is_whole &= !work->keep.exhausted && !work->scratch.exhausted;
    }
    return is_whole;
}

static clew_index_summary summarize(const struct gsym_output *output)
{
    clew_index_summary summary = {.size = gsym_size(output),
                                  .function_count = output->function_count};
    for (size_t i = 0; i < output->draft_count; i++) {
        const struct draft *draft = &output->drafts[i];
        for (size_t j = 0; j < draft->function_count; j++) {
            const struct draft_function *function = &draft->functions[j];
            /* A symbol may name a file, but never a line. */
            summary.functions_with_lines +=
                function->row_count > 1 || (function->row_count && function->rows[0].line);
        }
    }
    return summary;
}

static bool is_file_of(struct clew_module *module, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    lock_acquire(&module->lock);
    const struct module_file *file = module->files;
    while (file && (file->mapping.inode != status.st_ino || file->mapping.device != status.st_dev ||
                    file->object.format == &gsym_format))
        file = file->next;
    lock_release(&module->lock);
    return file != NULL;
}

/* Once a program is stripped, the index that was made before may be all that has its lines. */
static bool is_larger_index_of_build(const char *path, struct span uuid, uint64_t size)
{
    struct mapped_file file;
    struct gsym gsym;
    if (!file_map(&file, NULL, path, FILE_MAP, NULL))
        return false;
    bool is_larger = file.bytes.size > size && gsym_recognizes(file.bytes) &&
                     gsym_open(&gsym, file.bytes, NULL) && uuid.size && span_equal(gsym.uuid, uuid);
    file_unmap(&file);
    return is_larger;
}

static void produce_index(void *output, struct writer *writer)
{
    gsym_write(output, writer);
}

static bool make_index(struct indexer *indexer, const char *path, clew_index_summary *summary,
                       clew_error *error)
{
    struct gsym_output *output = &indexer->output;
    if (!prepare(indexer) ||
        !run_tasks(indexer, indexer->read_aheads.count + output->draft_count, run_drafting_task) ||
        !gsym_join(output, &indexer->arena) ||
        !run_tasks(indexer, output->draft_count, run_encoding_task))
        return fail_no_memory(error);
    *summary = summarize(output);
    if (summary->size > UINT32_MAX)
        return fail(error, CLEW_ERROR_UNSUPPORTED, "the index would pass GSYM's limit of 4 GB");
    if (is_file_of(indexer->module, path))
        return fail(error, CLEW_ERROR_ARGUMENT,
                    "the index would replace a file that it is made from");
    if (summary->functions_with_lines == 0 &&
        is_larger_index_of_build(path, output->uuid, summary->size))
        return fail_with(
            error,
            (clew_error){
                .status = CLEW_ERROR_ARGUMENT,
                .what = "a fuller index of this build would be replaced by one with no lines",
                .remedy = "index the program before it is stripped, or remove that index first"});
    return file_replace(path, produce_index, output, &indexer->arena, error);
}

bool clew_write_index(clew_module *module, const char *path, unsigned flags,
                      clew_index_summary *summary, clew_error *error)
{
    if (module_is_index(module))
        return fail_with(error, (clew_error){.status = CLEW_ERROR_ARGUMENT,
                                             .what = "it is an index already",
                                             .path = module->path});
    struct indexer indexer = {.module = module,
                              .worker_count = flags & CLEW_USE_THREADS ? workers_available() : 1};
    clew_index_summary made;
    clew_error cause;
    bool is_made = make_index(&indexer, path, &made, &cause);
    for (unsigned i = 0; i < indexer.worker_count; i++) {
        arena_release(&indexer.workers[i].work.scratch);
        arena_release(&indexer.workers[i].work.keep);
    }
    arena_release(&indexer.arena);
    if (!is_made) {
        cause.path = path;
        return fail_with(error, cause);
    }
    if (summary)
        *summary = made;
    return true;
}
