/* Threads or goroutines as text, with each distinct stack once under a heading. */
#include "base/escape.h"
#include "base/table.h"
#include "report/likeness.h"
#include "report/names.h"
#include "report/page.h"

#define EXCERPTS_FOR_CRASH 3
#define EXCERPTS_FOR_OTHERS 1

struct member {
    const clew_thread *thread;
    struct member *next;
    struct member *last; /* these two are set only in a group's first member */
    size_t group_size;
};

static void join_group(struct member *member, struct table *groups, struct arena *arena)
{
    uint64_t hash = hash_stack(member->thread);
    struct member *first = table_get(groups, hash);
    if (first && stacks_are_alike(first->thread, member->thread)) {
        first->last->next = member;
    } else {
        first = member;
        table_put(groups, hash, first, arena);
    }
    first->last = member;
    first->group_size++;
}

static void write_clause(struct writer *writer, const char *lead, const char *text)
{
    if (text) {
        write_string(writer, lead);
        write_escaped(writer, text);
    }
}

static void write_thread_activity(struct writer *writer, const clew_thread *thread)
{
    write_clause(writer, ", ", thread->signal ? "crashed" : thread_state_name(thread->state));
    write_clause(writer, " in ", thread->signal ? NULL : system_call_name(thread->system_call));
    if (!thread->was_stopped)
        write_string(writer, ", not stopped");
}

/* A run of members with the same name gives it once, after their ids. */
static void write_thread_ids(struct writer *writer, const struct member *member)
{
    for (; member; member = member->next) {
        const char *name = member->thread->name;
        const char *next_name = member->next ? member->next->thread->name : NULL;
        write_char(writer, ' ');
        write_signed(writer, member->thread->id);
        if (name && (!next_name || strcmp(name, next_name) != 0)) {
            write_clause(writer, " \"", name);
            write_char(writer, '"');
        }
    }
}

static void write_thread_stack(struct page *page, const struct member *first)
{
    write_stack(page, first->thread,
                first->thread->signal ? EXCERPTS_FOR_CRASH : EXCERPTS_FOR_OTHERS);
}

static void write_goroutine_activity(struct writer *writer, const clew_thread *thread)
{
    const clew_goroutine *goroutine = thread->goroutine;
    if (goroutine->is_system)
        write_string(writer, " of the runtime");
    write_clause(writer, ", ", goroutine->state);
    if (goroutine->wait_reason) {
        write_clause(writer, " (", goroutine->wait_reason);
        write_char(writer, ')');
    }
}

static bool run_goes_on(const struct member *member)
{
    const clew_thread *next = member->next ? member->next->thread : NULL;
    return next && !next->id && !member->thread->id &&
           next->goroutine->id == member->thread->goroutine->id + 1;
}

/* Consecutive ids come as a range. */
static void write_goroutine_ids(struct writer *writer, const struct member *member)
{
    for (; member; member = member->next) {
        write_char(writer, ' ');
        write_decimal(writer, member->thread->goroutine->id);
        if (run_goes_on(member)) {
            while (run_goes_on(member))
                member = member->next;
            write_char(writer, '-');
            write_decimal(writer, member->thread->goroutine->id);
        } else if (member->thread->id) {
            write_string(writer, " on thread ");
            write_signed(writer, member->thread->id);
        }
    }
}

/* Nearly all are parked in the runtime, whose source would tell nothing. */
static void write_goroutine_stack(struct page *page, const struct member *first)
{
    const clew_goroutine *goroutine = first->thread->goroutine;
    uint64_t common_parent = goroutine->parent_id;
    for (const struct member *member = first; member; member = member->next) {
        if (member->thread->goroutine->parent_id != common_parent)
            common_parent = 0;
    }
    write_stack(page, first->thread, 0);
    if (goroutine->creator)
        write_creator(page, goroutine->creator, common_parent);
}

struct wording {
    const char *one;
    const char *many;
    void (*write_ids)(struct writer *writer, const struct member *first);
    void (*write_activity)(struct writer *writer, const clew_thread *thread);
    void (*write_body)(struct page *page, const struct member *first);
};

static void write_group(struct page *page, const struct member *first)
{
    static const struct wording of_threads = {"Thread", " threads", write_thread_ids,
                                              write_thread_activity, write_thread_stack};
    static const struct wording of_goroutines = {"Goroutine", " goroutines", write_goroutine_ids,
                                                 write_goroutine_activity, write_goroutine_stack};
    const struct wording *wording = first->thread->goroutine ? &of_goroutines : &of_threads;
    struct writer *writer = page->writer;
    write_char(writer, '\n');
    use_ink(page, INK_HEADING);
    if (first->group_size > 1) {
        write_decimal(writer, first->group_size);
        write_string(writer, wording->many);
    } else {
        write_string(writer, wording->one);
        wording->write_ids(writer, first);
    }
    wording->write_activity(writer, first->thread);
    write_char(writer, ':');
    use_ink(page, INK_PLAIN);
    if (first->group_size > 1)
        wording->write_ids(writer, first);
    write_char(writer, '\n');
    wording->write_body(page, first);
}

void write_groups(struct page *page, const clew_thread *threads, size_t count)
{
    struct table groups = {0};
    struct member *members = count ? ARENA_ARRAY(&page->arena, struct member, count) : NULL;
    for (size_t i = 0; members && i < count; i++) {
        members[i].thread = &threads[i];
        join_group(&members[i], &groups, &page->arena);
    }
    for (size_t i = 0; i < count; i++) {
        if (!members) /* no memory to group them */
            write_group(page, &(struct member){.thread = &threads[i], .group_size = 1});
        else if (members[i].group_size)
            write_group(page, &members[i]);
    }
}
