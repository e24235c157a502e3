/* Call frame information: the entries of .eh_frame and .debug_frame. */
#pragma once

#include "base/cursor.h"

/* How a pointer is stored: a format in the low half of the byte, and a base in the high half. */
enum pointer_encoding {
    DW_EH_PE_absptr = 0x00,
    DW_EH_PE_uleb128 = 0x01,
    DW_EH_PE_udata2 = 0x02,
    DW_EH_PE_udata4 = 0x03,
    DW_EH_PE_udata8 = 0x04,
    DW_EH_PE_signed = 0x08,
    DW_EH_PE_sleb128 = 0x09,
    DW_EH_PE_sdata2 = 0x0a,
    DW_EH_PE_sdata4 = 0x0b,
    DW_EH_PE_sdata8 = 0x0c,
    POINTER_FORMAT_BITS = 0x0f,

    DW_EH_PE_pcrel = 0x10,
    DW_EH_PE_textrel = 0x20,
    DW_EH_PE_datarel = 0x30,
    DW_EH_PE_funcrel = 0x40,
    DW_EH_PE_aligned = 0x50,
    POINTER_BASE_BITS = 0x70,

    DW_EH_PE_indirect = 0x80,
    DW_EH_PE_omit = 0xff,
};

struct cfi_section {
    struct span bytes;
    uint64_t address;   /* of the first byte */
    uint64_t text_base; /* for the two bases that few ABIs use */
    uint64_t data_base;
    uint8_t address_size;
    bool big_endian;
    bool is_debug_frame;
};

/* An indirect pointer gives the address where the pointer is. `function` is DW_EH_PE_funcrel's. */
uint64_t cfi_read_pointer(const struct cfi_section *section, struct cursor *cursor,
                          uint8_t encoding, uint64_t function);

struct cie {
    struct span instructions;
    uint64_t code_alignment;
    int64_t data_alignment;
    uint64_t return_column;
    uint64_t personality;
    uint8_t address_size;
    uint8_t personality_encoding;
    uint8_t pointer_encoding;
    uint8_t lsda_encoding;
    bool has_augmentation_data;
    bool is_signal_frame;
};

struct fde {
    struct cfi_section section;
    struct cie cie;
    struct span entry; /* all of it */
    struct span instructions;
    uint64_t start;
    uint64_t end;
    uint64_t lsda;
};

enum cfi_entry {
    CFI_FDE,
    CFI_OTHER,   /* a CIE, or padding */
    CFI_DAMAGED, /* an FDE that cannot be read, or whose CIE cannot */
    CFI_END,
};

/* Reads the entry at `*offset`, and moves that past it. */
enum cfi_entry cfi_read_entry(const struct cfi_section *section, uint64_t *offset, struct fde *fde);
