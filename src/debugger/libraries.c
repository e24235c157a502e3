#include "debugger/libraries.h"

#include <elf.h>

#include "debugger/breakpoints.h"
#include "debugger/control/detours.h"
#include "debugger/places/sites.h"
#include "debugger/watchpoints.h"
#include "module/go_table.h"

static const struct {
    const char *name;
    enum hook_kind kind;
} marks[MARK_COUNT] = {
    {"_dl_debug_state", HOOK_LOADER}, /* glibc and musl call it around each change */
    {"runtime.fatalpanic", HOOK_FATAL_PANIC},
    {"runtime.throw", HOOK_FATAL_PANIC},
    {"runtime.fatal", HOOK_FATAL_PANIC},
    {"runtime.stackfree", HOOK_STACK_FREED}, /* the last step of moving a stack */
    {"runtime.gopanic", HOOK_PANIC},
    {"runtime.deferreturn", HOOK_RECOVERY},
    {"__cxa_begin_catch", HOOK_CATCH},
    {"longjmp", HOOK_LONG_JUMP},
    {"_longjmp", HOOK_LONG_JUMP},
    {"siglongjmp", HOOK_LONG_JUMP},
    {"__longjmp_chk", HOOK_LONG_JUMP},
};

static void take_if_marked(void *context, const struct symbol *symbol)
{
    struct library *library = context;
    const char *name = symbol->name;
    for (size_t i = 0; i < MARK_COUNT; i++) {
        if (name[0] == marks[i].name[0] && name[1] == marks[i].name[1] &&
            string_starts_with(name, marks[i].name) && strchr("@", name[strlen(marks[i].name)]))
            library->marks[i].address = symbol->address + library->loaded.bias;
    }
}

static void hook_library(struct tracee *tracee, struct library *library, enum hook_kind kind,
                         bool is_set)
{
    if (is_set && !library->is_marked)
        module_each_function(library->loaded.module, take_if_marked, library);
    library->is_marked |= is_set;
    for (size_t i = 0; i < MARK_COUNT; i++) {
        struct hook *hook = &library->marks[i].hook;
        hook->kind = marks[i].kind;
        if (marks[i].kind != kind)
            continue;
        if (!is_set)
            hook_clear(tracee, hook);
        else if (library->marks[i].address && !hook->patch)
            hook_set(tracee, hook, library->marks[i].address);
    }
}

void libraries_hook(struct clew_debugger *debugger, enum hook_kind kind, bool is_set)
{
    for (struct library *library = debugger->libraries; library; library = library->next)
        hook_library(&debugger->tracee, library, kind, is_set);
}

static struct range code_of(const clew_loaded_module *loaded)
{
    return (struct range){loaded->start, loaded->end};
}

const struct library *library_at(const struct clew_debugger *debugger, uint64_t address)
{
    const struct library *library = debugger->libraries;
    while (library && !range_holds(code_of(&library->loaded), address))
        library = library->next;
    return library;
}

bool go_code_of(const struct library *library, uint64_t pc, struct go_code *code)
{
    return library && library->is_go &&
           module_go_code(library->loaded.module, library->loaded.bias, pc, code);
}

bool is_loader(const struct clew_debugger *debugger, const struct library *library)
{
    return library && debugger->target->loader && library->loaded.bias == debugger->target->loader;
}

/* The vDSO is a whole file in memory, and has its section headers where the padding would be. */
static void offer_padding(struct tracee *tracee, const clew_loaded_module *loaded)
{
    const struct object *object = &loaded->module->program->object;
    uint64_t used = 0;
    for (size_t i = 0; i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        uint64_t start = segment->address + loaded->bias;
        if (segment->type == PT_LOAD && start < loaded->end)
            used = max_u64(used, start + segment->memory_size);
    }
    if (used > loaded->start && loaded->module->path[0] != '[')
        detours_add_area(tracee, (struct range){used, loaded->end});
}

static void add_library(struct clew_debugger *debugger, struct library **link,
                        const clew_loaded_module *loaded)
{
    struct library *library = debugger->spare_libraries;
    if (library)
        debugger->spare_libraries = library->next;
    else if (!(library = ARENA_NEW(&debugger->arena, struct library)))
        return;
    *library =
        (struct library){.loaded = *loaded, .is_go = module_find_go_table(loaded->module) != NULL};
    *link = library;
    offer_padding(&debugger->tracee, loaded);
    /* A static program is its own loader. */
    if (is_loader(debugger, library) || (!debugger->target->loader && link == &debugger->libraries))
        hook_library(&debugger->tracee, library, HOOK_LOADER, true);
    if (library->is_go)
        hook_library(&debugger->tracee, library, HOOK_FATAL_PANIC, true);
    breakpoints_enter_module(debugger, loaded);
}

static void drop_library(struct clew_debugger *debugger, struct library **link)
{
    struct library *library = *link;
    *link = library->next;
    library->next = debugger->spare_libraries;
    debugger->spare_libraries = library;
}

/* Where it is in the list, or else the end. */
static struct library **link_to(struct clew_debugger *debugger, const clew_loaded_module *loaded)
{
    struct library **link = &debugger->libraries;
    while (*link &&
           ((*link)->loaded.module != loaded->module || (*link)->loaded.bias != loaded->bias))
        link = &(*link)->next;
    return link;
}

void libraries_update(struct clew_debugger *debugger)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(debugger->target, &count);
    /* With none the process is dying, and nothing has been unloaded. */
    if (count == 0)
        return;
    for (struct library *library = debugger->libraries; library; library = library->next)
        library->is_present = false;
    for (size_t i = 0; i < count; i++) {
        struct library *library = *link_to(debugger, &modules[i]);
        if (library)
            library->is_present = true;
    }
    for (struct library **link = &debugger->libraries; *link;) {
        if ((*link)->is_present) {
            link = &(*link)->next;
            continue;
        }
        patches_forget(&debugger->tracee, code_of(&(*link)->loaded));
        breakpoints_leave_code(debugger, code_of(&(*link)->loaded));
        watches_leave_module(debugger, &(*link)->loaded);
        drop_library(debugger, link);
    }
    for (size_t i = 0; i < count; i++) {
        struct library **link = link_to(debugger, &modules[i]);
        if (!*link)
            add_library(debugger, link, &modules[i]);
    }
}

void libraries_forget(struct clew_debugger *debugger)
{
    while (debugger->libraries) {
        for (size_t i = 0; i < MARK_COUNT; i++)
            hook_clear(&debugger->tracee, &debugger->libraries->marks[i].hook);
        drop_library(debugger, &debugger->libraries);
    }
}
