/* An address space, as the unwinder sees it: our own, another process's, or a caller's. */
#pragma once

#include "arch/arch.h"
#include "dwarf/cfi.h"

/*
 * Code can be unloaded and other code put in its place. A witness is some bytes of a module that
 * other code would not share; a cached rule holds only while they are there.
 */
struct witness {
    uint64_t address; /* 0 for code that never goes away */
    uint32_t size;    /* 0 for a word that is always readable, and must equal `hash` */
    uint32_t hash;
};

struct unwind_info {
    struct fde fde;
    uint64_t bias; /* from the FDE's addresses to the space's */
    struct witness witness;
};

enum code_kind {
    CODE_WITH_FDE,
    CODE_WITHOUT_FDE,
    NOT_CODE,
};

/* Embed it to carry more. */
struct address_space {
    const struct arch *arch;
    bool big_endian;
    uint64_t address_mask; /* takes the signature off a return address */
    struct rule_cache *cache;

    /* All of it or nothing. Must not fault. */
    bool (*read)(struct address_space *space, uint64_t address, void *buffer, size_t size);
    enum code_kind (*find_code)(struct address_space *space, uint64_t address,
                                struct unwind_info *info);
    /* Needed only if find_code gives witnesses. */
    bool (*is_unchanged)(struct address_space *space, struct witness witness);
};

/* An unsigned number of 1 to 8 bytes. */
static inline bool space_read_number(struct address_space *space, uint64_t address, size_t size,
                                     uint64_t *value)
{
    uint8_t bytes[sizeof *value];
    if (!space->read(space, address, bytes, size))
        return false;
    struct cursor cursor = cursor_over((struct span){bytes, size}, space->big_endian);
    *value = cursor_uint(&cursor, size);
    return true;
}

static inline bool space_read_word(struct address_space *space, uint64_t address, uint64_t *value)
{
    return space_read_number(space, address, space->arch->address_size, value);
}

/* Where a pointer in an FDE or its CIE leads; 0 if it is null, or is indirect and unreadable. */
static inline uint64_t unwind_info_pointer(struct address_space *space,
                                           const struct unwind_info *info, uint64_t pointer,
                                           uint8_t encoding)
{
    if (!pointer)
        return 0;
    pointer += info->bias;
    return !(encoding & DW_EH_PE_indirect) || space_read_word(space, pointer, &pointer) ? pointer
                                                                                        : 0;
}
