/* ELF's symbol and relocation tables, for the files of the ELF reader. */
#pragma once

#include "object/elf.h"
#include "object/fixup.h"

struct elf_symbol_table {
    const struct object *object;
    struct span entries;
    struct span names;
    struct span large_indices; /* SHT_SYMTAB_SHNDX */
};

/* The table in the section of that index; an empty one if there is none. */
struct elf_symbol_table elf_symbol_table_at(const struct object *object, size_t section_index);

/* NULL for a symbol with no name. */
const char *elf_symbol_name(const struct elf_symbol_table *table, uint32_t index);
uint64_t elf_symbol_address(const struct elf_symbol_table *table, uint32_t index);

#define SECTION_TYPE_CREL 0x40000014 /* LLVM's compact relocations */

struct elf_relocation {
    uint64_t offset;
    uint64_t addend;
    uint32_t symbol_index;
    uint32_t type;
};

struct elf_relocations {
    struct cursor entries;
    struct elf_symbol_table symbols;
    bool has_addends;

    bool is_compact;
    uint8_t offset_shift;
    uint64_t left;
    struct elf_relocation last;
};

struct elf_relocations elf_relocations_in(const struct object *object,
                                          const struct object_section *section);
bool elf_next_relocation(struct elf_relocations *relocations, struct elf_relocation *relocation);

/* NULL for a CPU whose relocations clew does not know. */
const struct fixup_list *elf_fixups_for(uint16_t machine);

const char *elf_relocate(const struct object *object, const struct object_section *section,
                         const struct section_copy *copy);
void elf_list_stubs(const struct object *object, struct vector *stubs);
