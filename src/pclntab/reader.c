#include "pclntab/reader.h"

#include "base/sort.h"

struct go_reader go_reader_of(const struct go_table *table, struct arena *arena)
{
    return (struct go_reader){
        .table = table,
        .files.runs = vector_in(arena),
        .lines.runs = vector_in(arena),
        .calls.runs = vector_in(arena),
    };
}

static void start_values(struct go_reader *reader, struct go_kept_values *values, uint32_t offset)
{
    values->unread = go_values_of(reader->table, &reader->function, offset);
    values->runs.count = 0;
}

/* Lowers `*end` to where the value changes. */
static int32_t value_at(struct go_kept_values *values, uint64_t address, uint64_t *end)
{
    if (values->unread.run.range.end <= address) {
        struct go_values unread = values->unread;
        while (unread.run.range.end <= address && go_values_next(&unread))
            VECTOR_PUSH(&values->runs, unread.run);
        values->unread = unread;
    }
    const struct go_run *runs = values->runs.items;
    size_t started = count_at_most(runs, values->runs.count, sizeof *runs, address);
    if (started == 0 || !range_holds(runs[started - 1].range, address))
        return GO_NO_VALUE;
    *end = min_u64(*end, runs[started - 1].range.end);
    return runs[started - 1].value;
}

static bool enter_function(struct go_reader *reader, uint64_t address, uint64_t *end)
{
    const struct go_table *table = reader->table;
    uint32_t started = go_functions_started(table, address);
    if (started == 0 || started > table->function_count) {
        *end = started ? UINT64_MAX : go_function_address(table, 0);
        return false;
    }
    reader->is_damaged = !go_function(table, started - 1, &reader->function);
    reader->tree = go_inline_tree(table, &reader->function);
    start_values(reader, &reader->files, reader->function.file_table);
    start_values(reader, &reader->lines, reader->function.line_table);
    start_values(reader, &reader->calls, reader->tree.call_table);
    return true;
}

struct place {
    int32_t call_index;
    int32_t file;
    int32_t line;
};

static struct place place_at(struct go_reader *reader, uint64_t address, uint64_t *end)
{
    return (struct place){value_at(&reader->calls, address, end),
                          value_at(&reader->files, address, end),
                          value_at(&reader->lines, address, end)};
}

/* A caller comes before its callees in the tree, so that every walk outwards ends. */
static void set_frame(struct go_reader *reader, struct place place, int32_t callee_index,
                      struct go_frame *frame)
{
    const struct go_function *function = &reader->function;
    *frame = (struct go_frame){.name = function->name, .call_index = place.call_index};
    if (place.call_index >= 0) {
        frame->is_inlined =
            place.call_index < callee_index &&
            go_inlined_call(reader->table, function, &reader->tree, place.call_index, &frame->call);
        if (!frame->is_inlined) {
            /* The line is some other function's, and would mislead under this one's name. */
            reader->is_damaged = true;
            return;
        }
        frame->name = frame->call.name;
    }
    frame->file = go_file_name(reader->table, function, place.file);
    frame->line = frame->file && place.line > 0 ? (uint32_t)place.line : 0;
}

bool go_frame_at(struct go_reader *reader, uint64_t address, struct go_frame *frame, uint64_t *end)
{
    if (!range_holds(reader->function.range, address) && !enter_function(reader, address, end))
        return false;
    *end = reader->function.range.end;
    struct place place = place_at(reader, address, end);
    set_frame(reader, place, INT32_MAX, frame);
    /* Padding lies past the last line. C code that Go's linker took in has no lines at all. */
    bool is_padding = place.line == GO_NO_VALUE && reader->lines.runs.count;
    return !is_padding && reader->function.name;
}

void go_frame_step_out(struct go_reader *reader, struct go_frame *frame)
{
    const struct go_call *call = &frame->call;
    uint64_t unused = 0;
    struct place place = call->is_placed_by_address
                             ? place_at(reader, call->address, &unused)
                             : (struct place){call->caller, call->file, call->line};
    set_frame(reader, place, frame->call_index, frame);
}
