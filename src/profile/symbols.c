/* The symbol of each site: from a program's tables, the kernel's listing or a JIT's map. */
#include <unistd.h>

#include "module/symbol_tables.h"
#include "module/symbols.h"
#include "profile/profile.h"
#include "target/proc.h"

/* perf's choice among aliases, which gives `malloc` and not `__libc_malloc`. */
static bool is_better_alias(const struct symbol *alias, const struct symbol *rival)
{
    if (alias->is_weak != rival->is_weak)
        return rival->is_weak;
    if (alias->is_local != rival->is_local)
        return rival->is_local;
    size_t underscores = strspn(alias->name, "_");
    size_t rival_underscores = strspn(rival->name, "_");
    if (underscores != rival_underscores)
        return underscores < rival_underscores;
    size_t size = strlen(alias->name);
    return size != strlen(rival->name) ? size > strlen(rival->name)
                                       : strstr(alias->name, "@@") != NULL;
}

static void consider_alias(void *functions, const struct symbol *symbol)
{
    struct symbol *function = table_get(functions, symbol->address);
    if (function && symbol->size == function->size && is_better_alias(symbol, function))
        *function = *symbol;
}

static void find_in_module(struct code_file *file, struct site *const *sites, size_t count,
                           struct arena *arena)
{
    struct clew_module *module = file->sampled.module;
    struct workspace *work = module_borrow_workspace(module);
    if (!work) {
        arena->exhausted = true;
        return;
    }
    size_t known = file->functions.count;
    for (size_t i = 0; i < count; i++) {
        struct symbol symbol;
        if (!module_symbol_at(module, sites[i]->address, work, &symbol))
            continue;
        sites[i]->symbol = symbol.name;
        sites[i]->symbol_address = symbol.address;
        struct symbol *function = table_get(&file->functions, symbol.address);
        if (!function && (function = arena_copy(arena, &symbol, sizeof symbol)))
            table_put(&file->functions, symbol.address, function, arena);
    }
    if (file->functions.count > known)
        symbol_tables_visit(module_symbol_tables(module, work), consider_alias, &file->functions);
    for (size_t i = 0; i < count; i++) {
        const struct symbol *function =
            sites[i]->symbol ? table_get(&file->functions, sites[i]->symbol_address) : NULL;
        sites[i]->symbol = function ? function->name : NULL;
    }
    module_return_workspace(module, work);
    arena->exhausted |= module->exhausted;
}

/* A process that still runs tells whose its map is, and where: it may be in a container. */
static const struct perf_map *read_jit_map(const struct clew_profile *profile, uint32_t pid,
                                           struct arena *arena)
{
    const char *sysroot = profile->files.sysroot;
    bool may_be_running = !sysroot && profile->kernel.is_running;
    const char *status = may_be_running ? proc_read((int)pid, (int)pid, "status", arena) : NULL;
    const struct perf_map *map =
        status ? perf_map_of_process(proc_path((int)pid, (int)pid, "root").text, status, arena)
               : NULL;
    return map && map->names ? map : perf_map_read(sysroot, pid, geteuid(), arena);
}

static void find_in_jit_map(const struct clew_profile *profile, struct code_file *file,
                            struct site *const *sites, size_t count, struct arena *arena)
{
    /* Behind a pipe, the runtime may still be writing it. */
    struct arena scratch = {0};
    bool may_grow = profile->recording.size == 0;
    const struct perf_map *map = file->jit_map;
    if (!map)
        map = read_jit_map(profile, file->pid, may_grow ? &scratch : arena);
    file->jit_map = may_grow ? NULL : map;
    struct table copies = {0};
    for (size_t i = 0; i < count; i++) {
        struct jit_function function = perf_map_find(map, sites[i]->address);
        char *name = table_get(&copies, (uintptr_t)function.name.data);
        if (!name && function.name.size && (name = arena_string(arena, function.name)))
            table_put(&copies, (uintptr_t)function.name.data, name, &scratch);
        sites[i]->symbol = name;
        sites[i]->symbol_address = function.start;
    }
    arena->exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

void find_symbols(struct clew_profile *profile, struct code_file *file, struct site *const *sites,
                  size_t count, struct arena *arena)
{
    if (file->sampled.module)
        find_in_module(file, sites, count, arena);
    else if (file->origin == ORIGIN_JIT)
        find_in_jit_map(profile, file, sites, count, arena);
    else if (file->origin == ORIGIN_KERNEL)
        kernel_find_symbols(&profile->kernel, &profile->sampler->files, sites, count);
}
