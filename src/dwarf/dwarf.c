#include "dwarf/dwarf.h"

/* Bounds the memory that a file of noise can take. */
#define MOST_FLAWS 100000

/* A sound file has each table read once or twice. Small tables can do no harm. */
#define MOST_READINGS 4
#define LEAST_ALLOWANCE (4 * MIB)
#define LEAST_CHARGE 256

const char *dwarf_section_name(enum dwarf_section section, bool is_split)
{
#define AS_NAMES(id, name) [id] = {name, name ".dwo"},
    static const char *const names[][2] = {DWARF_SECTIONS(AS_NAMES)};
#undef AS_NAMES
    return names[section][is_split && section != DEBUG_CU_INDEX && section != DEBUG_TU_INDEX];
}

void dwarf_release(struct dwarf *dwarf)
{
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        section_release(&dwarf->sections[i]);
    arena_release(&dwarf->flaws.arena);
    arena_release(&dwarf->payers.arena);
}

static clew_error record_flaw(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset,
                              const char *what)
{
    const struct section *damaged = &dwarf->sections[section];
    const char *failure = damaged->failure;
    clew_error flaw = {
        .status = failure && damaged->arena.exhausted ? CLEW_ERROR_NO_MEMORY : CLEW_ERROR_CORRUPT,
        .what = failure ? failure : what,
        .path = dwarf->path,
        .section = damaged->name,
        .offset = failure ? damaged->ready : offset,
    };
    uint64_t key = hash_bytes(hash_word(section, flaw.offset), span_of_string(flaw.what));
    struct flaw_list *flaws = &dwarf->flaws;
    lock_acquire(&flaws->lock);
    flaws->errors.arena = &flaws->arena;
    if (flaws->errors.count < MOST_FLAWS && !table_get(&flaws->seen, key) &&
        table_put(&flaws->seen, key, flaws, &flaws->arena))
        VECTOR_PUSH(&flaws->errors, flaw);
    lock_release(&flaws->lock);
    return flaw;
}

void dwarf_complain(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset,
                    const char *what)
{
    problem_note(dwarf->problems, record_flaw(dwarf, section, offset, what));
}

void dwarf_forgive(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset,
                   const char *what)
{
    record_flaw(dwarf, section, offset, what);
}

void *dwarf_shared_entry(struct dwarf *dwarf, struct table *table, uint64_t key, size_t size,
                         struct workspace *work)
{
    lock_acquire(&dwarf->lock);
    void *entry = table_get(table, key);
    if (!entry && (entry = arena_alloc_zeroed(&work->keep, 1, size)))
        table_put(table, key, entry, &work->keep);
    lock_release(&dwarf->lock);
    return entry;
}

void dwarf_charge(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset, uint64_t size)
{
    if (size < LEAST_CHARGE)
        return;
    uint64_t allowance = LEAST_ALLOWANCE;
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        allowance += MOST_READINGS * dwarf->sections[i].size;
    if (atomic_fetch_add(&dwarf->charged, size) + size <= allowance)
        return;
    dwarf_complain(dwarf, section, offset, "so many tables overlap that no more of them are read");
    dwarf->is_overdrawn = true;
}

void dwarf_charge_once(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset,
                       uint64_t size, uint64_t payer)
{
    if (size < LEAST_CHARGE)
        return;
    struct payers *payers = &dwarf->payers;
    uint64_t key = hash_word(hash_word(hash_word(0, section), offset), payer);
    lock_acquire(&payers->lock);
    bool has_paid = table_get(&payers->keys, key) != NULL;
    if (!has_paid)
        table_put(&payers->keys, key, payers, &payers->arena);
    lock_release(&payers->lock);
    if (!has_paid)
        dwarf_charge(dwarf, section, offset, size);
}
