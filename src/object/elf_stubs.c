/*
 * Stubs in the PLT have no symbols. Each jumps through a slot of the GOT, and the relocation of
 * that slot names the function. Linkers lay stubs out as they like, so the instructions are
 * decoded.
 */
#include "base/table.h"
#include "object/elf_tables.h"

/* Not in every libc's <elf.h>. */
enum {
    AARCH64_IRELATIVE = 1032,
    RISCV_IRELATIVE = 58,
};

struct stub_scan {
    const struct object *object;
    struct table slots;       /* from a slot's address to its struct stub, which has no place yet */
    struct vector lazy_slots; /* of uint64_t: the addresses, in the order of .rela.plt */
    uint64_t got_address;     /* what %ebx holds on i386 */
};

/* Returns the address of the slot that a stub starting here jumps through, or 0. */
typedef uint64_t stub_decoder(const struct stub_scan *scan, struct cursor *code, uint64_t address);

static bool take_if(struct cursor *code, const char *bytes)
{
    return span_starts_with(cursor_rest(code), bytes) && cursor_skip(code, strlen(bytes));
}

static uint64_t decode_x86(const struct stub_scan *scan, struct cursor *code, uint64_t address)
{
    const uint8_t *start = code->at;
    bool is_64_bit = scan->object->machine == EM_X86_64;
    bool is_landing_pad = take_if(code, is_64_bit ? "\xf3\x0f\x1e\xfa" : "\xf3\x0f\x1e\xfb");
    /* Beside a .plt.sec, the .plt has only the half that binds: push $relocation. */
    if (is_landing_pad && take_if(code, "\x68")) {
        uint32_t index = cursor_u32(code) / (is_64_bit ? 1 : (uint32_t)sizeof(Elf32_Rel));
        const uint64_t *slots = scan->lazy_slots.items;
        return index < scan->lazy_slots.count ? slots[index] : 0;
    }
    if (take_if(code, is_64_bit ? "\x41\xbb" : "\xb9")) /* mold's mov $relocation, %r11d or %ecx */
        cursor_skip(code, 4);
    take_if(code, "\xf2");                       /* bnd */
    if (!is_64_bit && take_if(code, "\xff\xa3")) /* jmp *offset(%ebx) */
        return (uint32_t)(scan->got_address + cursor_u32(code));
    if (!take_if(code, "\xff\x25")) /* jmp *address, or jmp *offset(%rip) */
        return 0;
    if (!is_64_bit)
        return cursor_u32(code);
    uint64_t offset = (uint64_t)cursor_int(code, 4);
    return address + (uint64_t)(code->at - start) + offset;
}

static uint64_t sign_extend(uint64_t value, unsigned bits)
{
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return (value ^ sign) - sign;
}

static uint64_t decode_aarch64(const struct stub_scan *scan, struct cursor *code, uint64_t address)
{
    (void)scan;
    if (take_if(code, "\x5f\x24\x03\xd5")) /* bti c */
        address += 4;
    uint32_t page = cursor_u32(code); /* adrp x16, page */
    uint32_t load = cursor_u32(code); /* ldr x17, [x16, #offset] */
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = sign_extend((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3), 21);
    return align_down(address, 4 * KIB) + pages * 4 * KIB + (load >> 10 & 0xfff) * 8;
}

static uint64_t decode_riscv(const struct stub_scan *scan, struct cursor *code, uint64_t address)
{
    (void)scan;
    uint32_t upper = cursor_u32(code); /* auipc t3, upper */
    uint32_t load = cursor_u32(code);  /* lw or ld t3, offset(t3) */
    if ((upper & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03)
        return 0;
    return address + sign_extend(upper & 0xfffff000, 32) + sign_extend(load >> 20, 12);
}

static const struct stub_style {
    uint16_t machine;
    uint8_t alignment;
    uint8_t longest;
    uint32_t resolver_type; /* the relocation that names no symbol, but an IFUNC's resolver */
    stub_decoder *decode;
} styles[] = {
    {EM_X86_64, 8, 16, R_X86_64_IRELATIVE, decode_x86},
    {EM_386, 8, 16, R_386_IRELATIVE, decode_x86},
    {EM_AARCH64, 4, 24, AARCH64_IRELATIVE, decode_aarch64},
    {EM_RISCV, 16, 16, RISCV_IRELATIVE, decode_riscv},
};

static uint64_t word_at(const struct object *object, uint64_t address)
{
    struct cursor word = cursor_over(object_bytes_at(object, address), object->big_endian);
    return cursor_uint(&word, object->address_size);
}

static void read_slots(struct stub_scan *scan, const struct stub_style *style,
                       const struct object_section *section, struct arena *arena)
{
    bool is_lazy = strstr(section->name, ".plt") != NULL;
    struct elf_relocations relocations = elf_relocations_in(scan->object, section);
    for (struct elf_relocation next; elf_next_relocation(&relocations, &next);) {
        if (is_lazy)
            VECTOR_PUSH(&scan->lazy_slots, next.offset);
        struct stub stub = {0};
        if (next.type == style->resolver_type)
            stub.resolver =
                relocations.has_addends ? next.addend : word_at(scan->object, next.offset);
        else if (!next.symbol_index ||
                 !(stub.callee = elf_symbol_name(&relocations.symbols, next.symbol_index)))
            continue;
        struct stub *kept = arena_copy(arena, &stub, sizeof stub);
        if (kept)
            table_put(&scan->slots, next.offset, kept, arena);
    }
}

static void scan_section(const struct stub_scan *scan, const struct stub_style *style,
                         const struct object_section *section, struct vector *stubs)
{
    for (uint64_t offset = 0; offset < section->bytes.size;) {
        uint64_t address = section->address + offset;
        struct cursor code = cursor_at(section->bytes, offset, false);
        uint64_t slot = style->decode(scan, &code, address);
        const struct stub *known = slot && !code.failed ? table_get(&scan->slots, slot) : NULL;
        if (!known) {
            offset += style->alignment;
            continue;
        }
        /* A shorter stub is overlapped by the next, which wins by starting later. */
        struct stub stub = *known;
        stub.code.start = address;
        stub.code.end = address + min_u64(style->longest, section->bytes.size - offset);
        VECTOR_PUSH(stubs, stub);
        offset = align_up(section->bytes.size - cursor_left(&code), style->alignment);
    }
}

/* The psABI has it at the start of .got.plt. mold, known by its first stub, uses .got. */
static uint64_t find_got_address(const struct object *object)
{
    const struct object_section *plt = object_find_section(object, ".plt");
    const struct object_section *got = object_find_section(object, ".got.plt");
    if (!got || (plt && span_starts_with(plt->bytes, "\xf3\x0f\x1e\xfb\x51")))
        got = object_find_section(object, ".got");
    return got ? got->address : 0;
}

void elf_list_stubs(const struct object *object, struct vector *stubs)
{
    const struct stub_style *style = styles;
    while (style->machine != object->machine) {
        if (++style == styles + COUNT_OF(styles))
            return;
    }
    struct stub_scan scan = {
        .object = object,
        .lazy_slots = vector_in(stubs->arena),
        .got_address = find_got_address(object),
    };
    for (size_t i = 0; i < object->section_count; i++) {
        const struct object_section *section = &object->sections[i];
        if (section->is_loaded && (section->type == SHT_REL || section->type == SHT_RELA))
            read_slots(&scan, style, section, stubs->arena);
    }
    for (size_t i = 0; i < object->section_count; i++) {
        if (object->sections[i].holds_stubs)
            scan_section(&scan, style, &object->sections[i], stubs);
    }
}
