/*
 * The DWARF of one file. Everything in it is decoded on first need, by whichever thread gets there,
 * and then stays until dwarf_release. Damage spoils only its own unit or list, and is noted in the
 * problem log.
 */
#pragma once

#include "base/error.h"
#include "base/range_map.h"
#include "base/section.h"
#include "base/table.h"

/* Those that symbolizing reads come first, the largest ahead, up to DEBUG_LOC. */
#define DWARF_SECTIONS(X)                      \
    X(DEBUG_INFO, ".debug_info")               \
    X(DEBUG_STR, ".debug_str")                 \
    X(DEBUG_LINE, ".debug_line")               \
    X(DEBUG_ABBREV, ".debug_abbrev")           \
    X(DEBUG_RNGLISTS, ".debug_rnglists")       \
    X(DEBUG_RANGES, ".debug_ranges")           \
    X(DEBUG_STR_OFFSETS, ".debug_str_offsets") \
    X(DEBUG_ADDR, ".debug_addr")               \
    X(DEBUG_LINE_STR, ".debug_line_str")       \
    X(DEBUG_ARANGES, ".debug_aranges")         \
    X(DEBUG_CU_INDEX, ".debug_cu_index")       \
    X(DEBUG_LOC, ".debug_loc")                 \
    X(DEBUG_LOCLISTS, ".debug_loclists")       \
    X(DEBUG_TYPES, ".debug_types")             \
    X(DEBUG_TU_INDEX, ".debug_tu_index")

enum dwarf_section {
#define AS_ENUMERATOR(id, name) id,
    DWARF_SECTIONS(AS_ENUMERATOR)
#undef AS_ENUMERATOR
    DWARF_SECTION_COUNT
};

/* `is_split` for its name in a .dwo or .dwp file. */
const char *dwarf_section_name(enum dwarf_section section, bool is_split);

struct dwarf;
struct unit;

/* How one file's DWARF gets at the other files that it names. Both may be called from any thread.
 */
struct dwarf_links {
    /* The file that dwz moved shared parts to, or NULL. Called often. */
    struct dwarf *(*supplement)(struct dwarf *dwarf, struct workspace *work);
    /* The unit that a skeleton stands for, or NULL. Called once for each skeleton. */
    struct unit *(*split_unit)(struct unit *skeleton, struct workspace *work);
};

/* A unit by its offset, and by pointer once it is open. */
struct unit_slot {
    uint64_t offset;
    _Atomic(struct unit *) unit;
};

struct unit_map {
    struct once once;
    struct range_map ranges; /* values index `slots` */
    struct unit_slot *slots;
    size_t slot_count;
};

/* All that was found wrong with one file so far, each thing once. */
struct flaw_list {
    struct lock lock;
    struct arena arena;
    struct table seen;
    struct vector errors; /* of clew_error */
};

/* Those that dwarf_charge_once has charged. */
struct payers {
    struct lock lock;
    struct arena arena;
    struct table keys;
};

struct dwarf {
    /* The loader fills these in, and zeroes the rest. */
    struct section sections[DWARF_SECTION_COUNT];
    struct range_map code; /* debug info that starts elsewhere is for code the linker dropped */
    const struct dwarf_links *links;
    const char *path;
    struct problem_log *problems;
    bool is_split; /* a .dwo or .dwp file */

    struct flaw_list flaws;

    _Atomic uint64_t charged; /* see dwarf_charge */
    atomic_bool is_overdrawn;
    struct payers payers;

    struct lock lock; /* of the four tables */
    struct table units;
    struct table abbreviation_tables;
    struct table line_headers;
    struct table paths;

    struct lock walk_lock;
    struct vector unit_starts; /* of uint64_t: the units before `walked` */
    uint64_t walked;

    struct unit_map listed;   /* from .debug_aranges */
    struct unit_map unlisted; /* the other units, from their own ranges */

    struct once globals_once;
    const struct global_index *globals;

    struct once type_units_once;
    struct vector type_units; /* of struct unit *: see dwarf/type_units.h */
    struct table by_signature;
};

void dwarf_release(struct dwarf *dwarf);

/* Notes damage at an offset. If the section failed to decompress, that is noted in its place. */
void dwarf_complain(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset,
                    const char *what);

/* Notes a breach of the standard that is no reason to warn the user: only `flaws` gets it. */
void dwarf_forgive(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset,
                   const char *what);

/* The entry in one of the file's four tables. A new one is zeroed. NULL if there is no memory. */
void *dwarf_shared_entry(struct dwarf *dwarf, struct table *table, uint64_t key, size_t size,
                         struct workspace *work);

/*
 * Units and DIEs may name tables that overlap, so that a small file decodes to the square of its
 * size. A decoder therefore states how much it has read, and starts on no table once the file
 * `is_overdrawn`.
 */
void dwarf_charge(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset, uint64_t size);

/*
 * For a table that is read anew by each query. Each `payer`, such as the DIE that names it, pays
 * only the first time, so that no number of queries can overdraw a sound file.
 */
void dwarf_charge_once(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset,
                       uint64_t size, uint64_t payer);

static inline bool dwarf_is_live_code(const struct dwarf *dwarf, uint64_t address)
{
    return range_map_holds(&dwarf->code, address);
}

/* What the size of a form depends on. */
struct encoding {
    uint8_t version;
    uint8_t address_size;
    uint8_t offset_size;
};

/* Reads the length that starts a contribution, which also tells 32-bit DWARF from 64-bit. */
static ALWAYS_INLINE uint64_t read_initial_length(struct cursor *cursor, uint8_t *offset_size)
{
    uint32_t length = cursor_u32(cursor);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    return length == UINT32_MAX ? cursor_u64(cursor) : length;
}
