#include "gsym/draft.h"

/* An inlined call that the address in hand is inside, as the frames spelled it. */
struct open_call {
    const char *name;
    const char *path;
    uint32_t line;
    uint32_t index;
};

static uint32_t number_of(struct draft_numbering *numbering, const char *string)
{
    uintptr_t found = (uintptr_t)table_get(&numbering->by_address, (uintptr_t)string);
    if (!found) {
        struct span text = span_of_string(string ? string : "");
        found = 1 + (uintptr_t)string_set_add(&numbering->set, string_hashed(text));
        table_put(&numbering->by_address, (uintptr_t)string, (void *)found,
                  numbering->set.strings.arena);
    }
    return (uint32_t)found - 1;
}

struct drafter drafter_begin(struct workspace *work)
{
    struct arena *scratch = &work->scratch;
    struct drafter drafter = {
        .work = work,
        .names.set = string_set_in(scratch),
        .paths.set = string_set_in(scratch),
        .functions = vector_in(scratch),
        .rows = vector_in(scratch),
        .calls = vector_in(scratch),
        .ranges = vector_in(scratch),
        .open_calls = vector_in(scratch),
    };
    number_of(&drafter.names, NULL);
    number_of(&drafter.paths, NULL);
    return drafter;
}

static struct draft_strings keep_strings(const struct string_set *set, struct arena *keep)
{
    return (struct draft_strings){VECTOR_FREEZE(&set->strings, struct numbered_string, keep),
                                  set->strings.count,
                                  ARENA_ARRAY(keep, uint32_t, set->strings.count)};
}

struct draft drafter_finish(struct drafter *drafter)
{
    struct arena *keep = &drafter->work->keep;
    return (struct draft){
        .functions = VECTOR_FREEZE(&drafter->functions, struct draft_function, keep),
        .function_count = drafter->functions.count,
        .names = keep_strings(&drafter->names.set, keep),
        .paths = keep_strings(&drafter->paths.set, keep),
    };
}

static bool is_exhausted(const struct drafter *drafter)
{
    return drafter->work->scratch.exhausted;
}

static uint64_t hash_site(struct draft_site site)
{
    return hash_word(hash_word(0, (uint64_t)site.caller << 32 | site.name),
                     (uint64_t)site.path << 32 | site.line);
}

/* Optimized code leaves a call and comes back to it many times. */
static uint32_t call_at_site(struct drafter *drafter, struct draft_site site)
{
    uint64_t hash = hash_site(site);
    struct draft_call *calls = drafter->calls.items;
    /* The table is never cleared, so it may remember a call of an earlier function. */
    uint32_t index = (uint32_t)(uintptr_t)table_get(&drafter->calls_by_site, hash);
    if (index && index < drafter->calls.count &&
        memcmp(&calls[index].site, &site, sizeof site) == 0)
        return index;

    index = (uint32_t)drafter->calls.count;
    struct draft_call call = {.site = site};
    if (!VECTOR_PUSH(&drafter->calls, call))
        return 0;
    table_put(&drafter->calls_by_site, hash, (void *)(uintptr_t)index, &drafter->work->scratch);
    calls = drafter->calls.items;
    struct draft_call *caller = &calls[site.caller];
    *(caller->last_child ? &calls[caller->last_child].next_sibling : &caller->first_child) = index;
    caller->last_child = index;
    return index;
}

static void open_range(struct drafter *drafter, uint32_t call_index, uint32_t offset)
{
    struct draft_call *call = (struct draft_call *)drafter->calls.items + call_index;
    struct draft_range *ranges = drafter->ranges.items;
    if (call->range_count && ranges[call->last_range].end == offset)
        return;
    uint32_t index = (uint32_t)drafter->ranges.count;
    struct draft_range range = {.start = offset};
    if (!VECTOR_PUSH(&drafter->ranges, range))
        return;
    ranges = drafter->ranges.items;
    *(call->range_count++ ? &ranges[call->last_range].next : &call->first_range) = index;
    call->last_range = index;
}

