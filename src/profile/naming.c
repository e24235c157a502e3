/* Naming the new sites: their symbols and inlined calls side by side, and then readable names. */
#include "base/path.h"
#include "base/sort.h"
#include "profile/profile.h"
#include "symbolize/batch.h"
#include "symbolize/demangle.h"

#define SPELLINGS_PER_TASK 256

/* The sites of one file. Those of the kernel's files go together, since they share its listing. */
struct group {
    struct site **sites;
    size_t count;
};

struct pass {
    struct clew_profile *profile;
    struct arena scratch;
    unsigned worker_count;
    bool wants_inlines;
    struct site **sites; /* by group */
    size_t count;
    struct vector groups;
    struct batch *batch;
    clew_locations *locations; /* for each site */
    struct vector spellings;   /* of struct spelling *: the new ones */
};

struct keyed_site {
    uint64_t key;
    struct site *site;
};

static bool group_sites(struct pass *pass)
{
    const struct vector *list = &pass->profile->sites.list;
    struct site *const *all = list->items;
    size_t most = list->count - pass->profile->naming.named;
    struct keyed_site *keyed = ARENA_ARRAY(&pass->scratch, struct keyed_site, most);
    pass->sites = ARENA_ARRAY(&pass->scratch, struct site *, most);
    if (!keyed || !pass->sites)
        return false;
    for (size_t i = list->count - most; i < list->count; i++) {
        const struct code_file *file = all[i]->file;
        if (file)
            keyed[pass->count++] =
                (struct keyed_site){file->origin == ORIGIN_KERNEL ? 0 : 1 + file->id, all[i]};
    }
    sort_by_key(keyed, pass->count, sizeof *keyed, &pass->scratch);
    for (size_t first = 0, end; first < pass->count; first = end) {
        for (end = first; end < pass->count && keyed[end].key == keyed[first].key; end++)
            pass->sites[end] = keyed[end].site;
        struct group group = {pass->sites + first, end - first};
        VECTOR_PUSH(&pass->groups, group);
    }
    return !pass->scratch.exhausted;
}

/* With no inlined calls wanted, the symbolizer is still asked where there is no symbol. */
static bool prepare_batch(struct pass *pass)
{
    pass->batch = batch_new(pass->count);
    for (size_t i = 0; pass->batch && i < pass->count; i++) {
        const struct site *site = pass->sites[i];
        pass->batch->items[i].module = site->symbol ? NULL : site->file->sampled.module;
        pass->batch->items[i].address = site->address;
    }
    return pass->batch != NULL;
}

static void run_batch(struct pass *pass)
{
    bool shows_lines = pass->profile->request.format == CLEW_PROFILE_PPROF;
    unsigned flags =
        (shows_lines ? 0 : CLEW_NAMES_ONLY) | (pass->worker_count > 1 ? CLEW_USE_THREADS : 0);
    pass->locations = batch_run(pass->batch, flags, NULL);
}

static void look_up(void *context, size_t task, unsigned worker)
{
    struct pass *pass = context;
    if (task == 0) {
        if (pass->batch)
            run_batch(pass);
        return;
    }
    const struct group *group = (const struct group *)pass->groups.items + task - 1;
    find_symbols(pass->profile, group->sites[0]->file, group->sites, group->count,
                 &pass->profile->naming.arenas[worker]);
}

static bool look_up_all(struct pass *pass)
{
    if (pass->wants_inlines && !prepare_batch(pass))
        return false;
    workers_run(pass->worker_count, 1 + pass->groups.count, look_up, pass);
    if (!pass->wants_inlines && prepare_batch(pass))
        run_batch(pass);
    return pass->locations != NULL;
}

static const struct spelling *spelling_of(struct pass *pass, struct code_file *file,
                                          const char *raw)
{
    struct clew_profile *profile = pass->profile;
    raw = raw && *raw ? raw : NULL;
    uint64_t key = raw ? (uintptr_t)raw : (uintptr_t)file;
    struct spelling *spelling = table_get(&profile->naming.spellings, key);
    if (spelling || !(spelling = ARENA_NEW(&profile->arena, struct spelling)))
        return spelling;
    *spelling = (struct spelling){.raw = raw, .file = file};
    file->has_names |= raw != NULL;
    table_put(&profile->naming.spellings, key, spelling, &profile->arena);
    VECTOR_PUSH(&pass->spellings, spelling);
    return spelling;
}

