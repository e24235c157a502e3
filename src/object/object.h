/*
 * A container of code, whatever its format: segments, sections, symbols and an identity.
 * Addresses are those that the file states, before any load bias. An object borrows its bytes, and
 * does not change once open.
 */
#pragma once

#include <clew/error.h>

#include "base/range_map.h"

struct object_segment {
    uint32_t type; /* PT_* */
    bool is_executable;
    bool is_writable; /* set for ELF only */
    uint64_t address;
    uint64_t memory_size;
    uint64_t file_offset;
    uint64_t file_size;
    uint64_t alignment;
};

enum section_packing {
    PACKING_NONE,
    PACKING_ELF,    /* behind an Elf_Chdr */
    PACKING_ZDEBUG, /* GNU's older way: "ZLIB" and a size */
};

struct object_section {
    const char *name; /* in ELF's spelling */
    uint64_t address;
    uint64_t size;     /* as the header states it */
    struct span bytes; /* as stored; empty if the file does not hold them */
    enum section_packing packing;
    bool is_loaded;
    bool is_code;
    bool holds_stubs;
    bool has_relocations;
    uint32_t type; /* ELF's sh_type */
    /*
     * ELF's sh_link and sh_info. In Mach-O, the first indirect symbol of its stubs and their size.
     * In COFF, the offset of its relocations and their count.
     */
    uint32_t link;
    uint32_t info;
    uint32_t companion; /* ELF: the index of its relocations, or of a symbol table's extension */
    const struct object_section *next_part; /* in an unlinked file, the next of the same name */
};

enum symbol_kind {
    SYMBOL_FUNCTION,
    SYMBOL_DATA,
    SYMBOL_LABEL, /* of no stated type */
};

struct symbol {
    const char *name;
    const char *file; /* the source of a local symbol, or NULL */
    uint64_t address;
    uint64_t size;        /* 0 if not stated */
    uint64_t section_end; /* a symbol of no size reaches no further */
    enum symbol_kind kind;
    bool is_local; /* these two are set for ELF only */
    bool is_weak;
    bool is_indirect; /* an IFUNC, whose address is that of its resolver */
};

typedef void symbol_visitor(void *context, const struct symbol *symbol);

/* A few instructions that lead to a function in another module, as in the PLT. */
struct stub {
    struct range code;
    const char *callee; /* NULL for an IFUNC */
    uint64_t resolver;  /* the IFUNC's address */
};

struct object;
struct section_copy;

struct object_format {
    bool (*recognizes)(struct span bytes);
    bool (*open)(struct object *object, struct span bytes, struct arena *arena, clew_error *error);
    void (*each_symbol)(const struct object *object, symbol_visitor *visit, void *context);
    /* For a format whose symbols have sizes: much quicker, it leaves out most that miss `address`.
     */
    void (*each_symbol_around)(const struct object *object, uint64_t address, symbol_visitor *visit,
                               void *context);
    /* For a format with sections that hold stubs: adds to a vector of stub, and litters its arena.
     */
    void (*list_stubs)(const struct object *object, struct vector *stubs);
    /* For a format whose symbols have no size: adds to a vector of uint64_t, in order. */
    void (*list_function_starts)(const struct object *object, struct vector *addresses);
    /* For a format with sections that have relocations. Returns NULL, or why it cannot. */
    const char *(*relocate)(const struct object *object, const struct object_section *section,
                            const struct section_copy *copy);
};

struct object {
    const struct object_format *format;
    struct span bytes;
    bool big_endian;
    bool is_relocatable;        /* every section claimed address 0: see object/unlinked.h */
    bool has_all_symbols;       /* local ones too, and not only those for the dynamic linker */
    bool sections_are_inferred; /* the file has no section headers */
    uint8_t address_size;
    uint16_t machine;    /* EM_* */
    uint64_t image_base; /* PE's */
    struct span build_id;
    struct object_segment *segments;
    size_t segment_count;
    struct object_section *sections;
    size_t section_count;
    const void *tables;          /* the format's own */
    const char *damage;          /* what was wrong with a file that opened all the same, or NULL */
    const char *damaged_section; /* or NULL */
    uint64_t damage_offset;      /* in that section */
};

/* Reads the headers, and little else. */
bool object_open(struct object *object, struct span bytes, struct arena *arena, clew_error *error);

/* Visits the symbols that have an address, in the file's order. */
static inline void object_each_symbol(const struct object *object, symbol_visitor *visit,
                                      void *context)
{
    object->format->each_symbol(object, visit, context);
}

/* The first section of that name whose bytes the file holds, or NULL. `.zdebug_x` is `.debug_x`. */
const struct object_section *object_find_section(const struct object *object, const char *name);

const struct object_segment *object_find_segment(const struct object *object, uint32_t type);

/* What the file holds from a loaded address to the end of its segment. */
struct span object_bytes_at(const struct object *object, uint64_t address);

/* The loaded section that holds the address, or NULL. */
const struct object_section *object_section_at(const struct object *object, uint64_t address);

/*
 * The addresses of the sections that hold code; values index `sections`. In an unlinked file, a
 * bare offset also leads to the first section that is long enough.
 */
struct range_map object_code_ranges(const struct object *object, struct workspace *work);

#define PAST_THE_END "past the end of the file, which may have been cut short"

/* For the formats. The first damage is the one that is reported. */
void object_note_damage(struct object *object, const char *section, uint64_t offset,
                        const char *what);

/* For the formats. Sets a named section's `bytes` and `packing`. */
void object_store_section(struct object *object, struct object_section *section, uint64_t offset,
                          uint64_t size);

/* Mach-O and 32-bit Windows put an underscore before each name that the source has. */
static inline const char *without_c_prefix(const char *name)
{
    return name + (name[0] == '_' && name[1]);
}
