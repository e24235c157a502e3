/* The frames that a GSYM index gives for an address. */
#include "module/gsym_index.h"
#include "symbolize/locate.h"

static void push_frames(struct locator *locator, const struct module_gsym *index)
{
    const struct gsym_reader *reader = &locator->gsym;
    const struct gsym_call *calls = reader->calls.items;
    uint32_t file = reader->lines.row.file;
    uint32_t line = reader->lines.row.line;
    for (uint32_t i = gsym_reader_call_at(reader, locator->address);; i = calls[i].caller) {
        clew_source_frame frame = {
            .function = i ? gsym_string(&index->gsym, calls[i].name) : reader->function.name,
            .file = module_gsym_file_path(index, file, locator->work),
            .line = line,
            .inlined = i != 0,
        };
        if (!VECTOR_PUSH(locator->frames, frame) || i == 0)
            return;
        file = calls[i].file;
        line = calls[i].line;
    }
}

struct finding locate_in_gsym(struct locator *locator)
{
    const struct module_gsym *index = module_gsym(locator->module, locator->work);
    struct gsym_reader *reader = &locator->gsym;
    if (!index)
        return (struct finding){0};
    if (!reader->gsym)
        *reader =
            (struct gsym_reader){.gsym = &index->gsym, .calls = vector_in(locator->frames->arena)};
    if (!gsym_reader_seek(reader, locator->address))
        return (struct finding){0};
    if (reader->function.is_damaged) {
        problem_note(&locator->module->problems,
                     (clew_error){.status = CLEW_ERROR_CORRUPT,
                                  .what = "a function's record is damaged or cut short",
                                  .path = index->path,
                                  .section = "GSYM",
                                  .offset = reader->function.record_offset});
        return (struct finding){0};
    }
    push_frames(locator, index);
    /* Lines in no function, such as those of padding, have a record with no name. */
    if (!reader->function.name)
        return (struct finding){0};
    return (struct finding){.has_function = true, .function_address = reader->function.range.start};
}
