#include "symbolize/batch.h"

#include "base/sort.h"
#include "base/workers.h"
#include "symbolize/demangle.h"
#include "symbolize/read_ahead.h"
#include "symbolize/recent.h"
#include "symbolize/source_map.h"

/* Enough parts that the workers end together, but few enough that they seldom meet in one unit. */
#define PARTS_PER_WORKER 16

/* Below these, starting a thread costs more than it saves. */
#define LEAST_ADDRESSES_FOR_THREADS 4
#define LEAST_BYTES_FOR_THREADS (64 * KIB)

/* An address costs about as much as decoding this many bytes of a file. */
#define BYTES_PER_ADDRESS 128

/* Addresses are taken in order, so that neighbours find their unit and function in the cache. */
struct query {
    uint64_t key;
    uint64_t index;
};

struct worker {
    _Alignas(CACHE_LINE_SIZE) struct arena scratch;
    struct arena answers; /* it ends up in the batch's */
    struct vector frames;
    struct table rewritten; /* demangled names and mapped paths, by the original's address */
};

struct run {
    struct batch *batch;
    unsigned flags;
    struct query *queries;
    size_t query_count;
    size_t part_size;
    struct vector read_aheads; /* of read_ahead */
    atomic_bool exhausted;
    struct worker *workers;
};

static const char *rewrite(struct run *run, unsigned worker_index, const clew_module *module,
                           const char *text, bool is_path)
{
    struct worker *worker = &run->workers[worker_index];
    struct arena *arena = &worker->answers;
    const char *rewritten = text ? table_get(&worker->rewritten, (uintptr_t)text) : NULL;
    if (!text || rewritten)
        return rewritten;
    enum demangling how = run->flags & CLEW_USE_THREADS ? DEMANGLE_ALL : DEMANGLE_WITHOUT_MALLOC;
    rewritten =
        is_path ? map_source_path(text, &module->options, arena) : demangle(text, arena, how);
    if (rewritten)
        table_put(&worker->rewritten, (uintptr_t)text, (void *)rewritten, &worker->scratch);
    return rewritten;
}

static void keep_frames(struct run *run, unsigned worker_index, clew_location *location)
{
    const struct vector *found = &run->workers[worker_index].frames;
    clew_source_frame *frames =
        VECTOR_FREEZE(found, clew_source_frame, &run->workers[worker_index].answers);
    location->frames = frames;
    location->frame_count = frames ? (uint32_t)found->count : 0;
    for (size_t i = 0; i < location->frame_count; i++) {
        if (run->flags & CLEW_DEMANGLE)
            frames[i].function =
                rewrite(run, worker_index, location->module, frames[i].function, false);
        if (location->module->options.source_map_count)
            frames[i].file = rewrite(run, worker_index, location->module, frames[i].file, true);
    }
}

/* Answers the queries from `next` on that are for the same module, and returns the one after. */
static const struct query *answer_in_module(struct run *run, unsigned worker_index,
                                            const struct query *next, const struct query *end)
{
    clew_location *items = run->batch->items;
    struct locator locator = {.module = items[next->index].module,
                              .flags = run->flags,
                              .frames = &run->workers[worker_index].frames};
    locator.work = module_borrow_workspace(locator.module);
    if (!locator.work) {
        run->exhausted = true;
        return end;
    }
    struct recent_answers *recent = recent_borrow(locator.module, run->query_count);
    const clew_location *previous = NULL;
    for (; next < end && items[next->index].module == locator.module; next++) {
        clew_location *location = &items[next->index];
        if (end - next > 4)
            __builtin_prefetch(&items[next[4].index], 1);
        if (previous && previous->address == location->address) {
            *location = *previous;
            continue;
        }
        locate_or_recall(recent, &locator, location);
        keep_frames(run, worker_index, location);
        previous = location;
    }
    recent_return(recent);
    module_return_workspace(locator.module, locator.work);
    if (locator.module->exhausted)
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
    const struct query *end = run->queries + min_u64(first + run->part_size, run->query_count);
    for (const struct query *next = run->queries + first; next < end;)
        next = answer_in_module(run, worker_index, next, end);
}

/* By module, then by address. Locations without a module need no query. */
static bool order_queries(struct run *run, struct arena *scratch)
{
    const struct batch *batch = run->batch;
    struct query *queries = arena_alloc(scratch, batch->public.count * sizeof *queries);
    if (!queries)
        return false;
    size_t count = 0;
    bool has_one_module = true;
    for (size_t i = 0; i < batch->public.count; i++) {
        if (batch->items[i].module) {
            queries[count++] = (struct query){batch->items[i].address, i};
            has_one_module &= batch->items[i].module == batch->items[queries[0].index].module;
        }
    }
    run->queries = queries;
    run->query_count = count;
    struct arena sorting = {0};
    bool is_sorted = sort_by_key(queries, count, sizeof *queries, &sorting);
    for (size_t i = 0; !has_one_module && i < count; i++)
        queries[i].key = (uintptr_t)batch->items[queries[i].index].module;
    is_sorted &= has_one_module || sort_by_key(queries, count, sizeof *queries, &sorting);
    arena_release(&sorting);
    return is_sorted;
}

/* Pins each module, and with threads to spare plans to inflate what it will need. */
static bool prepare_modules(struct run *run, bool has_threads)
{
    struct batch *batch = run->batch;
    for (size_t first = 0, end; first < run->query_count; first = end) {
        clew_module *module = batch->items[run->queries[first].index].module;
        if (!VECTOR_PUSH(&batch->pinned, module))
            return false;
        module_retain(module);
        struct read_ahead_plan plan = read_ahead_begin(has_threads ? module : NULL);
        plan.skips_lines = run->flags & CLEW_NAMES_ONLY;
        for (end = first;
             end < run->query_count && batch->items[run->queries[end].index].module == module;
             end++)
            read_ahead_include(&plan, batch->items[run->queries[end].index].address);
        read_ahead_end(&plan, &run->read_aheads);
    }
    return true;
}

static bool is_worth_threads(const struct run *run)
{
    clew_module *const *modules = run->batch->pinned.items;
    uint64_t bytes = run->query_count * BYTES_PER_ADDRESS;
    for (size_t i = 0; i < run->batch->pinned.count; i++)
        bytes += modules[i]->program->object.bytes.size;
    return run->read_aheads.count ||
           (run->query_count >= LEAST_ADDRESSES_FOR_THREADS && bytes >= LEAST_BYTES_FOR_THREADS);
}

static void run_tasks(struct run *run, unsigned worker_count)
{
    struct worker *workers = run->workers;
    /* A lone address should not cost a third arena, so the first worker borrows the batch's. */
    workers[0].answers = run->batch->arena;
    for (unsigned i = 0; i < worker_count; i++) {
        if (i > 0)
            workers[i] = (struct worker){0};
        workers[i].frames = vector_in(&workers[i].scratch);
    }
    size_t part_count = worker_count > 1 ? (size_t)worker_count * PARTS_PER_WORKER : 1;
    run->part_size = run->query_count / part_count + 1;
    part_count = (run->query_count + run->part_size - 1) / run->part_size;
    workers_run(worker_count, run->read_aheads.count + part_count, run_task, run);

    run->batch->arena = workers[0].answers;
    for (unsigned i = 1; i < worker_count; i++) {
        run->batch->arena.exhausted |= workers[i].scratch.exhausted;
        arena_absorb(&run->batch->arena, &workers[i].answers);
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
    bool answered = order_queries(&run, scratch) && prepare_modules(&run, cores > 1);
    if (answered)
        run_tasks(&run, is_worth_threads(&run) ? cores : 1);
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
