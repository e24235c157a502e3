#include "target/self/jit.h"

#include "base/error.h"
#include "base/sync.h"
#include "target/live_map.h"

#define SMALLEST_NAME_BITS 5
#define NAME_SIZES 12

/* What the words of each map's entries mean. */
enum {
    TABLES_ADDRESS,
    TABLES_SIZE,
    FDE_OFFSET
};
enum {
    NAME_ADDRESS,
    NAME_SIZE_CLASS
};
enum {
    FIRST_FDE,
    FIRST_NAME,
    TOKEN
};

/* As with nodes, a name's memory is only ever reused for another name of its size. */
struct name {
    struct name *next_unused;
    _Atomic char text[];
};

struct jit_registry {
    struct lock lock; /* for writers */
    struct arena arena;
    struct live_map fdes;
    struct live_map names;
    struct live_map modules; /* a clew_jit is one of its nodes */
    struct name *unused_names[NAME_SIZES];
};

/* Exported, so that the loader gives libclew and the drop-ins one registry between them. */
CLEW_API struct jit_registry clew_jit_registry_1;
static struct jit_registry *const registry = &clew_jit_registry_1;

static struct cfi_section section_of(struct span tables)
{
    return (struct cfi_section){
        .bytes = tables,
        .address = (uintptr_t)tables.data,
        .address_size = sizeof(void *),
        .big_endian = HOST_IS_BIG_ENDIAN,
    };
}

bool jit_find_fde(uint64_t address, struct unwind_info *info)
{
    struct live_match match;
    if (!live_map_find(&registry->fdes, address, &match))
        return false;
    uint64_t *value = match.entry.value;
    struct cfi_section section =
        section_of((struct span){(const uint8_t *)value[TABLES_ADDRESS], value[TABLES_SIZE]});
    info->bias = 0;
    info->witness = (struct witness){(uintptr_t)&match.node->version, 0, match.version};
    return cfi_read_entry(&section, &value[FDE_OFFSET], &info->fde) == CFI_FDE;
}

static size_t name_capacity(uint64_t size_class)
{
    return (size_t)1 << (SMALLEST_NAME_BITS + size_class);
}

bool jit_find_name(uint64_t address, char *name, size_t size, struct range *function)
{
    for (struct live_match match; size && live_map_find(&registry->names, address, &match);) {
        const struct name *stored = (const struct name *)match.entry.value[NAME_ADDRESS];
        size_t most = min_u64(size, name_capacity(match.entry.value[NAME_SIZE_CLASS])) - 1;
        size_t length = 0;
        while (length < most && (name[length] = stored->text[length]))
            length++;
        name[length] = '\0';
        *function = match.entry.range;
        if (match.node->version == match.version)
            return true;
    }
    return false;
}

static bool add_member(struct live_node *module, size_t list, struct live_map *map,
                       struct live_entry entry)
{
    struct live_node *node = live_map_insert(map, entry, &registry->arena);
    if (!node)
        return false;
    node->sibling = (struct live_node *)module->value[list];
    module->value[list] = (uintptr_t)node;
    return true;
}

static bool add_name(struct live_node *module, const clew_jit_symbol *symbol)
{
    size_t length = strnlen(symbol->name, name_capacity(NAME_SIZES - 1) - 1);
    size_t size_class = 0;
    while (name_capacity(size_class) <= length)
        size_class++;
    struct name **unused = &registry->unused_names[size_class];
    if (!*unused)
        *unused =
            arena_alloc_zeroed(&registry->arena, 1, sizeof **unused + name_capacity(size_class));
    struct name *name = *unused;
    if (!name)
        return false;
    for (size_t i = 0; i < length; i++)
        atomic_store_explicit(&name->text[i], symbol->name[i], memory_order_release);
    name->text[length] = '\0';
    struct live_entry entry = {{symbol->start, symbol->start + symbol->size},
                               {[NAME_ADDRESS] = (uintptr_t)name, [NAME_SIZE_CLASS] = size_class}};
    if (!add_member(module, FIRST_NAME, &registry->names, entry))
        return false;
    *unused = name->next_unused;
    return true;
}

