/* A report for people: what happened, each distinct stack once, and what would tell more. */
#include "base/error.h"
#include "base/escape.h"
#include "base/table.h"
#include "report/names.h"
#include "report/page.h"
#include "report/report.h"

static void write_signal(struct writer *writer, const clew_signal *signal, int pid)
{
    write_string(writer, " crashed: ");
    write_signal_name(writer, signal->number);
    if (signal_cause(signal)) {
        write_string(writer, " (");
        write_string(writer, signal_cause(signal));
        write_char(writer, ')');
    }
    if (signal->has_address) {
        write_string(writer, ", fault address ");
        write_hex(writer, signal->address, 1);
    }
    if (signal->sender == pid && pid) {
        write_string(writer, ", sent by itself");
    } else if (signal->sender) {
        write_string(writer, ", sent by process ");
        write_signed(writer, signal->sender);
    }
}

static void write_count(struct writer *writer, size_t count, const char *noun)
{
    write_decimal(writer, count);
    write_string(writer, noun);
    if (count != 1)
        write_char(writer, 's');
}

static void write_title(struct page *page, const clew_stacks *stacks)
{
    struct writer *writer = page->writer;
    const clew_signal *signal = stacks->thread_count ? stacks->threads[0].signal : NULL;
    use_ink(page, signal ? INK_ALARM : INK_HEADING);
    write_string(writer, "Process");
    if (stacks->pid) {
        write_char(writer, ' ');
        write_signed(writer, stacks->pid);
    }
    if (stacks->program) {
        write_string(writer, " (");
        write_escaped(writer, stacks->program);
        write_char(writer, ')');
    }
    if (signal) {
        write_signal(writer, signal, stacks->pid);
    } else {
        write_string(writer, ": ");
        write_count(writer, stacks->thread_count, " thread");
        if (stacks->goroutine_count) {
            write_string(writer, ", ");
            write_count(writer, stacks->goroutine_count, " goroutine");
        }
    }
    use_ink(page, INK_PLAIN);
    write_char(writer, '\n');
}

/* Start-up code has a symbol and no lines in nearly every program, which is not worth a note. */
static bool lacks_something(const clew_stack_frame *frame)
{
    const clew_location *location = frame->location;
    return location->missing && frame->module_path[0] != '[' &&
           !(location->missing == CLEW_MISSING_COVERAGE && location->frame_count);
}

/* Begins a note on the frame's module, unless it has one of this kind. */
static bool begin_note(struct page *page, struct table *noted, const clew_stack_frame *frame,
                       uint64_t kind)
{
    uint64_t key = hash_bytes(kind, span_of_string(frame->module_path));
    if (table_get(noted, key) || !table_put(noted, key, page, &page->arena))
        return false;
    if (noted->count == 1)
        write_char(page->writer, '\n');
    write_escaped(page->writer, frame->module_path);
    write_string(page->writer, ": ");
    return true;
}

static void note_module(struct page *page, struct table *noted, const clew_stack_frame *frame)
{
    struct writer *writer = page->writer;
    const clew_location *location = frame->location;
    if (frame->module_is_unchecked && begin_note(page, noted, frame, 0))
        write_string(writer,
                     "unchecked: nothing in the core shows that this is the file that ran\n");
    if (!lacks_something(frame) || !begin_note(page, noted, frame, location->missing))
        return;
    const clew_error *problem = location->module ? clew_module_problem(location->module) : NULL;
    write_string(writer, clew_missing_describe(location->missing));
    if (problem) {
        write_string(writer, "\n  ");
        write_error(writer, problem);
    }
    write_char(writer, '\n');
}

static void note_modules(struct page *page, struct table *noted, const clew_thread *threads,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < threads[i].frame_count; j++) {
            if (threads[i].frames[j].module_path)
                note_module(page, noted, &threads[i].frames[j]);
        }
    }
}

static void write_notes(struct page *page, const clew_stacks *stacks)
{
    struct table noted = {0};
    note_modules(page, &noted, stacks->threads, stacks->thread_count);
    note_modules(page, &noted, stacks->goroutines, stacks->goroutine_count);
    if (stacks->note_count && !noted.count)
        write_char(page->writer, '\n');
    for (size_t i = 0; i < stacks->note_count; i++) {
        write_escaped(page->writer, stacks->notes[i]);
        write_char(page->writer, '\n');
    }
}

void write_text_report(struct writer *writer, const clew_stacks *stacks, bool has_color)
{
    struct page page = {.writer = writer, .has_color = has_color, .owner = stacks->owner};
    write_title(&page, stacks);
    write_groups(&page, stacks->threads, stacks->thread_count);
    write_groups(&page, stacks->goroutines, stacks->goroutine_count);
    write_notes(&page, stacks);
    arena_release(&page.arena);
}
