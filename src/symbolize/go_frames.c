/* The frames that Go's pclntab gives for an address. */
#include "module/go_table.h"
#include "symbolize/locate.h"

static void push_frames(struct locator *locator, struct go_frame frame)
{
    for (;; go_frame_step_out(&locator->go, &frame)) {
        clew_source_frame pushed = {
            .function = frame.name,
            .file = frame.file,
            .line = frame.line,
            .inlined = frame.is_inlined,
        };
        if (!VECTOR_PUSH(locator->frames, pushed) || !frame.is_inlined)
            return;
    }
}

struct finding locate_in_go_table(struct locator *locator)
{
    struct clew_module *module = locator->module;
    struct go_reader *reader = &locator->go;
    if (!reader->table) {
        const struct go_table *table = module_go_table(module, locator->work);
        if (!table)
            return (struct finding){0};
        *reader = go_reader_of(table, locator->frames->arena);
    }
    struct go_frame frame;
    bool is_found = go_frame_at(reader, locator->address, &frame, &locator->go_answer_end);
    if (is_found)
        push_frames(locator, frame);
    if (reader->is_damaged)
        problem_note(
            &module->problems,
            (clew_error){.status = CLEW_ERROR_CORRUPT,
                         .what = "a function or its inlined calls in Go's pclntab are damaged",
                         .path = module->program->path});
    return (struct finding){.has_function = is_found,
                            .function_address = is_found ? reader->function.range.start : 0};
}
