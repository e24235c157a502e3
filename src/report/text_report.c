/* A report for people: what happened, each distinct stack once, and what would tell more. */
#include "base/error.h"
#include "base/escape.h"
#include "base/table.h"
#include "report/names.h"
#include "report/page.h"
#include "report/report.h"

#define EXCERPTS_FOR_CRASH 3
#define EXCERPTS_FOR_OTHERS 1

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
        write_decimal(writer, stacks->thread_count);
        write_string(writer, stacks->thread_count == 1 ? " thread" : " threads");
    }
    use_ink(page, INK_PLAIN);
    write_char(writer, '\n');
}

/* Threads that are in the same place, doing the same. */
struct member {
    const clew_thread *thread;
    struct member *next;
    struct member *last; /* these two are set only in a group's first member */
    size_t group_size;
};

static bool are_alike(const clew_thread *a, const clew_thread *b)
{
    if (a->signal || b->signal || a->frame_count != b->frame_count || a->end != b->end)
        return false;
    for (size_t i = 0; i < a->frame_count; i++) {
        if (a->frames[i].pc != b->frames[i].pc)
            return false;
    }
    return a->state == b->state && a->system_call == b->system_call &&
           a->was_stopped == b->was_stopped;
}

static void join_group(struct member *member, struct table *groups, struct arena *arena)
{
    const clew_thread *thread = member->thread;
    uint64_t hash = hash_word((uint64_t)thread->state, (uintptr_t)thread->signal);
    for (size_t i = 0; i < thread->frame_count; i++)
        hash = hash_word(hash, thread->frames[i].pc);
    struct member *first = table_get(groups, hash);
    if (first && are_alike(first->thread, thread)) {
        first->last->next = member;
    } else {
        first = member;
        table_put(groups, hash, first, arena);
    }
    first->last = member;
    first->group_size++;
}

static void write_activity(struct writer *writer, const clew_thread *thread)
{
    const char *state = thread->signal ? "crashed" : thread_state_name(thread->state);
    const char *call = thread->signal ? NULL : system_call_name(thread->system_call);
    if (state) {
        write_string(writer, ", ");
        write_string(writer, state);
    }
    if (call) {
        write_string(writer, " in ");
        write_string(writer, call);
    }
    if (!thread->was_stopped)
        write_string(writer, ", not stopped");
}

/* A run of members with the same name gives it once, after their ids. */
static void write_members(struct writer *writer, const struct member *member)
{
    for (; member; member = member->next) {
        const char *name = member->thread->name;
        const char *next_name = member->next ? member->next->thread->name : NULL;
        write_char(writer, ' ');
        write_signed(writer, member->thread->id);
        if (name && (!next_name || strcmp(name, next_name) != 0)) {
            write_string(writer, " \"");
            write_escaped(writer, name);
            write_char(writer, '"');
        }
    }
}

static void write_group(struct page *page, const struct member *first)
{
    struct writer *writer = page->writer;
    write_char(writer, '\n');
    use_ink(page, INK_HEADING);
    if (first->group_size > 1) {
        write_decimal(writer, first->group_size);
        write_string(writer, " threads");
    } else {
        write_string(writer, "Thread");
        write_members(writer, first);
    }
    write_activity(writer, first->thread);
    write_char(writer, ':');
    use_ink(page, INK_PLAIN);
    if (first->group_size > 1)
        write_members(writer, first);
    write_char(writer, '\n');
    write_stack(page, first->thread,
                first->thread->signal ? EXCERPTS_FOR_CRASH : EXCERPTS_FOR_OTHERS);
}

static void write_threads(struct page *page, const clew_stacks *stacks)
{
    struct table groups = {0};
    struct member *members = ARENA_ARRAY(&page->arena, struct member, stacks->thread_count);
    for (size_t i = 0; members && i < stacks->thread_count; i++) {
        members[i].thread = &stacks->threads[i];
        join_group(&members[i], &groups, &page->arena);
    }
    for (size_t i = 0; i < stacks->thread_count; i++) {
        if (!members) /* no memory to group them */
            write_group(page, &(struct member){.thread = &stacks->threads[i], .group_size = 1});
        else if (members[i].group_size)
            write_group(page, &members[i]);
    }
}

/* Start-up code has a symbol and no lines in nearly every program, which is not worth a note. */
static bool deserves_note(const clew_stack_frame *frame)
{
    const clew_location *location = frame->location;
    return frame->module_path && location->missing &&
           !(location->missing == CLEW_MISSING_COVERAGE && location->frame_count);
}

static void write_note(struct writer *writer, const clew_stack_frame *frame)
{
    const clew_location *location = frame->location;
    const clew_error *problem = location->module ? clew_module_problem(location->module) : NULL;
    write_escaped(writer, frame->module_path);
    write_string(writer, ": ");
    write_string(writer, clew_missing_describe(location->missing));
    if (problem) {
        write_string(writer, "\n  ");
        write_error(writer, problem);
    }
    write_char(writer, '\n');
}

static void write_notes(struct page *page, const clew_stacks *stacks)
{
    struct table noted = {0};
    for (size_t i = 0; i < stacks->thread_count; i++) {
        for (size_t j = 0; j < stacks->threads[i].frame_count; j++) {
            const clew_stack_frame *frame = &stacks->threads[i].frames[j];
            if (!deserves_note(frame) || frame->module_path[0] == '[')
                continue;
            uint64_t key = hash_bytes(frame->location->missing, span_of_string(frame->module_path));
            if (table_get(&noted, key) || !table_put(&noted, key, page, &page->arena))
                continue;
            if (noted.count == 1)
                write_char(page->writer, '\n');
            write_note(page->writer, frame);
        }
    }
}

void write_text_report(struct writer *writer, const clew_stacks *stacks, bool has_color)
{
    struct page page = {.writer = writer, .has_color = has_color, .owner = stacks->owner};
    write_title(&page, stacks);
    write_threads(&page, stacks);
    write_notes(&page, stacks);
    arena_release(&page.arena);
}
