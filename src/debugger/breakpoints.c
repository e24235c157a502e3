#include "debugger/breakpoints.h"

#include "debugger/libraries.h"
#include "debugger/places/sites.h"
#include "debugger/watchpoints.h"

struct breakpoint *breakpoint_at(const struct clew_debugger *debugger, size_t index)
{
    struct breakpoint *const *all = debugger->breakpoints.items;
    return index < debugger->breakpoints.count ? all[index] : NULL;
}

const clew_breakpoint *clew_debugger_breakpoint(const clew_debugger *debugger, size_t index)
{
    struct breakpoint *breakpoint = breakpoint_at(debugger, index);
    return breakpoint ? &breakpoint->public : NULL;
}

/* SIZE_MAX if there is none. */
static size_t index_of(const struct clew_debugger *debugger, int id, clew_error *error)
{
    const struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(debugger, i)); i++) {
        if (breakpoint->public.id == id)
            return i;
    }
    fail(error, CLEW_ERROR_ARGUMENT, "there is no such breakpoint");
    return SIZE_MAX;
}

static void publish_sites(struct breakpoint *breakpoint)
{
    breakpoint->public.sites = breakpoint->sites.items;
    breakpoint->public.site_count = breakpoint->sites.count;
}

/* Keeps the sites outside `code`. */
static void drop_sites(struct clew_debugger *debugger, struct breakpoint *breakpoint,
                       struct range code)
{
    clew_site *sites = breakpoint->sites.items;
    struct site_hook **hooks = breakpoint->hooks.items;
    size_t kept = 0;
    for (size_t i = 0; i < breakpoint->sites.count; i++) {
        if (range_holds(code, sites[i].address)) {
            hook_clear(&debugger->tracee, &hooks[i]->hook);
        } else {
            sites[kept] = sites[i];
            hooks[kept++] = hooks[i];
        }
    }
    breakpoint->sites.count = breakpoint->hooks.count = kept;
    if (kept == 0) {
        arena_release(&breakpoint->sites_arena);
        breakpoint->sites = breakpoint->hooks = vector_in(&breakpoint->sites_arena);
    }
    publish_sites(breakpoint);
}

/* Hooks the sites that have just been found, and drops those that cannot be written to. */
static void hook_new_sites(struct clew_debugger *debugger, struct breakpoint *breakpoint)
{
    clew_site *sites = breakpoint->sites.items;
    for (size_t i = breakpoint->hooks.count; i < breakpoint->sites.count; i++) {
        struct site_hook *hook = ARENA_NEW(&breakpoint->sites_arena, struct site_hook);
        if (!hook || !VECTOR_PUSH(&breakpoint->hooks, hook))
            break;
        *hook = (struct site_hook){{.kind = HOOK_BREAKPOINT}, breakpoint, sites[i].inline_depth};
        sites[breakpoint->hooks.count - 1] = sites[i];
        if (!breakpoint->public.trigger.is_disabled &&
            !hook_set(&debugger->tracee, &hook->hook, sites[i].address))
            breakpoint->hooks.count--;
    }
    breakpoint->sites.count = breakpoint->hooks.count;
    publish_sites(breakpoint);
}

/* An address is tried again with each module, until there is code at it. */
static void find_sites(struct clew_debugger *debugger, struct breakpoint *breakpoint,
                       const clew_loaded_module *module)
{
    const clew_place *place = &breakpoint->public.place;
    if (!place_is_address(place)) {
        find_sites_in(debugger->target, module, place, &breakpoint->sites);
    } else if (!breakpoint->sites.count &&
               space_mapping_at(debugger->target->space, place->address).is_code) {
        clew_site site =
            site_at_address(debugger->target, place->address, &breakpoint->sites_arena);
        VECTOR_PUSH(&breakpoint->sites, site);
    }
    hook_new_sites(debugger, breakpoint);
}

static void tell_if_moved(const struct clew_debugger *debugger, const struct breakpoint *breakpoint,
                          size_t old_count)
{
    if (breakpoint->sites.count != old_count && debugger->callbacks.breakpoint_moved)
        debugger->callbacks.breakpoint_moved(debugger->callbacks.context, &breakpoint->public);
}

void breakpoints_enter_module(struct clew_debugger *debugger, const clew_loaded_module *module)
{
    struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(debugger, i)); i++) {
        size_t count = breakpoint->sites.count;
        if (!breakpoint->watch)
            find_sites(debugger, breakpoint, module);
        tell_if_moved(debugger, breakpoint, count);
    }
}

void breakpoints_leave_code(struct clew_debugger *debugger, struct range code)
{
    struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(debugger, i)); i++) {
        size_t count = breakpoint->sites.count;
        drop_sites(debugger, breakpoint, code);
        tell_if_moved(debugger, breakpoint, count);
    }
}

void breakpoints_reset_counts(struct clew_debugger *debugger)
{
    struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(debugger, i)); i++)
        breakpoint->public.hit_count = 0;
}

void breakpoints_leave_program(struct clew_debugger *debugger)
{
    struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(debugger, i)); i++) {
        drop_sites(debugger, breakpoint, (struct range){0, UINT64_MAX});
        if (breakpoint->watch)
            breakpoint->is_spent |= !watch_leave_program(debugger, breakpoint->watch);
    }
    breakpoints_retire_spent(debugger);
}

