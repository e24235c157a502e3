/* DWARF's numbers: those that users see too, and those that stay inside the decoders. */
#pragma once

#define CLEW_DWARF_CONSTANTS
#include <clew/dwarf_constants.h>

enum dwarf_range_list_entry {
    DW_RLE_end_of_list,
    DW_RLE_base_addressx,
    DW_RLE_startx_endx,
    DW_RLE_startx_length,
    DW_RLE_offset_pair,
    DW_RLE_base_address,
    DW_RLE_start_end,
    DW_RLE_start_length,
};

enum dwarf_location_list_entry {
    DW_LLE_end_of_list,
    DW_LLE_base_addressx,
    DW_LLE_startx_endx,
    DW_LLE_startx_length,
    DW_LLE_offset_pair,
    DW_LLE_default_location,
    DW_LLE_base_address,
    DW_LLE_start_end,
    DW_LLE_start_length,
    DW_LLE_GNU_view_pair,
};

enum dwarf_line_opcode {
    DW_LNS_extended,
    DW_LNS_copy,
    DW_LNS_advance_pc,
    DW_LNS_advance_line,
    DW_LNS_set_file,
    DW_LNS_set_column,
    DW_LNS_negate_stmt,
    DW_LNS_set_basic_block,
    DW_LNS_const_add_pc,
    DW_LNS_fixed_advance_pc,
    DW_LNS_set_prologue_end,
    DW_LNS_set_epilogue_begin,
    DW_LNS_set_isa,
};

enum dwarf_line_extended_opcode {
    DW_LNE_end_sequence = 0x01,
    DW_LNE_set_address = 0x02,
    DW_LNE_set_discriminator = 0x04,
};

enum dwarf_line_content {
    DW_LNCT_path = 0x01,
    DW_LNCT_directory_index = 0x02,
};

/* Columns of a package's index. Version 2, GNU's, has no range lists and gives 8 to macros. */
enum dwarf_package_column {
    DW_SECT_INFO = 1,
    DW_SECT_TYPES = 2,
    DW_SECT_ABBREV = 3,
    DW_SECT_LINE = 4,
    DW_SECT_LOCLISTS = 5,
    DW_SECT_STR_OFFSETS = 6,
    DW_SECT_RNGLISTS = 8,
};
