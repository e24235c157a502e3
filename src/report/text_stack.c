/* One thread's frames as text. */
#include "base/escape.h"
#include "report/likeness.h"
#include "report/names.h"
#include "report/page.h"
#include "report/report.h"

#define LONGEST_CYCLE 64
#define LEAST_REPEATS 3
#define LEAST_FOLDED_FRAMES 12

static void write_function(struct page *page, const clew_stack_frame *frame,
                           const clew_source_frame *source)
{
    struct writer *writer = page->writer;
    use_ink(page, INK_FUNCTION);
    write_escaped(writer, source->function ? source->function : "??");
    use_ink(page, INK_PLAIN);
    if (source->function && !source->line && !source->inlined && frame->location->module) {
        write_char(writer, '+');
        write_hex(writer, frame->module_address - frame->location->function_address, 1);
    }
}

static void write_place(struct page *page, const clew_source_frame *source)
{
    struct writer *writer = page->writer;
    write_string(writer, " at ");
    use_ink(page, INK_PLACE);
    write_escaped(writer, source->file);
    if (source->line) {
        write_char(writer, ':');
        write_decimal(writer, source->line);
    }
    if (source->line && source->column) {
        write_char(writer, ':');
        write_decimal(writer, source->column);
    }
    use_ink(page, INK_PLAIN);
}

/* As the sanitizers write it: the address is the one to look up, for clew resolve or addr2line. */
static void write_module(struct writer *writer, const clew_stack_frame *frame)
{
    const clew_location *location = frame->location;
    write_string(writer, " (");
    write_escaped(writer, frame->module_path);
    if (location->module || frame->build_id) {
        write_char(writer, '+');
        write_hex(writer, location->address, 1);
    }
    write_char(writer, ')');
    if (frame->build_id) {
        write_string(writer, " (BuildId: ");
        write_string(writer, frame->build_id);
        write_char(writer, ')');
    }
}

static const char *remark_on(const clew_stack_frame *frame)
{
    switch (frame->found_by) {
    case CLEW_FOUND_BY_FRAME_POINTER:
        return " [guessed from the frame pointer]";
    case CLEW_FOUND_BY_LEAF:
        return " [guessed from the top of the stack]";
    case CLEW_FOUND_BY_SCAN:
        return " [guessed by scanning the stack]";
    default:
        return frame->is_signal_trampoline ? " [a signal handler was called]" : "";
    }
}

static void write_line(struct page *page, size_t number, const clew_stack_frame *frame,
                       const clew_source_frame *source)
{
    struct writer *writer = page->writer;
    write_string(writer, "  #");
    write_decimal(writer, number);
    write_string(writer, number < 10 ? "  " : " ");
    use_ink(page, INK_FAINT);
    write_hex(writer, frame->pc, 12);
    use_ink(page, INK_PLAIN);
    write_string(writer, " in ");
    write_function(page, frame, source);
    if (source->file && (source->line || !frame->location->missing))
        write_place(page, source);
    use_ink(page, INK_FAINT);
    if (frame->location->missing && frame->module_path && !source->inlined)
        write_module(writer, frame);
    write_string(writer, source->inlined ? " [inlined]" : remark_on(frame));
    use_ink(page, INK_PLAIN);
    write_char(writer, '\n');
}

/* clew resolve knows these lines by their labels, so those have no colour. */
static void write_values(struct writer *writer, const char *label, const clew_named_value *values,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_string(writer, label);
        write_escaped(writer, values[i].name ? values[i].name : "??");
        write_string(writer, " = ");
        write_escaped(writer, values[i].value ? values[i].value : "??");
        write_char(writer, '\n');
    }
}

static void write_frame(struct page *page, size_t number, const clew_stack_frame *frame,
                        size_t *excerpts_left)
{
    const clew_location *location = frame->location;
    if (location->frame_count == 0)
        write_line(page, number, frame, &(clew_source_frame){0});
    for (size_t i = 0; i < location->frame_count; i++) {
        write_line(page, number, frame, &location->frames[i]);
        if (*excerpts_left && write_excerpt(page, &location->frames[i], frame->module_path))
            --*excerpts_left;
        if (frame->values) {
            const clew_frame_values *values = &frame->values[i];
            write_values(page->writer, "      arg   ", values->args, values->arg_count);
            write_values(page->writer, "      local ", values->locals, values->local_count);
        }
    }
}

void write_text_frame(struct writer *writer, const clew_stack_frame *frame, size_t number,
                      bool has_color)
{
    struct page page = {.writer = writer, .has_color = has_color};
    write_frame(&page, number, frame, &(size_t){0});
}

void write_creator(struct page *page, const clew_stack_frame *creator, uint64_t parent_id)
{
    const clew_location *location = creator->location;
    const clew_source_frame *source =
        location->frame_count ? location->frames : &(clew_source_frame){0};
    write_string(page->writer, "  created by ");
    write_function(page, creator, source);
    if (source->file)
        write_place(page, source);
    if (parent_id) {
        write_string(page->writer, " in goroutine ");
        write_decimal(page->writer, parent_id);
    }
    write_char(page->writer, '\n');
}

struct cycle {
    size_t length;
    size_t repeats; /* after the first time round */
};

/* The shortest run of frames, from the first on, that recurs enough to be worth folding. */
static struct cycle find_cycle(const clew_stack_frame *frames, size_t count)
{
    size_t longest = min_u64(count / (1 + LEAST_REPEATS), LONGEST_CYCLE);
    for (size_t length = 1; length <= longest; length++) {
        if (frames[length].pc != frames->pc)
            continue;
        size_t equal = 0;
        while (length + equal < count && frames_are_alike(&frames[equal], &frames[length + equal]))
            equal++;
        if (equal / length >= LEAST_REPEATS && equal >= LEAST_FOLDED_FRAMES)
            return (struct cycle){length, equal / length};
    }
    return (struct cycle){1, 0};
}

static void write_fold(struct writer *writer, struct cycle cycle)
{
    write_string(writer, "      ... the ");
    if (cycle.length > 1) {
        write_decimal(writer, cycle.length);
        write_string(writer, " frames above repeat ");
    } else {
        write_string(writer, "frame above repeats ");
    }
    write_decimal(writer, cycle.repeats);
    write_string(writer, " more times\n");
}

void write_stack(struct page *page, const clew_thread *thread, size_t excerpt_count)
{
    for (size_t next = 0; next < thread->frame_count && !page->writer->failed;) {
        struct cycle cycle = find_cycle(thread->frames + next, thread->frame_count - next);
        for (size_t i = next; i < next + cycle.length; i++)
            write_frame(page, i, &thread->frames[i], &excerpt_count);
        if (cycle.repeats)
            write_fold(page->writer, cycle);
        next += cycle.length * (1 + cycle.repeats);
    }
    if (end_description(thread->end)) {
        write_string(page->writer, "      ... ");
        write_string(page->writer, end_description(thread->end));
        write_char(page->writer, '\n');
    }
}