struct breakpoint *breakpoint_new(const clew_trigger *trigger, clew_error *error)
{
    struct breakpoint *breakpoint = ARENA_NEW_OWNER(struct breakpoint, arena);
    if (!breakpoint) {
        fail_no_memory(error);
        return NULL;
    }
    breakpoint->sites = breakpoint->hooks = vector_in(&breakpoint->sites_arena);
    if (trigger_set(breakpoint, trigger ? trigger : &(clew_trigger){0}, error))
        return breakpoint;
    arena_release(&breakpoint->arena);
    return NULL;
}

static void unhook(struct clew_debugger *debugger, struct breakpoint *breakpoint)
{
    struct site_hook **hooks = breakpoint->hooks.items;
    for (size_t i = 0; i < breakpoint->hooks.count; i++)
        hook_clear(&debugger->tracee, &hooks[i]->hook);
    if (breakpoint->watch)
        watch_disarm(debugger, breakpoint->watch);
}

void breakpoint_free(struct clew_debugger *debugger, struct breakpoint *breakpoint)
{
    unhook(debugger, breakpoint);
    if (breakpoint->watch)
        watch_free(debugger, breakpoint->watch);
    trigger_free(&breakpoint->trigger);
    arena_release(&breakpoint->sites_arena);
    arena_release(&breakpoint->arena);
}

const clew_breakpoint *breakpoint_add(struct clew_debugger *debugger, struct breakpoint *breakpoint,
                                      clew_error *error)
{
    if (breakpoint->arena.exhausted || breakpoint->sites_arena.exhausted ||
        !VECTOR_PUSH(&debugger->breakpoints, breakpoint)) {
        breakpoint_free(debugger, breakpoint);
        fail_no_memory(error);
        return NULL;
    }
    breakpoint->public.id = ++debugger->last_id;
    return &breakpoint->public;
}

const clew_breakpoint *clew_debugger_break(clew_debugger *debugger, const clew_place *place,
                                           const clew_trigger *trigger, clew_error *error)
{
    struct breakpoint *breakpoint =
        place_is_valid(place, error) ? breakpoint_new(trigger, error) : NULL;
    if (!breakpoint)
        return NULL;
    clew_place *kept = &breakpoint->public.place;
    *kept = *place;
    kept->function = arena_strdup(&breakpoint->arena, place->function);
    kept->regex = arena_strdup(&breakpoint->arena, place->regex);
    kept->file = arena_strdup(&breakpoint->arena, place->file);
    for (struct library *library = debugger->libraries; library; library = library->next)
        find_sites(debugger, breakpoint, &library->loaded);
    return breakpoint_add(debugger, breakpoint, error);
}

bool clew_debugger_set_trigger(clew_debugger *debugger, int id, const clew_trigger *trigger,
                               clew_error *error)
{
    struct breakpoint *breakpoint = breakpoint_at(debugger, index_of(debugger, id, error));
    trigger = trigger ? trigger : &(clew_trigger){0};
    if (!breakpoint)
        return false;
    bool is_disabled = trigger->is_disabled;
    if (breakpoint->watch && !is_disabled && !watch_arm(debugger, breakpoint->watch, error))
        return false;
    bool is_set = trigger_set(breakpoint, trigger, error);
    if (breakpoint->public.trigger.is_disabled) {
        unhook(debugger, breakpoint);
        return is_set;
    }
    struct site_hook **hooks = breakpoint->hooks.items;
    for (size_t i = 0; i < breakpoint->hooks.count; i++) {
        if (!hooks[i]->hook.patch)
            hook_set(&debugger->tracee, &hooks[i]->hook, breakpoint->public.sites[i].address);
    }
    return is_set;
}

/* This stop may still point to it. */
static void retire(struct clew_debugger *debugger, size_t index)
{
    struct breakpoint *breakpoint = breakpoint_at(debugger, index);
    unhook(debugger, breakpoint);
    if (breakpoint->watch)
        watch_free(debugger, breakpoint->watch);
    vector_remove(&debugger->breakpoints, index, 1, sizeof(struct breakpoint *));
    breakpoint->next_spent = debugger->spent;
    debugger->spent = breakpoint;
}

bool clew_debugger_delete(clew_debugger *debugger, int id, clew_error *error)
{
    size_t index = index_of(debugger, id, error);
    if (index != SIZE_MAX)
        retire(debugger, index);
    return index != SIZE_MAX;
}

void breakpoints_retire_spent(struct clew_debugger *debugger)
{
    for (size_t i = debugger->breakpoints.count; i-- > 0;) {
        if (breakpoint_at(debugger, i)->is_spent)
            retire(debugger, i);
    }
}

void breakpoints_free_spent(struct clew_debugger *debugger)
{
    while (debugger->spent) {
        struct breakpoint *breakpoint = debugger->spent;
        debugger->spent = breakpoint->next_spent;
        breakpoint_free(debugger, breakpoint);
    }
}

void breakpoints_free(struct clew_debugger *debugger)
{
    while (debugger->breakpoints.count)
        retire(debugger, debugger->breakpoints.count - 1);
    breakpoints_free_spent(debugger);
}
