#include "symbolize/batch.h"

#include "base/workers.h"
#include "symbolize/agenda.h"
#include "symbolize/demangle.h"
#include "symbolize/locate.h"
#include "symbolize/read_ahead.h"
#include "symbolize/remembered.h"
#include "symbolize/source_map.h"

/* Enough parts that the workers end together, but few enough that they seldom meet in one unit. */
#define PARTS_PER_WORKER 16

/* Below these, starting a thread costs more than it saves. */
#define LEAST_ADDRESSES_FOR_THREADS 4
#define LEAST_BYTES_FOR_THREADS (64 * KIB)

/* An address costs about as much as decoding this many bytes of a file. */
#define BYTES_PER_ADDRESS 128

struct worker {
    _Alignas(CACHE_LINE_SIZE) struct arena scratch;
    struct arena *answers;    /* the batch's for the first worker, so that one address costs less */
    struct arena own_answers; /* for the others; it ends up in the batch's */
    struct vector frames;
    struct table rewritten; /* demangled names and mapped paths, by the original's address */
};

struct run {
    struct batch *batch;
    unsigned flags;
    struct agenda agenda;
    size_t part_size;
    uint64_t file_bytes;       /* of the modules that are asked */
    struct vector read_aheads; /* of read_ahead */
    atomic_bool exhausted;
    struct worker *workers;
};

/* Where the frames of a worker's answers go, and their rewritten strings. */
struct keeping {
    struct worker *worker;
    const struct locator *locator;
    struct arena *arena;
    size_t size; /* that the latest answer took */
};

static const char *rewrite(struct keeping *keeping, const char *text, bool is_path)
{
    struct worker *worker = keeping->worker;
    const struct locator *locator = keeping->locator;
    /* A string that goes with the batch will not do for an answer that outlives it. */
    uint64_t key = (uintptr_t)text << 1 | (keeping->arena == worker->answers);
    const char *rewritten = text ? table_get(&worker->rewritten, key) : NULL;
    if (!text || rewritten)
        return rewritten;
    rewritten = is_path ? map_source_path(text, &locator->module->options, keeping->arena)
                        : demangle(text, keeping->arena, demangling_for(locator->flags));
    if (rewritten)
        table_put(&worker->rewritten, key, (void *)rewritten, &worker->scratch);
    keeping->size += rewritten && rewritten != text ? strlen(rewritten) : 0;
    return rewritten;
}

static void keep_frames(struct keeping *keeping, clew_location *location)
{
    const struct vector *found = keeping->locator->frames;
    clew_source_frame *frames = VECTOR_FREEZE(found, clew_source_frame, keeping->arena);
    location->frames = frames;
    location->frame_count = frames ? (uint32_t)found->count : 0;
    keeping->size = location->frame_count * sizeof *frames;
    for (size_t i = 0; i < location->frame_count; i++) {
        if (keeping->locator->flags & CLEW_DEMANGLE)
            frames[i].function = rewrite(keeping, frames[i].function, false);
        if (location->module->options.source_map_count)
            frames[i].file = rewrite(keeping, frames[i].file, true);
    }
}

/* Does the look-ups from `next` on that are for the same module, and returns the one after. */
static const struct lookup *answer_in_module(struct run *run, struct worker *worker,
                                             const struct lookup *next, const struct lookup *end)
{
    clew_location *items = run->batch->items;
    clew_module *module = items[next->index].module;
    struct workspace *work = module_borrow_workspace(module);
    if (!work) {
        run->exhausted = true;
        return end;
    }
    struct locator locator = {
        .module = module, .work = work, .flags = run->flags, .frames = &worker->frames};
    bool remembers = is_like_a_stack(run->batch->public.count) && begin_remembering(module, work);
    struct keeping keeping = {worker, &locator, remembers ? &work->keep : worker->answers, 0};
    const clew_location *previous = NULL;
    for (; next < end && items[next->index].module == module; next++) {
        clew_location *location = &items[next->index];
        if (end - next > 4)
            __builtin_prefetch(&items[next[4].index], 1);
        if (previous && previous->address == location->address) {
            *location = *previous;
            continue;
        }
        locate(&locator, location);
        keep_frames(&keeping, location);
        if (remembers && !worker->scratch.exhausted)
            remember(location, run->flags, keeping.size, work);
        previous = location;
    }
    module_return_workspace(module, work);
    if (module->exhausted)
        run->exhausted = true;
    return next;
}

static void run_task(void *context, size_t task, unsigned worker_index)
{
    struct run *run = context;
    if (task < run->read_aheads.count) {
        read_ahead_run((const struct read_ahead *)run->read_aheads.items + task);
        return;
    }
    size_t first = (task - run->read_aheads.count) * run->part_size;
    const struct lookup *end =
        run->agenda.lookups + min_u64(first + run->part_size, run->agenda.count);
    for (const struct lookup *next = run->agenda.lookups + first; next < end;)
        next = answer_in_module(run, &run->workers[worker_index], next, end);
}

