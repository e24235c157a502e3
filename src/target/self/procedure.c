#include "target/self/procedure.h"

#include "target/self/memory.h"

#define FIRST_ENTRIES 64
#define MOST_ENTRIES 32768

/* What an indirect pointer leads to may change when a library is loaded again, so it is read anew.
 */
struct cached_procedure {
    struct witness witness;
    uint64_t start;
    uint64_t lsda;
    uint64_t personality;
    const void *fde;
    uint32_t size;
    uint32_t fde_size : 30;
    uint32_t lsda_is_indirect : 1;
    uint32_t personality_is_indirect : 1;
};

_Static_assert(sizeof(struct cached_procedure) == sizeof(struct rule), "it fills an entry");

static _Alignas(PROBED_PAGE_SIZE) struct cached_rule entries[MOST_ENTRIES];
static struct rule_cache procedures = {entries, FIRST_ENTRIES, MOST_ENTRIES, 0};

/* False if an indirect pointer is not in readable memory. */
static bool place_pointer(const struct unwind_info *info, uint64_t pointer, bool is_indirect,
                          uint64_t *placed)
{
    *placed = pointer ? pointer + info->bias : 0;
    return !is_indirect || self_data_is_readable(*placed, sizeof(uint64_t));
}

/* An FDE's pointers are relative to its place, so a copy in a mapped file is of no use to callers.
 */
static const void *loaded_fde(const struct unwind_info *info)
{
    const struct cfi_section *section = &info->fde.section;
    uint64_t offset = (uint64_t)(info->fde.entry.data - section->bytes.data);
    return section->is_debug_frame ? NULL : (const void *)(info->bias + section->address + offset);
}

static bool summarize(const struct unwind_info *info, struct cached_procedure *summary)
{
    const struct fde *fde = &info->fde;
    *summary = (struct cached_procedure){
        .witness = info->witness,
        .start = fde->start + info->bias,
        .fde = loaded_fde(info),
        .size = (uint32_t)min_u64(fde->end - fde->start, UINT32_MAX),
        .fde_size = fde->entry.size & ((1U << 30) - 1),
        .lsda_is_indirect = fde->lsda && (fde->cie.lsda_encoding & DW_EH_PE_indirect),
        .personality_is_indirect =
            fde->cie.personality && (fde->cie.personality_encoding & DW_EH_PE_indirect),
    };
    return place_pointer(info, fde->lsda, summary->lsda_is_indirect, &summary->lsda) &&
           place_pointer(info, fde->cie.personality, summary->personality_is_indirect,
                         &summary->personality);
}

static ALWAYS_INLINE void expand(const struct cached_procedure *summary, clew_procedure *procedure)
{
    procedure->start = summary->start;
    procedure->end = summary->start + summary->size;
    procedure->lsda = summary->lsda_is_indirect ? read_in_place(summary->lsda) : summary->lsda;
    procedure->personality = summary->personality_is_indirect ? read_in_place(summary->personality)
                                                              : summary->personality;
    procedure->fde = summary->fde;
    procedure->fde_size = summary->fde_size;
}

void self_procedure_expect(uint64_t address)
{
    rule_cache_prefetch(&procedures, address);
}

bool self_procedure_from(const struct unwind_info *info, uint64_t address,
                         clew_procedure *procedure)
{
    struct cached_procedure summary;
    if (!summarize(info, &summary))
        return false;
    __builtin_prefetch((const void *)summary.lsda); /* a personality routine is about to read it */
    if (pc_is_cacheable(address))
        rule_cache_put(&procedures, address, &summary);
    expand(&summary, procedure);
    return true;
}

static NEVER_INLINE bool look_up(struct address_space *space, uint64_t address,
                                 clew_procedure *procedure)
{
    struct unwind_info info;
    return space->find_code(space, address, &info) == CODE_WITH_FDE &&
           self_procedure_from(&info, address, procedure);
}

bool self_procedure_at(struct self_space *self, uint64_t address, clew_procedure *procedure)
{
    struct cached_procedure summary;
    if (!pc_is_cacheable(address) ||
        !rule_cache_get(&procedures, address, &summary, sizeof summary) ||
        (summary.witness.address && !self_is_unchanged(&self->space, summary.witness, address)))
        return look_up(&self->space, address, procedure);
    expand(&summary, procedure);
    return true;
}

bool clew_procedure_at(uintptr_t address, clew_procedure *procedure)
{
    struct self_space self;
    self_space_init_over(&self, 0, 0);
    return self_procedure_at(&self, address, procedure);
}
