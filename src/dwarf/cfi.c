#include "dwarf/cfi.h"

#include "dwarf/dwarf.h"

/* Each FDE reads its CIE again. This holds a rule for every register of any CPU. */
#define LONGEST_CIE KIB

static ALWAYS_INLINE uint64_t read_number(struct cursor *cursor, uint8_t format, size_t word)
{
    switch (format) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_signed:
        return cursor_uint(cursor, word);
    case DW_EH_PE_uleb128:
        return cursor_uleb(cursor);
    case DW_EH_PE_sleb128:
        return (uint64_t)cursor_sleb(cursor);
    case DW_EH_PE_udata2:
        return cursor_u16(cursor);
    case DW_EH_PE_sdata2:
        return (uint64_t)cursor_int(cursor, 2);
    case DW_EH_PE_udata4:
        return cursor_u32(cursor);
    case DW_EH_PE_sdata4:
        return (uint64_t)cursor_int(cursor, 4);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_u64(cursor);
    default:
        cursor_fail(cursor);
        return 0;
    }
}

static ALWAYS_INLINE uint64_t read_pointer(const struct cfi_section *section, struct cursor *cursor,
                                           uint8_t encoding, uint64_t function)
{
    if (encoding == DW_EH_PE_omit || cursor->failed)
        return 0;
    uint64_t place = section->address + (uint64_t)(cursor->at - section->bytes.data);
    uint64_t base = 0;
    switch (encoding & POINTER_BASE_BITS) {
    case DW_EH_PE_absptr:
        break;
    case DW_EH_PE_pcrel:
        base = place;
        break;
    case DW_EH_PE_textrel:
        base = section->text_base;
        break;
    case DW_EH_PE_datarel:
        base = section->data_base;
        break;
    case DW_EH_PE_funcrel:
        base = function;
        break;
    case DW_EH_PE_aligned:
        cursor_skip(cursor, align_up(place, section->address_size) - place);
        break;
    default:
        cursor_fail(cursor);
    }
    /* Zero is the null pointer, whatever the base. */
    uint64_t value = read_number(cursor, encoding & POINTER_FORMAT_BITS, section->address_size);
    return value ? (base + value) & all_ones(section->address_size) : 0;
}

uint64_t cfi_read_pointer(const struct cfi_section *section, struct cursor *cursor,
                          uint8_t encoding, uint64_t function)
{
    return read_pointer(section, cursor, encoding, function);
}

struct entry {
    struct cursor body;
    bool is_cie; /* or padding */
    uint64_t cie_offset;
    uint64_t end;
};

static ALWAYS_INLINE bool open_entry(const struct cfi_section *section, uint64_t offset,
                                     struct entry *entry)
{
    struct cursor cursor = cursor_at(section->bytes, offset, section->big_endian);
    uint8_t offset_size;
    uint64_t length = read_initial_length(&cursor, &offset_size);
    entry->body = cursor_take(&cursor, length);
    if (cursor.failed)
        return false;
    entry->end = (uint64_t)(cursor.at - section->bytes.data);
    if (section->is_debug_frame) {
        entry->cie_offset = cursor_uint(&entry->body, offset_size);
        entry->is_cie = length == 0 || entry->cie_offset == all_ones(offset_size);
    } else {
        uint32_t distance = cursor_u32(&entry->body);
        entry->cie_offset = entry->end - length - distance;
        entry->is_cie = distance == 0;
    }
    /* A length of 0 ends .eh_frame, but only pads .debug_frame. */
    return length > 0 || section->is_debug_frame;
}

/* The data's length is stated, so an unknown letter costs only those after it. */
static ALWAYS_INLINE void read_augmentation(const struct cfi_section *section, const char *letters,
                                            struct cursor data, struct cie *cie)
{
    for (; *letters; letters++) {
        if (*letters == 'R') {
            cie->pointer_encoding = cursor_u8(&data);
        } else if (*letters == 'L') {
            cie->lsda_encoding = cursor_u8(&data);
        } else if (*letters == 'P') {
            cie->personality_encoding = cursor_u8(&data);
            cie->personality = read_pointer(section, &data, cie->personality_encoding, 0);
        } else if (*letters == 'S') {
            cie->is_signal_frame = true;
        } else if (*letters != 'B' && *letters != 'G') { /* AArch64's B key and tagged stack */
            return;
        }
    }
}

static ALWAYS_INLINE bool read_cie(const struct cfi_section *section, uint64_t offset,
                                   struct cie *cie)
{
    struct entry entry;
    if (!open_entry(section, offset, &entry) || !entry.is_cie ||
        cursor_left(&entry.body) > LONGEST_CIE)
        return false;
    struct cursor *body = &entry.body;
    *cie = (struct cie){.personality_encoding = DW_EH_PE_omit, .lsda_encoding = DW_EH_PE_omit};
    uint8_t version = cursor_u8(body);
    const char *letters = cursor_string(body);
    if (letters[0] == 'e' && letters[1] == 'h') { /* gcc 2 */
        cursor_skip(body, section->address_size);
        letters += 2;
    }
    cie->address_size = version == 4 ? cursor_u8(body) : section->address_size;
    if (version == 4 && (cursor_u8(body) != 0 || cie->address_size - 1U >= 8))
        return false; /* no CPU that we read has segment selectors */
    cie->code_alignment = cursor_uleb(body);
    cie->data_alignment = cursor_sleb(body);
    cie->return_column = version == 1 ? cursor_u8(body) : cursor_uleb(body);
    cie->has_augmentation_data = letters[0] == 'z';
    if (cie->has_augmentation_data)
        read_augmentation(section, letters + 1, cursor_take(body, cursor_uleb(body)), cie);
    else if (letters[0] == 'S' && !letters[1]) /* gas, in .debug_frame */
        cie->is_signal_frame = true;
    else if (letters[0] && !string_starts_with(letters, "armcc")) /* which adds no data */
        return false;
    cie->instructions = cursor_rest(body);
    return !body->failed && (version == 1 || version == 3 || version == 4);
}

enum cfi_entry cfi_read_entry(const struct cfi_section *section, uint64_t *offset, struct fde *fde)
{
    struct entry entry;
    if (!open_entry(section, *offset, &entry))
        return CFI_END;
    fde->entry = span_slice(section->bytes, *offset, entry.end - *offset);
    *offset = entry.end;
    struct cursor *body = &entry.body;
    if (entry.is_cie)
        return CFI_OTHER;
    if (body->failed || !read_cie(section, entry.cie_offset, &fde->cie))
        return CFI_DAMAGED;

    const struct cie *cie = &fde->cie;
    fde->section = *section;
    fde->section.address_size = cie->address_size;
    section = &fde->section;
    fde->start = read_pointer(section, body, cie->pointer_encoding, 0);
    fde->end =
        fde->start + read_pointer(section, body, cie->pointer_encoding & POINTER_FORMAT_BITS, 0);
    fde->lsda = 0;
    if (cie->has_augmentation_data) {
        struct cursor data = cursor_take(body, cursor_uleb(body));
        fde->lsda = read_pointer(section, &data, cie->lsda_encoding, fde->start);
    }
    fde->instructions = cursor_rest(body);
    return body->failed ? CFI_DAMAGED : CFI_FDE;
}