static bool add_fdes(struct live_node *module, struct span tables, uint64_t next, clew_error *error)
{
    struct cfi_section section = section_of(tables);
    for (struct fde fde;;) {
        uint64_t offset = next;
        enum cfi_entry kind = cfi_read_entry(&section, &next, &fde);
        if (kind == CFI_END)
            break;
        if (kind != CFI_FDE || !fde.start || fde.start >= fde.end)
            continue;
        struct live_entry entry = {{fde.start, fde.end},
                                   {[TABLES_ADDRESS] = section.address,
                                    [TABLES_SIZE] = tables.size,
                                    [FDE_OFFSET] = offset}};
        if (!add_member(module, FIRST_FDE, &registry->fdes, entry))
            return fail_no_memory(error);
    }
    return true;
}

static void remove_module(struct live_node *module)
{
    struct live_node *next;
    for (struct live_node *node = (struct live_node *)module->value[FIRST_FDE]; node; node = next) {
        next = node->sibling;
        live_map_remove(&registry->fdes, node);
    }
    for (struct live_node *node = (struct live_node *)module->value[FIRST_NAME]; node;
         node = next) {
        next = node->sibling;
        struct name *name = (struct name *)node->value[NAME_ADDRESS];
        struct name **unused = &registry->unused_names[node->value[NAME_SIZE_CLASS]];
        name->next_unused = *unused;
        *unused = name;
        live_map_remove(&registry->names, node);
    }
    live_map_remove(&registry->modules, module);
}

static struct live_node *add_module(struct live_entry entry, struct span tables, uint64_t offset,
                                    clew_error *error)
{
    struct live_node *module = live_map_insert(&registry->modules, entry, &registry->arena);
    if (!module) {
        fail_no_memory(error);
    } else if (!add_fdes(module, tables, offset, error)) {
        remove_module(module);
        return NULL;
    }
    return module;
}

clew_jit *clew_jit_register(const void *eh_frame, size_t size, const clew_jit_symbol *symbols,
                            size_t count, clew_error *error)
{
    lock_acquire(&registry->lock);
    struct live_node *module =
        add_module((struct live_entry){0}, (struct span){eh_frame, size}, 0, error);
    if (module && size && !module->value[FIRST_FDE]) {
        fail(error, CLEW_ERROR_CORRUPT, "the unwind tables describe no function");
        remove_module(module);
        module = NULL;
    }
    for (size_t i = 0; module && i < count; i++) {
        if (symbols[i].name && symbols[i].size && !add_name(module, &symbols[i])) {
            fail_no_memory(error);
            remove_module(module);
            module = NULL;
        }
    }
    lock_release(&registry->lock);
    return (clew_jit *)module;
}

void clew_jit_remove(clew_jit *jit)
{
    if (!jit)
        return;
    lock_acquire(&registry->lock);
    remove_module((struct live_node *)jit);
    lock_release(&registry->lock);
}

bool jit_register_tables(const void *key, struct span tables, uint64_t offset, void *token)
{
    struct live_entry entry = {{(uintptr_t)key, (uintptr_t)key + 1}, {[TOKEN] = (uintptr_t)token}};
    lock_acquire(&registry->lock);
    bool is_added = add_module(entry, tables, offset, NULL);
    lock_release(&registry->lock);
    return is_added;
}

void *jit_remove_tables(const void *key)
{
    struct live_match match;
    lock_acquire(&registry->lock);
    bool is_found = live_map_find(&registry->modules, (uintptr_t)key, &match);
    if (is_found)
        remove_module(match.node);
    lock_release(&registry->lock);
    return is_found ? (void *)match.entry.value[TOKEN] : NULL;
}
