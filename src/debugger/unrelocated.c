#include "debugger/unrelocated.h"

#include <elf.h>

#include "module/module.h"
#include "object/elf_tables.h"

#define SECTION_TYPE_RELR 19 /* which older headers lack */
#define WORD sizeof(uint64_t)

struct reading {
    const struct object *object;
    uint64_t bias;
    uint64_t start; /* as the file has it */
    uint8_t *bytes;
    size_t size;
};

static bool has_part_of_word(const struct reading *reading, uint64_t address)
{
    return address + WORD - 1 - reading->start < reading->size + WORD - 1;
}

static void relocate(const struct reading *reading, uint64_t address, uint64_t addend)
{
    uint64_t pointer = addend + reading->bias;
    for (size_t i = 0; i < WORD; i++) {
        if (address + i - reading->start < reading->size)
            reading->bytes[address + i - reading->start] = ((const uint8_t *)&pointer)[i];
    }
}

static void apply_listed(const struct reading *reading, const struct object_section *section)
{
    uint32_t relative = HOST_IS_X86_64 ? R_X86_64_RELATIVE : R_AARCH64_RELATIVE;
    struct elf_relocations relocations = elf_relocations_in(reading->object, section);
    for (struct elf_relocation next; elf_next_relocation(&relocations, &next);) {
        if (next.type == relative && has_part_of_word(reading, next.offset))
            relocate(reading, next.offset, next.addend);
    }
}

static void relocate_in_place(const struct reading *reading, uint64_t address)
{
    if (!has_part_of_word(reading, address))
        return;
    struct cursor addend =
        cursor_over(object_bytes_at(reading->object, address), HOST_IS_BIG_ENDIAN);
    relocate(reading, address, cursor_u64(&addend));
}

/* An even entry is an address. An odd one has a bit for each of the 63 words that come next. */
static void apply_packed(const struct reading *reading, const struct object_section *section)
{
    struct cursor entries = cursor_over(section->bytes, HOST_IS_BIG_ENDIAN);
    for (uint64_t next = 0; cursor_left(&entries) >= WORD;) {
        uint64_t entry = cursor_u64(&entries);
        if (entry % 2 == 0) {
            relocate_in_place(reading, entry);
            next = entry + WORD;
            continue;
        }
        for (unsigned bit = 1; bit < 64; bit++, next += WORD) {
            if (entry >> bit & 1)
                relocate_in_place(reading, next);
        }
    }
}

void show_as_relocated(const clew_loaded_module *program, uint64_t address, uint8_t *bytes,
                       size_t size)
{
    const struct object *object = &program->module->program->object;
    struct reading reading = {object, program->bias, address - program->bias, NULL, size};
    reading.bytes = bytes;
    for (size_t i = 0; program->bias && i < object->section_count; i++) {
        const struct object_section *section = &object->sections[i];
        if (section->is_loaded && section->type == SHT_RELA)
            apply_listed(&reading, section);
        else if (section->is_loaded && section->type == SECTION_TYPE_RELR)
            apply_packed(&reading, section);
    }
}
