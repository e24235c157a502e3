/* The numbers by which a client names frames and values. */
#include <stdlib.h>

#include "dap/session.h"

json_int_t add_handle(struct session *session, struct handle handle)
{
    struct handles *handles = &session->handles;
    if (handles->count == handles->capacity) {
        size_t capacity = 2 * handles->capacity + 64;
        struct handle *items = realloc(handles->items, capacity * sizeof *items);
        if (!items)
            return 0;
        handles->items = items;
        handles->capacity = capacity;
    }
    json_incref(handle.expression);
    handles->items[handles->count++] = handle;
    return handles->spent + (json_int_t)handles->count;
}

bool find_handle(const struct session *session, json_int_t id, struct handle *handle)
{
    const struct handles *handles = &session->handles;
    if (id <= handles->spent || (uint64_t)(id - handles->spent) > handles->count)
        return false;
    *handle = handles->items[id - handles->spent - 1];
    return true;
}

bool requested_handle(struct session *session, json_t *arguments, const char *key,
                      struct handle *handle)
{
    return find_handle(session, json_integer_value(json_object_get(arguments, key)), handle) ||
           refuse(session, "The %s is not one of this stop.", key);
}

bool requested_frame(struct session *session, json_t *arguments, struct handle *handle)
{
    *handle = (struct handle){0};
    return !count_in(arguments, "frameId") ||
           requested_handle(session, arguments, "frameId", handle);
}

clew_context context_of(struct session *session, const struct handle *handle)
{
    clew_context context = {.target = stopped_target(session)};
    if (handle->thread) {
        context.frame = session->debugger ? clew_debugger_frame(session->debugger, handle->thread)
                                          : clew_thread_frame(context.target, handle->thread);
    }
    for (size_t i = 0; context.frame && i < handle->depth; i++)
        context.frame = clew_frame_caller(context.frame);
    return context;
}

/* The protocol's numbers have 31 bits. */
void forget_handles(struct session *session)
{
    struct handles *handles = &session->handles;
    handles->spent = (handles->spent + (json_int_t)handles->count) % (INT32_MAX / 2);
    while (handles->count)
        json_decref(handles->items[--handles->count].expression);
}
