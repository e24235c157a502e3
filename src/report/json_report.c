/* docs/reports.md describes the keys. */
#include "report/json.h"
#include "report/names.h"
#include "report/report.h"

#define FRAME_INDENT 4

static void write_values(struct json *json, const char *key, const clew_named_value *values,
                         size_t count)
{
    if (!values)
        return;
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) {
        json_open(json, NULL, '{');
        json_string(json, "name", values[i].name);
        json_string(json, "value", values[i].value);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* One of the location's functions. A location that has none is written as one with no name. */
static void write_function(struct json *json, const clew_stack_frame *frame, size_t index)
{
    const clew_location *location = frame->location;
    bool is_known = index < location->frame_count;
    const clew_source_frame *source = is_known ? &location->frames[index] : &(clew_source_frame){0};
    json_open(json, NULL, '{');
    json_address(json, "pc", frame->pc);
    json_string(json, "module", frame->module_path);
    json_string(json, "build_id", frame->build_id);
    if (location->module || frame->build_id)
        json_address(json, "module_address", frame->module_address);
    json_flag(json, "module_unchecked", frame->module_is_unchecked);
    json_string(json, "function", source->function);
    json_string(json, "file", source->file);
    json_number(json, "line", source->line);
    json_number(json, "column", source->column);
    json_flag(json, "inlined", source->inlined);
    json_string(json, "found_by", clew_found_by_name(frame->found_by));
    json_flag(json, "signal_trampoline", frame->is_signal_trampoline);
    if (location->missing)
        json_string(json, "missing", clew_missing_describe(location->missing));
    if (is_known && frame->values) {
        const clew_frame_values *values = &frame->values[index];
        write_values(json, "args", values->args, values->arg_count);
        write_values(json, "locals", values->locals, values->local_count);
    }
    json_close(json, '}');
}

static void write_frame(struct json *json, const clew_stack_frame *frame)
{
    write_function(json, frame, 0);
    for (size_t i = 1; i < frame->location->frame_count; i++) {
        json_break_line(json, FRAME_INDENT);
        write_function(json, frame, i);
    }
}

static void write_frames(struct json *json, const char *key, const clew_stack_frame *frames,
                         size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) {
        json_break_line(json, FRAME_INDENT);
        write_frame(json, &frames[i]);
    }
    json_close(json, ']');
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

static void describe_thread(struct json *json, const clew_thread *thread)
{
    json_number(json, "id", thread->id);
    json_string(json, "name", thread->name);
    if (thread->signal) {
        write_signal(json, thread->signal);
    } else {
        json_string(json, "state", thread_state_name(thread->state));
        json_string(json, "syscall", system_call_name(thread->system_call));
    }
    json_flag(json, "not_stopped", !thread->was_stopped);
}

static void describe_goroutine(struct json *json, const clew_thread *thread)
{
    const clew_goroutine *goroutine = thread->goroutine;
    json_key(json, "id");
    write_decimal(json->writer, goroutine->id);
    json_string(json, "state", goroutine->state);
    json_string(json, "wait_reason", goroutine->wait_reason);
    json_number(json, "thread", thread->id);
    json_number(json, "parent", (int64_t)goroutine->parent_id);
    json_flag(json, "system", goroutine->is_system);
}

static void write_threads(struct json *json, const char *key, const clew_thread *threads,
                          size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) {
        const clew_thread *thread = &threads[i];
        json_break_line(json, 2);
        json_open(json, NULL, '{');
        (thread->goroutine ? describe_goroutine : describe_thread)(json, thread);
        json_string(json, "end", clew_end_name(thread->end));
        write_frames(json, "frames", thread->frames, thread->frame_count);
        if (thread->goroutine && thread->goroutine->creator)
            write_frames(json, "creator", thread->goroutine->creator, 1);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void write_json_report(struct writer *writer, const clew_stacks *stacks)
{
    struct json json = {.writer = writer};
    json_open(&json, NULL, '{');
    json_number(&json, "pid", stacks->pid);
    json_string(&json, "program", stacks->program);
    write_threads(&json, "threads", stacks->threads, stacks->thread_count);
    if (stacks->goroutine_count)
        write_threads(&json, "goroutines", stacks->goroutines, stacks->goroutine_count);
    if (stacks->note_count) {
        json_open(&json, "notes", '[');
        for (size_t i = 0; i < stacks->note_count; i++)
            json_string(&json, NULL, stacks->notes[i]);
        json_close(&json, ']');
    }
    json_close(&json, '}');
    write_char(writer, '\n');
}
