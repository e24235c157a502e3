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
    uint32_t type; /* ELF's sh_type, sh_link and sh_info */
    uint32_t link;
    uint32_t info;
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
};

typedef void symbol_visitor(void *context, const struct symbol *symbol);

struct object;

struct object_format {
    bool (*recognizes)(struct span bytes);
    bool (*open)(struct object *object, struct span bytes, struct arena *arena, clew_error *error);
    void (*each_symbol)(const struct object *object, symbol_visitor *visit, void *context);
};

struct object {
    const struct object_format *format;
    struct span bytes;
    bool big_endian;
    bool is_relocatable;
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
    const char *damage; /* what was wrong with a file that opened all the same, or NULL */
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

/* The addresses of the sections that hold code. */
struct range_map object_code_ranges(const struct object *object, struct workspace *work);
