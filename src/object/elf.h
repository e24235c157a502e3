/* ELF, of either class and byte order. */
#pragma once

#include <elf.h>

#include "base/cursor.h"
#include "object/object.h"

extern const struct object_format elf_format;

/* One program header. Of `object` it needs the class and the byte order. */
struct object_segment elf_read_segment(const struct object *object, struct cursor cursor);

struct elf_note {
    struct span owner; /* without its NUL */
    uint32_t type;
    struct span contents;
};

/* `alignment` is the section's or the segment's. */
bool elf_next_note(struct cursor *notes, uint64_t alignment, struct elf_note *note);

/* The contents of the GNU build id among these notes; empty if there is none. */
struct span elf_build_id_in(struct cursor notes, uint64_t alignment);

/* The value of the first entry with that tag in PT_DYNAMIC, or 0. */
uint64_t elf_dynamic_value(const struct object *object, uint64_t wanted);

/* For the files of the ELF reader. */
void elf_each_symbol(const struct object *object, symbol_visitor *visit, void *context);
void elf_each_symbol_around(const struct object *object, uint64_t address, symbol_visitor *visit,
                            void *context);
bool elf_infer_sections(struct object *object, struct arena *arena);
