#include "debugger/range_bodies.h"

#include "debugger/libraries.h"
#include "module/go_table.h"
#include "value/frame.h"

#define BODY_MARK "-range"

/* What follows the owner's name in this one; NULL if it starts otherwise. */
static const char *after_owner(const struct range_bodies *bodies, const char *name)
{
    return name && strncmp(name, bodies->owner, bodies->owner_size) == 0 ? name + bodies->owner_size
                                                                         : NULL;
}

static bool is_body(const char *rest)
{
    return rest && string_starts_with(rest, BODY_MARK) && !strchr(rest, '.');
}

bool is_range_body(const struct range_bodies *bodies, clew_die call)
{
    return bodies->owner && is_body(after_owner(bodies, clew_die_name(call)));
}

static const char *name_of(struct clew_debugger *debugger, clew_frame *frame)
{
    const struct frame *state = &frame->activation->state;
    uint64_t address = lookup_address(state->pc, state->pc_is_exact);
    struct go_code code;
    return go_code_of(library_at(debugger, address), address, &code) ? code.name : NULL;
}

/* From `frame` outward, the first that is the owner's; or a body's, if that will do. */
static clew_frame *find_frame(const struct range_bodies *bodies, struct clew_debugger *debugger,
                              clew_frame *frame, bool takes_body)
{
    for (; frame; frame = frame_outer(frame)) {
        const char *rest = after_owner(bodies, name_of(debugger, frame));
        if (rest && (!*rest || (takes_body && is_body(rest))))
            break;
    }
    return frame;
}

/* 0 if there is none. */
static uint64_t height_of_owner(const struct range_bodies *bodies, struct clew_debugger *debugger,
                                clew_frame *frame)
{
    struct waypoint on_return = {0};
    frame = find_frame(bodies, debugger, frame, false);
    if (frame)
        waypoint_after(debugger, frame, &on_return);
    return on_return.height;
}

static void hook_body(struct range_bodies *bodies, struct clew_debugger *debugger, uint64_t start)
{
    uint64_t bias;
    struct module_knowledge *known = knowledge_at(debugger, start, &bias);
    struct nest nest = nest_at(known, start - bias);
    if (!nest_call(&nest, 0).tag || bodies->count == MOST_RANGE_BODIES)
        return;
    struct hook *hook = &bodies->entries[bodies->count++];
    hook->kind = HOOK_WAYPOINT;
    hook_set(&debugger->tracee, hook,
             end_of_prologue(known, nest_call(&nest, 0), nest.address) + bias);
}

void range_bodies_hook(struct range_bodies *bodies, struct clew_debugger *debugger,
                       clew_frame *frame)
{
    const struct library *library = library_at(debugger, clew_frame_pc(frame));
    bodies->owner = name_of(debugger, frame);
    if (!library || !bodies->owner)
        return;
    const char *mark = strstr(bodies->owner, BODY_MARK);
    bodies->owner_size = is_body(mark) ? (size_t)(mark - bodies->owner) : strlen(bodies->owner);
    bodies->owner_height = height_of_owner(bodies, debugger, frame);
    const struct go_table *table = module_find_go_table(library->loaded.module);
    for (uint32_t i = 0; bodies->owner_height && table && i < table->function_count; i++) {
        struct go_function function;
        if (go_function(table, i, &function) && is_body(after_owner(bodies, function.name)))
            hook_body(bodies, debugger, function.range.start + library->loaded.bias);
    }
}

void range_bodies_unhook(struct range_bodies *bodies, struct tracee *tracee)
{
    while (bodies->count)
        hook_clear(tracee, &bodies->entries[--bodies->count]);
}

clew_frame *range_loop_frame(const struct range_bodies *bodies, struct clew_debugger *debugger,
                             struct traced_thread *thread)
{
    struct target_thread *seen = look_at(debugger, thread);
    clew_frame *innermost = seen ? clew_thread_frame(debugger->target, &seen->public) : NULL;
    return height_of_owner(bodies, debugger, innermost) == bodies->owner_height
               ? find_frame(bodies, debugger, innermost, true)
               : NULL;
}

clew_frame *range_body_entered(const struct range_bodies *bodies, struct clew_debugger *debugger,
                               struct traced_thread *thread)
{
    for (size_t i = 0; i < bodies->count; i++) {
        const struct patch *patch = bodies->entries[i].patch;
        if (patch && patch->address == thread_pc(thread))
            return runners_are_same(debugger->step.runner, waypoint_of(debugger, thread).runner)
                       ? range_loop_frame(bodies, debugger, thread)
                       : NULL;
    }
    return NULL;
}
