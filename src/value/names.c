#include "value/names.h"

#include "query/scan.h"
#include "query/types.h"
#include "value/language.h"
#include "value/linked_modules.h"

/* How well a DIE answers to a name. From VISIBLE up, the nearer its scope the higher. */
enum {
    NO_MATCH,
    DECLARED,
    OPTIMIZED_OUT,
    OUT_OF_SCOPE, /* but a using-directive may bring it in */
    OTHER_FILES,  /* a static */
    VISIBLE,
};

struct choice {
    const struct viewpoint *from;
    const char *name;
    char scope[MOST_NAME_SIZE]; /* the qualified name of the function that asks */
    clew_die best;
    size_t rank;
};

static const unsigned global_tags[] = {DW_TAG_variable, DW_TAG_subprogram, DW_TAG_enumerator,
                                       DW_TAG_constant, DW_TAG_member};

struct viewpoint viewpoint_of(clew_target *target, clew_frame *frame)
{
    const struct spot *spot = frame ? frame->activation->spot : NULL;
    return (struct viewpoint){target, spot ? spot->module : NULL, clew_frame_function(frame)};
}

static uint64_t miss_key(clew_target *target, uint64_t key)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(target, &count);
    for (size_t i = 0; i < count; i++)
        key = hash_word(key, (uintptr_t)modules[i].module);
    return key;
}

bool call_has_missed(clew_frame *frame, uint64_t key)
{
    const struct call *call = frame_call(frame);
    return call && call->misses.count &&
           table_get(&call->misses, miss_key(clew_frame_target(frame), key));
}

void call_note_miss(clew_frame *frame, uint64_t key)
{
    struct call *call = frame_call(frame);
    if (call)
        table_put(&call->misses, miss_key(clew_frame_target(frame), key), call,
                  frame->activation->spot->module->arena);
}

/* As the source would write it: without anonymous and inline namespaces. */
static const char *source_name(clew_die die, char *buffer, size_t size)
{
    const char *names[MOST_SCOPES];
    size_t count = 0;
    for (size_t i = 0; die.tag && i < MOST_SCOPES; i++, die = qualifier_of(die)) {
        names[count] = clew_die_name(die);
        count += names[count] && !clew_die_own_attribute(die, DW_AT_export_symbols).number;
    }
    struct writer writer = writer_to_string(buffer, size);
    while (count) {
        write_string(&writer, names[--count]);
        write_string(&writer, count ? "::" : "");
    }
    return writer_string(&writer);
}

/* How many characters of the asker's scope the DIE needs before the name; -1 if others. */
static ptrdiff_t shared_scope(const struct choice *choice, clew_die die)
{
    char buffer[MOST_NAME_SIZE];
    if (language_of(die, &language_cxx) == &language_c)
        return 0;
    const char *own = source_name(die, buffer, sizeof buffer);
    ptrdiff_t extra = (ptrdiff_t)strlen(own) - (ptrdiff_t)strlen(choice->name);
    if (extra <= 0 || strcmp(own + extra, choice->name) != 0)
        return 0;
    return strncmp(own, choice->scope, (size_t)extra) == 0 ? extra : -1;
}

static size_t rank_of(const struct choice *choice, clew_die die)
{
    uint64_t address;
    bool is_type = is_type_tag(die.tag);
    bool has_value = is_type || clew_die_attribute(die, DW_AT_const_value).kind;
    if (die.tag == DW_TAG_subprogram && !clew_die_address(die, &address))
        return NO_MATCH;
    if (die.tag == DW_TAG_member && !has_value)
        return NO_MATCH;
    ptrdiff_t shared = shared_scope(choice, die);
    if (die.tag == DW_TAG_variable && !has_value && !clew_die_attribute(die, DW_AT_location).kind)
        return shared < 0 ? NO_MATCH : is_declaration(die) ? DECLARED : OPTIMIZED_OUT;
    if (shared < 0)
        return OUT_OF_SCOPE;
    bool is_own = die.unit == choice->from->function.unit;
    if (!is_own && !shared && die.tag != DW_TAG_enumerator && !is_type &&
        !clew_die_attribute(die, DW_AT_external).number)
        return OTHER_FILES;
    return VISIBLE + 2 * (size_t)shared + is_own;
}

static void consider(struct choice *choice, clew_die die)
{
    size_t rank = rank_of(choice, die);
    /* A static of the asker's own file hides others even when it is gone. */
    if (rank == OPTIMIZED_OUT && die.unit == choice->from->function.unit)
        rank = VISIBLE;
    if (rank > choice->rank) {
        choice->best = die;
        choice->rank = rank;
    }
}

static bool has_tag(const clew_search *search, unsigned tag)
{
    for (size_t i = 0; i < search->tag_count; i++) {
        if (search->tags[i] == tag)
            return true;
    }
    return false;
}