static void close_calls(struct drafter *drafter, size_t kept_count, uint32_t offset)
{
    const struct open_call *open = drafter->open_calls.items;
    const struct draft_call *calls = drafter->calls.items;
    struct draft_range *ranges = drafter->ranges.items;
    while (drafter->open_calls.count > kept_count)
        ranges[calls[open[--drafter->open_calls.count].index].last_range].end = offset;
}

void drafter_begin_function(struct drafter *drafter, uint64_t address, const char *name)
{
    drafter->start = address;
    drafter->rows.count = drafter->calls.count = drafter->ranges.count = 0;
    drafter->open_calls.count = 0;
    struct draft_call body = {.site.name = number_of(&drafter->names, name)};
    struct open_call open = {0};
    if (VECTOR_PUSH(&drafter->calls, body) && VECTOR_PUSH(&drafter->open_calls, open))
        open_range(drafter, 0, 0);
}

void drafter_end_function(struct drafter *drafter, uint64_t address)
{
    if (is_exhausted(drafter))
        return;
    close_calls(drafter, 0, (uint32_t)(address - drafter->start));
    struct arena *keep = &drafter->work->keep;
    bool has_lines = drafter->rows.count > 1 || drafter->row_path;
    struct draft_function function = {
        .range = {drafter->start, address},
        .rows = VECTOR_FREEZE(&drafter->rows, struct draft_row, keep),
        .calls = VECTOR_FREEZE(&drafter->calls, struct draft_call, keep),
        .ranges = VECTOR_FREEZE(&drafter->ranges, struct draft_range, keep),
        .row_count = has_lines ? drafter->rows.count : 0,
        .call_count = drafter->calls.count,
        .range_count = drafter->ranges.count,
    };
    VECTOR_PUSH(&drafter->functions, function);
}

void drafter_set_line(struct drafter *drafter, uint64_t address, const char *path, uint32_t line)
{
    const struct draft_row *rows = drafter->rows.items;
    bool is_first = drafter->rows.count == 0;
    struct draft_row last = is_first ? (struct draft_row){0} : rows[drafter->rows.count - 1];
    struct draft_row row = {(uint32_t)(address - drafter->start), last.path, line};
    if (is_first || path != drafter->row_path)
        row.path = number_of(&drafter->paths, path);
    drafter->row_path = path;
    if (is_first || row.path != last.path || row.line != last.line)
        VECTOR_PUSH(&drafter->rows, row);
}

/* A call is named by one frame, and placed by the next one out. */
static bool is_call_of(const struct open_call *call, const clew_source_frame *frame)
{
    return call->name == frame->function && call->path == frame[1].file &&
           call->line == frame[1].line;
}

void drafter_set_frames(struct drafter *drafter, uint64_t address, const clew_source_frame *frames,
                        size_t count)
{
    drafter_set_line(drafter, address, frames->file, frames->line);
    if (is_exhausted(drafter))
        return;
    uint32_t offset = (uint32_t)(address - drafter->start);
    const struct open_call *open = drafter->open_calls.items;
    size_t depth = 1;
    while (depth < min_u64(count, drafter->open_calls.count) &&
           is_call_of(&open[depth], &frames[count - 1 - depth]))
        depth++;
    close_calls(drafter, depth, offset);

    for (struct open_call call = open[depth - 1]; depth < count; depth++) {
        const clew_source_frame *frame = &frames[count - 1 - depth];
        struct draft_site site = {call.index, number_of(&drafter->names, frame->function),
                                  number_of(&drafter->paths, frame[1].file), frame[1].line};
        call = (struct open_call){frame->function, frame[1].file, site.line,
                                  call_at_site(drafter, site)};
        open_range(drafter, call.index, offset);
        VECTOR_PUSH(&drafter->open_calls, call);
    }
}