static void give_frames(struct pass *pass, struct site *site, const clew_location *location)
{
    const clew_source_frame *found = location->frames;
    uint32_t count = location->frame_count;
    if (count > 1 && !pass->wants_inlines) {
        found += count - 1;
        count = 1;
    }
    if (!site->symbol && count) {
        site->symbol = found[count - 1].function;
        site->symbol_address = location->function_address;
    }
    site->frame_count = count ? count : 1;
    site->frames = ARENA_ARRAY(&pass->profile->arena, struct site_frame, site->frame_count);
    for (size_t i = 0; site->frames && i < site->frame_count; i++) {
        const char *raw = i + 1 < site->frame_count ? found[i].function : site->symbol;
        site->frames[i] =
            (struct site_frame){spelling_of(pass, site->file, raw), count ? found[i].file : NULL,
                                count ? found[i].line : 0};
    }
}

static void make_readable(void *context, size_t task, unsigned worker)
{
    struct pass *pass = context;
    struct spelling **spellings = pass->spellings.items;
    struct arena *arena = &pass->profile->naming.arenas[worker];
    size_t end = min_u64((task + 1) * SPELLINGS_PER_TASK, pass->spellings.count);
    for (size_t i = task * SPELLINGS_PER_TASK; i < end; i++) {
        const char *raw = spellings[i]->raw;
        spellings[i]->readable = raw ? demangle(raw, arena, DEMANGLE_NAME_ONLY) : NULL;
    }
}

/* Code with no name goes by its file's, as "[libz.so.1]". */
static const char *stand_in_for(const struct code_file *file, struct arena *arena)
{
    const char *name = path_base_name(file->sampled.path);
    return file->origin == ORIGIN_JIT ? "[jit]"
           : name[0] == '['           ? name
                                      : ARENA_CONCAT(arena, "[", name, "]");
}

static void give_names(struct pass *pass)
{
    size_t count = pass->spellings.count;
    workers_run(pass->worker_count, (count + SPELLINGS_PER_TASK - 1) / SPELLINGS_PER_TASK,
                make_readable, pass);
    struct spelling **spellings = pass->spellings.items;
    for (size_t i = 0; i < count; i++) {
        const struct code_file *file = spellings[i]->file;
        const char *text =
            spellings[i]->raw ? spellings[i]->readable : stand_in_for(file, &pass->scratch);
        if (text)
            spellings[i]->name = sites_name(&pass->profile->sites, text, file->origin, file);
    }
}

bool name_sites(struct clew_profile *profile, bool wants_inlines)
{
    struct naming *naming = &profile->naming;
    if (naming->named == profile->sites.list.count)
        return true;
    tell_progress(profile, (clew_profile_progress){.places_to_name =
                                                       profile->sites.list.count - naming->named});
    struct pass pass = {.profile = profile,
                        .wants_inlines = wants_inlines,
                        .worker_count = profile->request.use_threads ? workers_available() : 1};
    pass.groups = pass.spellings = vector_in(&pass.scratch);
    bool is_named = group_sites(&pass) && look_up_all(&pass);
    if (is_named) {
        for (size_t i = 0; i < pass.count; i++)
            give_frames(&pass, pass.sites[i], &pass.locations->items[i]);
        give_names(&pass);
        naming->named = profile->sites.list.count;
    }
    if (pass.locations && !VECTOR_PUSH(&naming->answers, pass.locations))
        clew_locations_free(pass.locations);
    is_named &=
        !pass.scratch.exhausted && !profile->arena.exhausted && !profile->kernel.arena.exhausted;
    for (size_t i = 0; i < MOST_WORKERS; i++)
        is_named &= !naming->arenas[i].exhausted;
    arena_release(&pass.scratch);
    return is_named;
}

void naming_release(struct naming *naming)
{
    clew_locations **answers = naming->answers.items;
    for (size_t i = 0; i < naming->answers.count; i++)
        clew_locations_free(answers[i]);
    for (size_t i = 0; i < MOST_WORKERS; i++)
        arena_release(&naming->arenas[i]);
}
