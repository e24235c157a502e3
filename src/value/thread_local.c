/*
 * Where a thread keeps a module's thread-local variables. The program's are at a distance from the
 * thread pointer that the ABI fixes. For a library's, the loader's own structures must be read.
 */
#include <elf.h>

#include "value/linked_modules.h"
#include "value/location.h"
#include "value/symbols.h"

#define MOST_SLOT_ARRAYS 10000
#define AARCH64_CONTROL_BLOCK 16
#define PPC64_THREAD_POINTER_BIAS 0x7000

struct storage {
    clew_target *target;
    const struct arch *arch;
    uint64_t thread_pointer;
    const struct linked_module *modules;
    size_t module_count;
    bool failed; /* sticks, as a cursor's does */
};

static uint64_t word_at(struct storage *storage, uint64_t address, int64_t index)
{
    uint64_t word = 0;
    storage->failed =
        storage->failed ||
        !target_read_word(storage->target, address + (uint64_t)index * storage->arch->address_size,
                          &word);
    return storage->failed ? 0 : word;
}

static const struct object_segment *segment_of(const clew_module *module, uint32_t type)
{
    return object_find_segment(&module->program->object, type);
}

static bool grows_down(const struct arch *arch)
{
    return arch->machine == EM_X86_64 || arch->machine == EM_386;
}

static uint64_t origin(const struct storage *storage)
{
    return storage->thread_pointer -
           (storage->arch->machine == EM_PPC64 ? PPC64_THREAD_POINTER_BIAS : 0);
}

/* The block is aligned as its image in the file is. */
static uint64_t program_block(const struct storage *storage, const struct object_segment *image)
{
    uint64_t mask = max_u64(image->alignment, 1) - 1;
    if (grows_down(storage->arch))
        return origin(storage) - image->memory_size -
               ((-image->address - image->memory_size) & mask);
    uint64_t gap = storage->arch->machine == EM_AARCH64 ? AARCH64_CONTROL_BLOCK : 0;
    return origin(storage) + gap + ((image->address - gap) & mask);
}

/* `*number` counts the modules with thread-locals up to it, which is how musl numbers them. */
static uint64_t link_map_of(const struct storage *storage, const clew_module *module,
                            uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < storage->module_count; i++) {
        *number += segment_of(storage->modules[i].loaded->module, PT_TLS) != NULL;
        if (storage->modules[i].loaded->module == module)
            return storage->modules[i].link_map;
    }
    return 0;
}

static uint64_t address_of(const struct storage *storage, const char *name)
{
    uint64_t address;
    for (size_t i = 0; i < storage->module_count; i++) {
        if (exported_address(storage->target, storage->modules[i].loaded->module, name, &address))
            return address + storage->modules[i].loaded->bias;
    }
    return 0;
}

/* For libthread_db, glibc describes each member with three numbers, of which the last is its
 * offset. */
static uint64_t member_offset(struct storage *storage, const char *descriptor)
{
    uint64_t offset = 0;
    uint64_t address = address_of(storage, descriptor);
    storage->failed |=
        !address || !space_read_number(&storage->target->space->unwinding,
                                       address + 2 * sizeof(uint32_t), sizeof(uint32_t), &offset);
    return offset;
}

/* When the module that now has that number was loaded. The slots are pairs in a list of arrays. */
static uint64_t generation_of(struct storage *storage, uint64_t number)
{
    enum {
        LENGTH,
        NEXT,
        SLOTS
    };
    uint64_t offset = member_offset(storage, "_thread_db_rtld_global__dl_tls_dtv_slotinfo_list");
    uint64_t list = word_at(storage, address_of(storage, "_rtld_global") + offset, 0);
    for (int i = 0; list && i < MOST_SLOT_ARRAYS && number >= word_at(storage, list, LENGTH); i++) {
        number -= word_at(storage, list, LENGTH);
        list = word_at(storage, list, NEXT);
    }
    return word_at(storage, list, (int64_t)(SLOTS + 2 * number));
}

static uint64_t glibc_block(struct storage *storage, uint64_t map)
{
    uint64_t none = all_ones(storage->arch->address_size);
    uint64_t offset =
        word_at(storage, map + member_offset(storage, "_thread_db_link_map_l_tls_offset"), 0);
    if (offset && offset < none - 1)
        return grows_down(storage->arch) ? origin(storage) - offset : origin(storage) + offset;
    uint64_t number =
        word_at(storage, map + member_offset(storage, "_thread_db_link_map_l_tls_modid"), 0);
    int place = grows_down(storage->arch)              ? 1
                : storage->arch->machine == EM_AARCH64 ? 0
                : storage->arch->machine == EM_PPC64   ? -1
                                                       : -2;
    uint64_t vector = word_at(storage, origin(storage), place);
    /* A thread catches up with dlopen only when it first touches such a variable. */
    if (word_at(storage, vector, 0) < generation_of(storage, number))
        return 0;
    uint64_t block = word_at(storage, vector, (int64_t)(2 * number));
    return block == none ? 0 : block;
}

static uint64_t library_block(struct storage *storage, const clew_module *module)
{
    uint64_t number;
    uint64_t map = link_map_of(storage, module, &number);
    if (!map)
        return 0;
    if (!address_of(storage, "_dl_debug_addr"))
        return glibc_block(storage, map);
    if (storage->arch->machine != EM_AARCH64 && !grows_down(storage->arch))
        return 0;
    uint64_t vector = word_at(storage, storage->thread_pointer, grows_down(storage->arch) ? 1 : -1);
    return word_at(storage, vector, (int64_t)number);
}

static uint64_t find_block(clew_target *target, int thread_id, const clew_module *module)
{
    struct storage storage = {.target = target, .arch = target_arch(target)};
    storage.modules = linked_modules(target, &storage.module_count);
    const struct object_segment *image = segment_of(module, PT_TLS);
    if (!image || !storage.module_count ||
        !target_thread_pointer(target, thread_id, &storage.thread_pointer) ||
        !storage.thread_pointer)
        return 0;
    uint64_t block = module == storage.modules[0].loaded->module ? program_block(&storage, image)
                                                                 : library_block(&storage, module);
    return storage.failed ? 0 : block;
}

/*
 * In split DWARF gcc asks the linker for the variable's address. bfd and mold give its place in the
 * image that threads copy, and gold and lld give the offset. False if it could be either.
 */
static bool settle_offset(clew_die variable, uint64_t *offset)
{
    const struct unit *unit = variable.unit;
    const struct object_segment *image = segment_of(variable.dwarf->module, PT_TLS);
    if (!unit->skeleton || !image || *offset - image->address >= image->memory_size ||
        !string_starts_with(die_producer(variable), "GNU "))
        return true;
    bool may_be_offset = *offset < image->memory_size;
    *offset -= image->address;
    return !may_be_offset;
}

bool thread_local_address(struct setting setting, clew_die variable, uint64_t offset,
                          uint64_t *address)
{
    clew_module *module = variable.dwarf->module;
    if (!settle_offset(variable, &offset))
        return false;
    const clew_thread *thread =
        setting.thread ? setting.thread : clew_target_thread(setting.target, 0);
    uint64_t block = thread ? find_block(setting.target, thread->id, module) : 0;
    *address = block + offset;
    return block != 0;
}
