/* The operations of DWARF expressions. */
#pragma once

enum operand_kind {
    OPERAND_NONE,
    OPERAND_U1,
    OPERAND_U2,
    OPERAND_U4,
    OPERAND_U8,
    OPERAND_S1,
    OPERAND_S2,
    OPERAND_S4,
    OPERAND_S8,
    OPERAND_ULEB,
    OPERAND_SLEB,
    OPERAND_ADDRESS,
    OPERAND_ADDRESS_INDEX,
    OPERAND_REGISTER,
    OPERAND_DIE, /* these three count from the start of the unit */
    OPERAND_DIE2,
    OPERAND_DIE4,
    OPERAND_FILE_DIE,
    OPERAND_BLOCK,
    OPERAND_BLOCK1,
    OPERAND_EXPRESSION,
};

/* Of the literals and registers, only the first and last of each run are listed. */
#define DWARF_OPERATIONS(X)                                             \
    X(DW_OP_addr, 0x03, OPERAND_ADDRESS, OPERAND_NONE)                  \
    X(DW_OP_deref, 0x06, OPERAND_NONE, OPERAND_NONE)                    \
    X(DW_OP_const1u, 0x08, OPERAND_U1, OPERAND_NONE)                    \
    X(DW_OP_const1s, 0x09, OPERAND_S1, OPERAND_NONE)                    \
    X(DW_OP_const2u, 0x0a, OPERAND_U2, OPERAND_NONE)                    \
    X(DW_OP_const2s, 0x0b, OPERAND_S2, OPERAND_NONE)                    \
    X(DW_OP_const4u, 0x0c, OPERAND_U4, OPERAND_NONE)                    \
    X(DW_OP_const4s, 0x0d, OPERAND_S4, OPERAND_NONE)                    \
    X(DW_OP_const8u, 0x0e, OPERAND_U8, OPERAND_NONE)                    \
    X(DW_OP_const8s, 0x0f, OPERAND_S8, OPERAND_NONE)                    \
    X(DW_OP_constu, 0x10, OPERAND_ULEB, OPERAND_NONE)                   \
    X(DW_OP_consts, 0x11, OPERAND_SLEB, OPERAND_NONE)                   \
    X(DW_OP_dup, 0x12, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_drop, 0x13, OPERAND_NONE, OPERAND_NONE)                     \
    X(DW_OP_over, 0x14, OPERAND_NONE, OPERAND_NONE)                     \
    X(DW_OP_pick, 0x15, OPERAND_U1, OPERAND_NONE)                       \
    X(DW_OP_swap, 0x16, OPERAND_NONE, OPERAND_NONE)                     \
    X(DW_OP_rot, 0x17, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_xderef, 0x18, OPERAND_NONE, OPERAND_NONE)                   \
    X(DW_OP_abs, 0x19, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_and, 0x1a, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_div, 0x1b, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_minus, 0x1c, OPERAND_NONE, OPERAND_NONE)                    \
    X(DW_OP_mod, 0x1d, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_mul, 0x1e, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_neg, 0x1f, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_not, 0x20, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_or, 0x21, OPERAND_NONE, OPERAND_NONE)                       \
    X(DW_OP_plus, 0x22, OPERAND_NONE, OPERAND_NONE)                     \
    X(DW_OP_plus_uconst, 0x23, OPERAND_ULEB, OPERAND_NONE)              \
    X(DW_OP_shl, 0x24, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_shr, 0x25, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_shra, 0x26, OPERAND_NONE, OPERAND_NONE)                     \
    X(DW_OP_xor, 0x27, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_bra, 0x28, OPERAND_S2, OPERAND_NONE)                        \
    X(DW_OP_eq, 0x29, OPERAND_NONE, OPERAND_NONE)                       \
    X(DW_OP_ge, 0x2a, OPERAND_NONE, OPERAND_NONE)                       \
    X(DW_OP_gt, 0x2b, OPERAND_NONE, OPERAND_NONE)                       \
    X(DW_OP_le, 0x2c, OPERAND_NONE, OPERAND_NONE)                       \
    X(DW_OP_lt, 0x2d, OPERAND_NONE, OPERAND_NONE)                       \
    X(DW_OP_ne, 0x2e, OPERAND_NONE, OPERAND_NONE)                       \
    X(DW_OP_skip, 0x2f, OPERAND_S2, OPERAND_NONE)                       \
    X(DW_OP_lit0, 0x30, OPERAND_NONE, OPERAND_NONE)                     \
    X(DW_OP_lit31, 0x4f, OPERAND_NONE, OPERAND_NONE)                    \
    X(DW_OP_reg0, 0x50, OPERAND_NONE, OPERAND_NONE)                     \
    X(DW_OP_reg31, 0x6f, OPERAND_NONE, OPERAND_NONE)                    \
    X(DW_OP_breg0, 0x70, OPERAND_SLEB, OPERAND_NONE)                    \
    X(DW_OP_breg31, 0x8f, OPERAND_SLEB, OPERAND_NONE)                   \
    X(DW_OP_regx, 0x90, OPERAND_REGISTER, OPERAND_NONE)                 \
    X(DW_OP_fbreg, 0x91, OPERAND_SLEB, OPERAND_NONE)                    \
    X(DW_OP_bregx, 0x92, OPERAND_REGISTER, OPERAND_SLEB)                \
    X(DW_OP_piece, 0x93, OPERAND_ULEB, OPERAND_NONE)                    \
    X(DW_OP_deref_size, 0x94, OPERAND_U1, OPERAND_NONE)                 \
    X(DW_OP_xderef_size, 0x95, OPERAND_U1, OPERAND_NONE)                \
    X(DW_OP_nop, 0x96, OPERAND_NONE, OPERAND_NONE)                      \
    X(DW_OP_push_object_address, 0x97, OPERAND_NONE, OPERAND_NONE)      \
    X(DW_OP_call2, 0x98, OPERAND_DIE2, OPERAND_NONE)                    \
    X(DW_OP_call4, 0x99, OPERAND_DIE4, OPERAND_NONE)                    \
    X(DW_OP_call_ref, 0x9a, OPERAND_FILE_DIE, OPERAND_NONE)             \
    X(DW_OP_form_tls_address, 0x9b, OPERAND_NONE, OPERAND_NONE)         \
    X(DW_OP_call_frame_cfa, 0x9c, OPERAND_NONE, OPERAND_NONE)           \
    X(DW_OP_bit_piece, 0x9d, OPERAND_ULEB, OPERAND_ULEB)                \
    X(DW_OP_implicit_value, 0x9e, OPERAND_BLOCK, OPERAND_NONE)          \
    X(DW_OP_stack_value, 0x9f, OPERAND_NONE, OPERAND_NONE)              \
    X(DW_OP_implicit_pointer, 0xa0, OPERAND_FILE_DIE, OPERAND_SLEB)     \
    X(DW_OP_addrx, 0xa1, OPERAND_ADDRESS_INDEX, OPERAND_NONE)           \
    X(DW_OP_constx, 0xa2, OPERAND_ADDRESS_INDEX, OPERAND_NONE)          \
    X(DW_OP_entry_value, 0xa3, OPERAND_EXPRESSION, OPERAND_NONE)        \
    X(DW_OP_const_type, 0xa4, OPERAND_DIE, OPERAND_BLOCK1)              \
    X(DW_OP_regval_type, 0xa5, OPERAND_REGISTER, OPERAND_DIE)           \
    X(DW_OP_deref_type, 0xa6, OPERAND_U1, OPERAND_DIE)                  \
    X(DW_OP_xderef_type, 0xa7, OPERAND_U1, OPERAND_DIE)                 \
    X(DW_OP_convert, 0xa8, OPERAND_DIE, OPERAND_NONE)                   \
    X(DW_OP_reinterpret, 0xa9, OPERAND_DIE, OPERAND_NONE)               \
    X(DW_OP_GNU_push_tls_address, 0xe0, OPERAND_NONE, OPERAND_NONE)     \
    X(DW_OP_GNU_uninit, 0xf0, OPERAND_NONE, OPERAND_NONE)               \
    X(DW_OP_GNU_implicit_pointer, 0xf2, OPERAND_FILE_DIE, OPERAND_SLEB) \
    X(DW_OP_GNU_entry_value, 0xf3, OPERAND_EXPRESSION, OPERAND_NONE)    \
    X(DW_OP_GNU_const_type, 0xf4, OPERAND_DIE, OPERAND_BLOCK1)          \
    X(DW_OP_GNU_regval_type, 0xf5, OPERAND_REGISTER, OPERAND_DIE)       \
    X(DW_OP_GNU_deref_type, 0xf6, OPERAND_U1, OPERAND_DIE)              \
    X(DW_OP_GNU_convert, 0xf7, OPERAND_DIE, OPERAND_NONE)               \
    X(DW_OP_GNU_reinterpret, 0xf9, OPERAND_DIE, OPERAND_NONE)           \
    X(DW_OP_GNU_parameter_ref, 0xfa, OPERAND_DIE4, OPERAND_NONE)        \
    X(DW_OP_GNU_addr_index, 0xfb, OPERAND_ADDRESS_INDEX, OPERAND_NONE)  \
    X(DW_OP_GNU_const_index, 0xfc, OPERAND_ADDRESS_INDEX, OPERAND_NONE) \
    X(DW_OP_GNU_variable_value, 0xfd, OPERAND_FILE_DIE, OPERAND_NONE)

enum dwarf_operation {
#define AS_ENUMERATOR(name, number, first, second) name = (number),
    DWARF_OPERATIONS(AS_ENUMERATOR)
#undef AS_ENUMERATOR
};
