/* docs/reports.md describes the keys. */
#include "report/json.h"
#include "report/names.h"
#include "report/report.h"

#define FRAME_INDENT 4

static void write_function(struct json *json, const clew_stack_frame *frame,
                           const clew_source_frame *source)
{
    const clew_location *location = frame->location;
    json_open(json, NULL, '{');
    json_address(json, "pc", frame->pc);
    json_string(json, "module", frame->module_path);
    json_string(json, "build_id", frame->build_id);
    if (location->module || frame->build_id)
        json_address(json, "module_address", frame->module_address);
    json_string(json, "function", source->function);
    json_string(json, "file", source->file);
    json_number(json, "line", source->line);
    json_number(json, "column", source->column);
    json_flag(json, "inlined", source->inlined);
    json_string(json, "found_by", clew_found_by_name(frame->found_by));
    json_flag(json, "signal_trampoline", frame->is_signal_trampoline);
    if (location->missing)
        json_string(json, "missing", clew_missing_describe(location->missing));
    json_close(json, '}');
}

static void write_frame(struct json *json, const clew_stack_frame *frame)
{
    const clew_location *location = frame->location;
    write_function(json, frame, location->frame_count ? location->frames : &(clew_source_frame){0});
    for (size_t i = 1; i < location->frame_count; i++) {
        json_break_line(json, FRAME_INDENT);
        write_function(json, frame, &location->frames[i]);
    }
}

void write_json_frame(struct writer *writer, const clew_stack_frame *frame)
{
    write_frame(&(struct json){.writer = writer}, frame);
    write_char(writer, '\n');
}

static void write_signal(struct json *json, const clew_signal *signal)
{
    json_key(json, "signal");
    write_char(json->writer, '"');
    write_signal_name(json->writer, signal->number);
    write_char(json->writer, '"');
    json_string(json, "cause", signal_cause(signal));
    if (signal->has_address)
        json_address(json, "fault_address", signal->address);
    json_number(json, "sender", signal->sender);
}

static void write_thread(struct json *json, const clew_thread *thread)
{
    json_break_line(json, 2);
    json_open(json, NULL, '{');
    json_number(json, "id", thread->id);
    json_string(json, "name", thread->name);
    if (thread->signal) {
        write_signal(json, thread->signal);
    } else {
        json_string(json, "state", thread_state_name(thread->state));
        json_string(json, "syscall", system_call_name(thread->system_call));
    }
    json_flag(json, "not_stopped", !thread->was_stopped);
    json_string(json, "end", clew_end_name(thread->end));
    json_open(json, "frames", '[');
    for (size_t i = 0; i < thread->frame_count; i++) {
        json_break_line(json, FRAME_INDENT);
        write_frame(json, &thread->frames[i]);
    }
    json_close(json, ']');
    json_close(json, '}');
}

void write_json_report(struct writer *writer, const clew_stacks *stacks)
{
    struct json json = {.writer = writer};
    json_open(&json, NULL, '{');
    json_number(&json, "pid", stacks->pid);
    json_string(&json, "program", stacks->program);
    json_open(&json, "threads", '[');
    for (size_t i = 0; i < stacks->thread_count; i++)
        write_thread(&json, &stacks->threads[i]);
    json_close(&json, ']');
    json_close(&json, '}');
    write_char(writer, '\n');
}