bool batch_pin(struct batch *batch, clew_module *module)
{
    if (!VECTOR_PUSH(&batch->pinned, module))
        return false;
    module_retain(module);
    return true;
}

/* Pins each module, and with threads to spare plans to inflate what it will need. */
static bool prepare_modules(struct run *run, bool has_threads)
{
    struct batch *batch = run->batch;
    for (size_t first = 0, end; first < run->agenda.count; first = end) {
        clew_module *module = batch->items[run->agenda.lookups[first].index].module;
        if (!batch_pin(batch, module))
            return false;
        run->file_bytes += module->program->object.bytes.size;
        struct read_ahead_plan plan = read_ahead_begin(has_threads ? module : NULL);
        plan.skips_lines = run->flags & CLEW_NAMES_ONLY;
        for (end = first; end < run->agenda.count &&
                          batch->items[run->agenda.lookups[end].index].module == module;
             end++)
            read_ahead_include(&plan, batch->items[run->agenda.lookups[end].index].address);
        read_ahead_end(&plan, &run->read_aheads);
    }
    return true;
}

static bool is_worth_threads(const struct run *run)
{
    uint64_t bytes = run->agenda.count * BYTES_PER_ADDRESS + run->file_bytes;
    return run->read_aheads.count ||
           (run->agenda.count >= LEAST_ADDRESSES_FOR_THREADS && bytes >= LEAST_BYTES_FOR_THREADS);
}

static void run_tasks(struct run *run, unsigned worker_count)
{
    struct worker *workers = run->workers;
    for (unsigned i = 0; i < worker_count; i++) {
        if (i > 0)
            workers[i] = (struct worker){0};
        workers[i].answers = i > 0 ? &workers[i].own_answers : &run->batch->arena;
        workers[i].frames = vector_in(&workers[i].scratch);
    }
    size_t part_count = worker_count > 1 ? (size_t)worker_count * PARTS_PER_WORKER : 1;
    run->part_size = run->agenda.count / part_count + 1;
    part_count = (run->agenda.count + run->part_size - 1) / run->part_size;
    workers_run(worker_count, run->read_aheads.count + part_count, run_task, run);

    for (unsigned i = 1; i < worker_count; i++) {
        run->batch->arena.exhausted |= workers[i].scratch.exhausted;
        arena_absorb(&run->batch->arena, &workers[i].own_answers);
        arena_release(&workers[i].scratch);
    }
}

static bool answer_all(struct batch *batch, unsigned flags)
{
    struct worker workers[MOST_WORKERS];
    workers[0] = (struct worker){0};
    struct arena *scratch = &workers[0].scratch;
    struct run run = {
        .batch = batch, .flags = flags, .read_aheads = vector_in(scratch), .workers = workers};
    unsigned cores = flags & CLEW_USE_THREADS ? workers_available() : 1;
    bool answered =
        agenda_make(&run.agenda, batch, flags, scratch) && prepare_modules(&run, cores > 1);
    if (answered && run.agenda.count)
        run_tasks(&run, is_worth_threads(&run) ? cores : 1);
    agenda_copy_repeats(&run.agenda, batch);
    answered &= !run.exhausted && !scratch->exhausted && !batch->arena.exhausted;
    arena_release(scratch);
    return answered;
}

struct batch *batch_new(size_t count)
{
    struct batch *batch = ARENA_NEW_OWNER(struct batch, arena);
    if (!batch)
        return NULL;
    batch->pinned = vector_in(&batch->arena);
    batch->items = ARENA_ARRAY(&batch->arena, clew_location, count);
    batch->public = (clew_locations){batch->items, count};
    if (batch->items)
        return batch;
    arena_release(&batch->arena);
    return NULL;
}

clew_locations *batch_run(struct batch *batch, unsigned flags, clew_error *error)
{
    if (batch && answer_all(batch, flags))
        return &batch->public;
    clew_locations_free(batch ? &batch->public : NULL);
    fail_no_memory(error);
    return NULL;
}

clew_locations *clew_symbolize(clew_module *module, const uint64_t *addresses, size_t count,
                               unsigned flags, clew_error *error)
{
    struct batch *batch = batch_new(count);
    for (size_t i = 0; batch && i < count; i++) {
        batch->items[i].module = module;
        batch->items[i].address = addresses[i];
    }
    return batch_run(batch, flags, error);
}

void clew_locations_free(clew_locations *locations)
{
    if (!locations)
        return;
    struct batch *batch = CONTAINER_OF(locations, struct batch, public);
    clew_module **pinned = batch->pinned.items;
    for (size_t i = 0; i < batch->pinned.count; i++)
        clew_module_close(pinned[i]);
    arena_release(&batch->arena);
}