/* Most names are found here, without a look at any other unit. */
static void search_own_unit(struct choice *choice, const clew_search *search)
{
    static const struct string_filter no_filter;
    clew_die function = choice->from->function;
    struct query query;
    struct matcher matcher;
    if (!function.tag || !query_begin(&query, function.dwarf))
        return;
    source_name(function, choice->scope, sizeof choice->scope);
    struct vector offsets = vector_in(&query.work->scratch);
    matcher_init(&matcher, search, &query.work->scratch);
    matcher.filter = &no_filter;
    scan_unit(function.unit, &matcher, search->outer_only, &offsets, query.work);
    for (size_t i = 0; i < offsets.count; i++) {
        clew_die die = public_die_at(&query, function.unit, ((uint64_t *)offsets.items)[i]);
        if (has_tag(search, die.tag) && !(search->definitions_only && is_declaration(die)) &&
            matcher_accepts_scopes(&matcher, die))
            consider(choice, die);
    }
    matcher_release(&matcher);
    query_end(&query);
}

/* Kept, by the name as the user wrote it. */
static clew_dies search_module(struct module_values *module, const clew_search *search,
                               uint64_t key)
{
    clew_dies *kept = module && module->dwarf ? table_get(&module->names, key) : NULL;
    if (kept || !module || !module->dwarf)
        return kept ? *kept : (clew_dies){0};
    clew_dies *found = clew_dwarf_find(dwarf_to_search(module), search, NULL);
    clew_dies copy = {0};
    if (found &&
        (copy.items = arena_copy(module->arena, found->items, found->count * sizeof(clew_die))))
        copy.count = found->count;
    clew_dies_free(found);
    if (copy.items && (kept = arena_copy(module->arena, &copy, sizeof copy)))
        table_put(&module->names, key, kept, module->arena);
    return copy;
}

static void search_modules(struct choice *choice, const clew_search *search, uint64_t key)
{
    clew_target *target = choice->from->target;
    struct module_values *module = choice->from->module;
    for (size_t i = 0; choice->rank < VISIBLE; i++) {
        clew_dies found = search_module(module, search, key);
        for (size_t j = 0; j < found.count; j++)
            consider(choice, found.items[j]);
        size_t count = 0;
        const struct linked_module *modules =
            choice->rank < VISIBLE ? linked_modules(target, &count) : NULL;
        if (i >= count)
            break;
        module = values_of_module(target, modules[i].loaded->module);
    }
}

static clew_die choose(const struct viewpoint *from, const clew_search *search, uint64_t key)
{
    struct choice choice;
    choice.from = from;
    choice.name = search->name;
    choice.scope[0] = '\0';
    choice.best = (clew_die){0};
    choice.rank = NO_MATCH;
    search_own_unit(&choice, search);
    search_modules(&choice, search, key);
    return choice.best;
}

clew_die global_die_named(const struct viewpoint *from, const char *name)
{
    clew_search search = {
        .name = name, .tags = global_tags, .tag_count = COUNT_OF(global_tags), .outer_only = true};
    return choose(from, &search, name_key(name));
}

static clew_die type_die_seen_from(const struct viewpoint *from, const char *name)
{
    clew_search search = clew_type_search(name);
    search.definitions_only = search.outer_only = true;
    /* Every unit may define it, and all alike. */
    search.limit = 1;
    return choose(from, &search, ~name_key(name));
}

clew_die type_die_named(clew_target *target, clew_module *first, const char *name)
{
    return type_die_seen_from(&(struct viewpoint){target, values_of_module(target, first), {0}},
                              name);
}

struct local_type {
    clew_search search;
    clew_die found;
};

static bool take_local_type(void *context, clew_die die, size_t depth)
{
    (void)depth;
    struct local_type *wanted = context;
    const char *name = has_tag(&wanted->search, die.tag) ? clew_die_name(die) : NULL;
    if (name && strcmp(name, wanted->search.name) == 0)
        wanted->found = die;
    return !wanted->found.tag;
}

struct type *type_find(clew_target *target, clew_frame *frame, const char *name)
{
    struct call *call = frame_call(frame);
    struct type *type = call ? table_get(&call->types, name_key(name)) : NULL;
    if (type || call_has_missed(frame, ~name_key(name)))
        return type;
    struct viewpoint from = viewpoint_of(target, frame);
    struct local_type local = {.search = clew_type_search(name)};
    clew_die origin = clew_die_own_attribute(from.function, DW_AT_abstract_origin).die;
    clew_die_walk(origin.tag ? origin : from.function, take_local_type, &local);
    clew_die die = local.found.tag ? local.found : type_die_seen_from(&from, name);
    type = die.tag ? type_from_die(target, die) : NULL;
    if (!die.tag)
        call_note_miss(frame, ~name_key(name));
    if (type && call)
        table_put(&call->types, name_key(name), type, from.module->arena);
    return type;
}
