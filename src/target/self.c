#include "target/self.h"

#include "base/table.h"
#include "target/self_jit.h"
#include "target/self_memory.h"
#include "target/self_tables.h"

struct cached_rule self_cached_rules[SELF_CACHE_ENTRIES];

static struct rule_cache self_cache = {self_cached_rules, SELF_CACHE_ENTRIES};

static bool probe(struct self_space *self, uint64_t address, size_t size)
{
    /* Past a signal frame, the walk may have come back to the thread's own stack. */
    if (self->stack.start == self->stack.end)
        self->stack = self_stack_around(address);
    if (range_covers(self->stack, address, size))
        return true;
    if (!self_can_read(address, size))
        return false;
    self->probed = (struct range){align_down(address, PROBED_PAGE_SIZE),
                                  align_up(address + size, PROBED_PAGE_SIZE)};
    return true;
}

/* A walk reads other functions' frames, and a corrupt one their red zones too. */
__attribute__((no_sanitize("address", "thread"))) static bool
read_self(struct address_space *space, uint64_t address, void *buffer, size_t size)
{
    struct self_space *self = CONTAINER_OF(space, struct self_space, space);
    if (!range_covers(self->stack, address, size) && !range_covers(self->probed, address, size) &&
        !probe(self, address, size))
        return false;
    if (size == sizeof(uint64_t)) {
        *(unaligned_u64 *)buffer = *(const unaligned_u64 *)address;
        return true;
    }
    /* Not memcpy, which a program's sanitizer would intercept. */
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)buffer)[i] = ((const volatile uint8_t *)address)[i];
    return true;
}

static struct witness witness_of(struct span bytes)
{
    return (struct witness){(uintptr_t)bytes.data, (uint32_t)bytes.size,
                            (uint32_t)(hash_bytes(0, bytes) >> 32)};
}

/* The build id vouches for the whole image. Without one, each FDE vouches for itself. */
static struct witness choose_witness(const struct image *image, const struct unwind_info *info,
                                     uint64_t address)
{
    if (image->is_permanent)
        return (struct witness){0};
    struct span build_id = image_build_id(image);
    if (build_id.size)
        return witness_of(build_id);
    if (image_segment_at(image, (uintptr_t)info->fde.entry.data))
        return witness_of(info->fde.entry);
    /* The FDE is from the file, so the function's code up to the pc stands in for it. */
    uint64_t start = info->fde.start + info->bias;
    return witness_of((struct span){(const uint8_t *)start, address + 1 - start});
}

static enum code_kind find_code(struct address_space *space, uint64_t address,
                                struct unwind_info *info)
{
    (void)space;
    if (jit_find_fde(address, info))
        return CODE_WITH_FDE;
    struct image image;
    if (!self_image_at(address, &image))
        return self_can_read(address, 1) ? CODE_WITHOUT_FDE : NOT_CODE; /* a JIT's, perhaps */
    if (!(image_segment_at(&image, address)->p_flags & PF_X))
        return NOT_CODE;
    if (!image_find_fde(&image, address, info))
        return CODE_WITHOUT_FDE;
    info->witness = choose_witness(&image, info, address);
    return CODE_WITH_FDE;
}

bool self_check_witness(struct self_space *self, struct witness witness)
{
    if (!witness.size)
        return *(const _Atomic uint32_t *)witness.address == witness.hash;
    struct span bytes = {(const uint8_t *)witness.address, witness.size};
    if (memcmp(&self->checked[1], &witness, sizeof witness) != 0 &&
        (!self_image_can_read(witness.address, witness.size) ||
         witness_of(bytes).hash != witness.hash))
        return false;
    self->checked[1] = self->checked[0];
    self->checked[0] = witness;
    return true;
}

static bool is_unchanged(struct address_space *space, struct witness witness)
{
    return self_is_unchanged(CONTAINER_OF(space, struct self_space, space), witness);
}

void self_space_init(struct self_space *self, uint64_t sp)
{
    *self = (struct self_space){
        .space =
            {
                .arch = HOST_ARCH,
                .big_endian = HOST_IS_BIG_ENDIAN,
                .address_mask = HOST_SIGNS_RETURN_ADDRESSES ? host_address_mask() : UINT64_MAX,
                .cache = &self_cache,
                .read = read_self,
                .find_code = find_code,
                .is_unchanged = is_unchanged,
            },
        .stack = self_stack_around(sp),
    };
}
