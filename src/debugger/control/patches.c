#include "debugger/control/patches.h"

#include <unistd.h>

#include "base/sort.h"
#include "debugger/control/detours.h"
#include "target/proc.h"

#define TRAP (HOST_INSTRUCTIONS->trap)
#define TRAP_SIZE (HOST_INSTRUCTIONS->trap_size)

int open_memory(int pid, int thread_id)
{
    return open(proc_path(pid, thread_id, "mem").text, O_RDWR | O_CLOEXEC);
}

bool write_memory(int memory, uint64_t address, const void *bytes, size_t size)
{
    return pwrite(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static size_t patches_before(const struct tracee *tracee, uint64_t address)
{
    const struct vector *all = &tracee->patches;
    return address ? count_at_most(all->items, all->count, sizeof(struct patch_entry), address - 1)
                   : 0;
}

/* NULL past the last, and for one at or after `end`. */
static struct patch *nth_patch(const struct tracee *tracee, size_t index, uint64_t end)
{
    const struct patch_entry *entries = tracee->patches.items;
    return index < tracee->patches.count && entries[index].address < end ? entries[index].patch
                                                                         : NULL;
}

static size_t first_patch_over(const struct tracee *tracee, uint64_t address)
{
    return patches_before(tracee, address - min_u64(address, TRAP_SIZE - 1U));
}

struct patch *patch_at(const struct tracee *tracee, uint64_t address)
{
    return nth_patch(tracee, patches_before(tracee, address), address + 1);
}

struct hook *hooks_at(const struct tracee *tracee, uint64_t address)
{
    const struct patch *patch = patch_at(tracee, address);
    return patch ? patch->hooks : NULL;
}

void patches_forget(struct tracee *tracee, struct range code)
{
    size_t first = patches_before(tracee, code.start);
    size_t count = 0;
    for (struct patch *patch; (patch = nth_patch(tracee, first + count, code.end)); count++) {
        for (struct hook *hook = patch->hooks; hook; hook = hook->next)
            hook->patch = NULL;
        patch->next_spare = tracee->spare_patches;
        tracee->spare_patches = patch;
    }
    vector_remove(&tracee->patches, first, count, sizeof(struct patch_entry));
    detours_forget(tracee, code);
}

bool patches_start(struct tracee *tracee, int thread_id)
{
    patches_forget(tracee, (struct range){0, UINT64_MAX});
    if (tracee->memory >= 0)
        close(tracee->memory);
    tracee->memory = open_memory(tracee->pid, thread_id);
    return tracee->memory >= 0;
}

static struct patch *find_or_add_patch(struct tracee *tracee, uint64_t address)
{
    struct patch_entry entry = {address, patch_at(tracee, address)};
    if (entry.patch)
        return entry.patch;
    if ((entry.patch = tracee->spare_patches))
        tracee->spare_patches = entry.patch->next_spare;
    else if (!(entry.patch = ARENA_NEW(&tracee->arena, struct patch)))
        return NULL;
    *entry.patch = (struct patch){.address = address};
    return VECTOR_INSERT(&tracee->patches, patches_before(tracee, address), entry) ? entry.patch
                                                                                   : NULL;
}

static bool write_patch(const struct tracee *tracee, const struct patch *patch, bool is_lifted)
{
    const uint8_t *bytes = is_lifted || tracee->borrower ? patch->original : TRAP;
    return write_memory(tracee->memory, patch->address, bytes, TRAP_SIZE);
}

bool hook_set(struct tracee *tracee, struct hook *hook, uint64_t address)
{
    hook_clear(tracee, hook);
    struct patch *patch = find_or_add_patch(tracee, address);
    if (!patch || (!patch->hooks && (file_read_at(tracee->memory, patch->original, TRAP_SIZE,
                                                  address) != TRAP_SIZE ||
                                     !write_patch(tracee, patch, false))))
        return false;
    hook->patch = patch;
    hook->next = patch->hooks;
    patch->hooks = hook;
    return true;
}

/* The code may have been replaced since, as a JIT's is. */
static void restore(int memory, const struct patch *patch)
{
    uint8_t now[LONGEST_TRAP];
    if (file_read_at(memory, now, TRAP_SIZE, patch->address) == TRAP_SIZE &&
        memcmp(now, TRAP, TRAP_SIZE) == 0)
        write_memory(memory, patch->address, patch->original, TRAP_SIZE);
}

void hook_clear(struct tracee *tracee, struct hook *hook)
{
    struct patch *patch = hook->patch;
    if (!patch)
        return;
    struct hook **link = &patch->hooks;
    while (*link != hook)
        link = &(*link)->next;
    *link = hook->next;
    hook->patch = NULL;
    if (!patch->hooks)
        restore(tracee->memory, patch);
}

void patch_lift(struct tracee *tracee, const struct patch *patch, bool is_lifted)
{
    if (patch && patch->hooks)
        write_patch(tracee, patch, is_lifted);
}

void patches_lift(struct tracee *tracee, bool are_lifted)
{
    for (size_t i = 0; i < tracee->patches.count; i++)
        patch_lift(tracee, nth_patch(tracee, i, UINT64_MAX), are_lifted);
}

/* A child may have been copied while a patch was in that has gone from its parent since. */
void patches_undo(const struct tracee *tracee, int memory)
{
    for (size_t i = 0; i < tracee->patches.count; i++)
        restore(memory, nth_patch(tracee, i, UINT64_MAX));
    detours_undo(tracee, memory);
}

void patches_hide(const struct tracee *tracee, uint64_t address, uint8_t *bytes, size_t size)
{
    const struct patch *patch;
    for (size_t i = first_patch_over(tracee, address);
         (patch = nth_patch(tracee, i, address + size)); i++) {
        for (size_t j = 0; patch->hooks && j < TRAP_SIZE; j++) {
            if (patch->address + j - address < size)
                bytes[patch->address + j - address] = patch->original[j];
        }
    }
}

bool write_under_patches(struct tracee *tracee, uint64_t address, struct span bytes)
{
    bool is_written = write_memory(tracee->memory, address, bytes.data, bytes.size);
    uint64_t end = address + bytes.size;
    /* Any instruction that reaches into those bytes may be another now. */
    size_t first = patches_before(tracee, address - min_u64(address, CODE_WINDOW));
    struct patch *patch;
    for (size_t i = first; is_written && (patch = nth_patch(tracee, i, end)); i++) {
        for (size_t j = 0; j < TRAP_SIZE; j++) {
            if (patch->address + j - address < bytes.size)
                patch->original[j] = bytes.data[patch->address + j - address];
        }
        patch->detour = (struct detour){0};
        patch->is_unmovable = false;
        patch_lift(tracee, patch, false);
    }
    return is_written;
}

void read_unpatched(struct tracee *tracee, uint64_t address, uint8_t code[CODE_WINDOW])
{
    memset(code, 0, CODE_WINDOW);
    patches_hide(tracee, address, code, file_read_at(tracee->memory, code, CODE_WINDOW, address));
}

struct instruction instruction_at(struct tracee *tracee, uint64_t address)
{
    uint8_t code[CODE_WINDOW];
    read_unpatched(tracee, address, code);
    return HOST_INSTRUCTIONS->decode(code, address);
}
