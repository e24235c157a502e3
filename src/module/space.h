/* An address space, as the unwinder sees it: our own, another process's, or a caller's. */
#pragma once

#include "arch/arch.h"
#include "base/range_map.h"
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

static inline bool witnesses_agree(struct witness a, struct witness b)
{
    return a.address == b.address && a.size == b.size && a.hash == b.hash;
}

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

struct go_code;

/* Embed it to carry more. */
struct address_space {
    const struct arch *arch;
    bool big_endian;
    uint8_t
        vector_granules;   /* the length of scalable vectors, in words; 0 if it is this thread's */
    uint64_t address_mask; /* takes the signature off a return address */
    uint64_t entry;        /* where the program starts, or 0 */
    uint64_t loader;       /* with `entry`: where the dynamic loader's ELF header is, or 0 */
    struct rule_cache *cache;
    struct range in_place; /* our own memory, known to be readable */

    /* All of it or nothing. Must not fault. */
    bool (*read)(struct address_space *space, uint64_t address, void *buffer, size_t size);
    enum code_kind (*find_code)(struct address_space *space, uint64_t address,
                                struct unwind_info *info);
    /* Needed only if find_code gives witnesses. `pc` is in whatever code is there now. */
    bool (*is_unchanged)(struct address_space *space, struct witness witness, uint64_t pc);
    /* Optional: as find_code tells it, but safe for code that another thread may be removing. */
    bool (*is_code)(struct address_space *space, uint64_t address);
    /* Optional, and asked before find_code: whether Go's table explains the address. */
    bool (*find_go_code)(struct address_space *space, uint64_t address, struct go_code *code);
    /* Optional: the m, Go's record of a thread, that has a stack which holds `sp`; or 0. */
    uint64_t (*find_go_machine)(struct address_space *space, uint64_t sp);
};

/* A walk reads other functions' frames, and a corrupt one their red zones too. */
UNSANITIZED static inline uint64_t read_in_place(uint64_t address)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the caller knows it to be readable */
    return *(const unaligned_u64 *)address;
}

/* An unsigned number of 1 to 8 bytes. */
bool space_read_number(struct address_space *space, uint64_t address, size_t size, uint64_t *value);

static ALWAYS_INLINE bool space_read_word(struct address_space *space, uint64_t address,
                                          uint64_t *value)
{
    if (!range_covers(space->in_place, address, sizeof *value))
        return space_read_number(space, address, space->arch->address_size, value);
    *value = read_in_place(address);
    return true;
}
