#include "target/self/space.h"

#include "base/table.h"
#include "target/self/jit.h"
#include "target/self/memory.h"
#include "target/self/tables.h"

#define FIRST_CACHE_ENTRIES 64
#define MOST_CACHE_ENTRIES 65536

static _Alignas(PROBED_PAGE_SIZE) struct cached_rule cache_entries[MOST_CACHE_ENTRIES];
struct rule_cache self_rules = {cache_entries, FIRST_CACHE_ENTRIES, MOST_CACHE_ENTRIES, 0};

static bool is_executable(const struct image *image, uint64_t address)
{
    return image_segment_at(image, address)->p_flags & PF_X;
}

/* This spares a system call for the look at the code that follows a function's last call. */
static bool is_loaded_code(uint64_t address, size_t size)
{
    struct image image;
    return size == CODE_WINDOW && self_image_at(address, &image) &&
           is_executable(&image, address) && image_bytes_at(&image, address).size >= size;
}

static bool probe(struct self_space *self, uint64_t address, size_t size)
{
    /* Past a signal frame, the walk may have come back to the thread's own stack. */
    struct range *stack = &self->space.in_place;
    if (stack->start == stack->end)
        *stack = self_stack_around(address);
    if (range_covers(*stack, address, size))
        return true;
    if (!self_can_read(address, size))
        return false;
    self->probed = (struct range){align_down(address, PROBED_PAGE_SIZE),
                                  align_up(address + size, PROBED_PAGE_SIZE)};
    return true;
}

UNSANITIZED static bool read_self(struct address_space *space, uint64_t address, void *buffer,
                                  size_t size)
{
    struct self_space *self = CONTAINER_OF(space, struct self_space, space);
    if (!range_covers(self->probed, address, size) && !is_loaded_code(address, size) &&
        !probe(self, address, size))
        return false;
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

/* Any readable memory outside the images may be a JIT's. */
static bool is_code(struct address_space *space, uint64_t address)
{
    (void)space;
    struct image image;
    return self_image_at(address, &image) ? is_executable(&image, address)
                                          : self_can_read(address, 1);
}

static enum code_kind find_code(struct address_space *space, uint64_t address,
                                struct unwind_info *info)
{
    if (jit_find_fde(address, info))
        return CODE_WITH_FDE;
    struct image image;
    if (!self_image_at(address, &image) || !is_executable(&image, address) ||
        !image_find_fde(&image, address, info))
        return is_code(space, address) ? CODE_WITHOUT_FDE : NOT_CODE;
    info->witness = choose_witness(&image, info, address);
    return CODE_WITH_FDE;
}

bool self_data_is_readable(uint64_t address, size_t size)
{
    return self_image_holds(address, address, size) || self_can_read(address, size);
}

/* Only the image that holds the pc is sure to stay while we read it. */
static NEVER_INLINE bool check_witness(struct self_space *self, struct witness witness, uint64_t pc)
{
    struct span bytes = {(const uint8_t *)witness.address, witness.size};
    if (!witnesses_agree(self->checked[1], witness) &&
        !(self_image_holds(pc, witness.address, witness.size) &&
          witnesses_agree(witness_of(bytes), witness)))
        return false;
    self->checked[1] = self->checked[0];
    self->checked[0] = witness;
    return true;
}

bool self_is_unchanged(struct address_space *space, struct witness witness, uint64_t pc)
{
    struct self_space *self = CONTAINER_OF(space, struct self_space, space);
    if (!witness.size)
        return *(const _Atomic uint32_t *)witness.address == witness.hash;
    return witnesses_agree(self->checked[0], witness) || check_witness(self, witness, pc);
}

HOT void self_space_init_over(struct self_space *self, uint64_t stack_start, uint64_t stack_end)
{
    /* Member by member: to clear the whole first would cost as much as several frames. */
    struct address_space *space = &self->space;
    space->arch = HOST_ARCH;
    space->big_endian = HOST_IS_BIG_ENDIAN;
    space->vector_granules = 0;
    space->address_mask = HOST_SIGNS_RETURN_ADDRESSES ? host_address_mask() : UINT64_MAX;
    space->cache = &self_rules;
    space->in_place = (struct range){stack_start, stack_end};
    space->read = read_self;
    space->find_code = find_code;
    space->is_unchanged = self_is_unchanged;
    space->is_code = is_code;
    space->entry = 0;
    space->find_go_code = NULL;
    space->find_go_machine = NULL;
    self->probed = (struct range){0};
    self->checked[0] = self->checked[1] = (struct witness){0};
}

void self_space_init(struct self_space *self, uint64_t sp)
{
    struct range stack = self_stack_around(sp);
    self_space_init_over(self, stack.start, stack.end);
}
