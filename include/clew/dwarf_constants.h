/*
 * DWARF's numbers, as lists of X(name, number) and as enumerations. Other libraries declare the
 * same names, so this header has none unless CLEW_DWARF_CONSTANTS is defined before it is included.
 */
#include <stdint.h>

#if defined(CLEW_DWARF_CONSTANTS) && !defined(CLEW_DWARF_CONSTANTS_H)
#define CLEW_DWARF_CONSTANTS_H

#define CLEW_DWARF_TAGS(X)                        \
    X(DW_TAG_array_type, 0x01)                    \
    X(DW_TAG_class_type, 0x02)                    \
    X(DW_TAG_entry_point, 0x03)                   \
    X(DW_TAG_enumeration_type, 0x04)              \
    X(DW_TAG_formal_parameter, 0x05)              \
    X(DW_TAG_imported_declaration, 0x08)          \
    X(DW_TAG_label, 0x0a)                         \
    X(DW_TAG_lexical_block, 0x0b)                 \
    X(DW_TAG_member, 0x0d)                        \
    X(DW_TAG_pointer_type, 0x0f)                  \
    X(DW_TAG_reference_type, 0x10)                \
    X(DW_TAG_compile_unit, 0x11)                  \
    X(DW_TAG_string_type, 0x12)                   \
    X(DW_TAG_structure_type, 0x13)                \
    X(DW_TAG_subroutine_type, 0x15)               \
    X(DW_TAG_typedef, 0x16)                       \
    X(DW_TAG_union_type, 0x17)                    \
    X(DW_TAG_unspecified_parameters, 0x18)        \
    X(DW_TAG_variant, 0x19)                       \
    X(DW_TAG_common_block, 0x1a)                  \
    X(DW_TAG_common_inclusion, 0x1b)              \
    X(DW_TAG_inheritance, 0x1c)                   \
    X(DW_TAG_inlined_subroutine, 0x1d)            \
    X(DW_TAG_module, 0x1e)                        \
    X(DW_TAG_ptr_to_member_type, 0x1f)            \
    X(DW_TAG_set_type, 0x20)                      \
    X(DW_TAG_subrange_type, 0x21)                 \
    X(DW_TAG_with_stmt, 0x22)                     \
    X(DW_TAG_access_declaration, 0x23)            \
    X(DW_TAG_base_type, 0x24)                     \
    X(DW_TAG_catch_block, 0x25)                   \
    X(DW_TAG_const_type, 0x26)                    \
    X(DW_TAG_constant, 0x27)                      \
    X(DW_TAG_enumerator, 0x28)                    \
    X(DW_TAG_file_type, 0x29)                     \
    X(DW_TAG_friend, 0x2a)                        \
    X(DW_TAG_namelist, 0x2b)                      \
    X(DW_TAG_namelist_item, 0x2c)                 \
    X(DW_TAG_packed_type, 0x2d)                   \
    X(DW_TAG_subprogram, 0x2e)                    \
    X(DW_TAG_template_type_parameter, 0x2f)       \
    X(DW_TAG_template_value_parameter, 0x30)      \
    X(DW_TAG_thrown_type, 0x31)                   \
    X(DW_TAG_try_block, 0x32)                     \
    X(DW_TAG_variant_part, 0x33)                  \
    X(DW_TAG_variable, 0x34)                      \
    X(DW_TAG_volatile_type, 0x35)                 \
    X(DW_TAG_dwarf_procedure, 0x36)               \
    X(DW_TAG_restrict_type, 0x37)                 \
    X(DW_TAG_interface_type, 0x38)                \
    X(DW_TAG_namespace, 0x39)                     \
    X(DW_TAG_imported_module, 0x3a)               \
    X(DW_TAG_unspecified_type, 0x3b)              \
    X(DW_TAG_partial_unit, 0x3c)                  \
    X(DW_TAG_imported_unit, 0x3d)                 \
    X(DW_TAG_condition, 0x3f)                     \
    X(DW_TAG_shared_type, 0x40)                   \
    X(DW_TAG_type_unit, 0x41)                     \
    X(DW_TAG_rvalue_reference_type, 0x42)         \
    X(DW_TAG_template_alias, 0x43)                \
    X(DW_TAG_coarray_type, 0x44)                  \
    X(DW_TAG_generic_subrange, 0x45)              \
    X(DW_TAG_dynamic_type, 0x46)                  \
    X(DW_TAG_atomic_type, 0x47)                   \
    X(DW_TAG_call_site, 0x48)                     \
    X(DW_TAG_call_site_parameter, 0x49)           \
    X(DW_TAG_skeleton_unit, 0x4a)                 \
    X(DW_TAG_immutable_type, 0x4b)                \
    X(DW_TAG_format_label, 0x4101)                \
    X(DW_TAG_function_template, 0x4102)           \
    X(DW_TAG_class_template, 0x4103)              \
    X(DW_TAG_GNU_BINCL, 0x4104)                   \
    X(DW_TAG_GNU_EINCL, 0x4105)                   \
    X(DW_TAG_GNU_template_template_param, 0x4106) \
    X(DW_TAG_GNU_template_parameter_pack, 0x4107) \
    X(DW_TAG_GNU_formal_parameter_pack, 0x4108)   \
    X(DW_TAG_GNU_call_site, 0x4109)               \
    X(DW_TAG_GNU_call_site_parameter, 0x410a)     \
    X(DW_TAG_APPLE_property, 0x4200)              \
    X(DW_TAG_LLVM_ptrauth_type, 0x4300)           \
    X(DW_TAG_LLVM_annotation, 0x6000)

#define CLEW_DWARF_ATTRIBUTES(X)                            \
    X(DW_AT_sibling, 0x01)                                  \
    X(DW_AT_location, 0x02)                                 \
    X(DW_AT_name, 0x03)                                     \
    X(DW_AT_ordering, 0x09)                                 \
    X(DW_AT_byte_size, 0x0b)                                \
    X(DW_AT_bit_offset, 0x0c)                               \
    X(DW_AT_bit_size, 0x0d)                                 \
    X(DW_AT_stmt_list, 0x10)                                \
    X(DW_AT_low_pc, 0x11)                                   \
    X(DW_AT_high_pc, 0x12)                                  \
    X(DW_AT_language, 0x13)                                 \
    X(DW_AT_discr, 0x15)                                    \
    X(DW_AT_discr_value, 0x16)                              \
    X(DW_AT_visibility, 0x17)                               \
    X(DW_AT_import, 0x18)                                   \
    X(DW_AT_string_length, 0x19)                            \
    X(DW_AT_common_reference, 0x1a)                         \
    X(DW_AT_comp_dir, 0x1b)                                 \
    X(DW_AT_const_value, 0x1c)                              \
    X(DW_AT_containing_type, 0x1d)                          \
    X(DW_AT_default_value, 0x1e)                            \
    X(DW_AT_inline, 0x20)                                   \
    X(DW_AT_is_optional, 0x21)                              \
    X(DW_AT_lower_bound, 0x22)                              \
    X(DW_AT_producer, 0x25)                                 \
    X(DW_AT_prototyped, 0x27)                               \
    X(DW_AT_return_addr, 0x2a)                              \
    X(DW_AT_start_scope, 0x2c)                              \
    X(DW_AT_bit_stride, 0x2e)                               \
    X(DW_AT_upper_bound, 0x2f)                              \
    X(DW_AT_abstract_origin, 0x31)                          \
    X(DW_AT_accessibility, 0x32)                            \
    X(DW_AT_address_class, 0x33)                            \
    X(DW_AT_artificial, 0x34)                               \
    X(DW_AT_base_types, 0x35)                               \
    X(DW_AT_calling_convention, 0x36)                       \
    X(DW_AT_count, 0x37)                                    \
    X(DW_AT_data_member_location, 0x38)                     \
    X(DW_AT_decl_column, 0x39)                              \
    X(DW_AT_decl_file, 0x3a)                                \
    X(DW_AT_decl_line, 0x3b)                                \
    X(DW_AT_declaration, 0x3c)                              \
    X(DW_AT_discr_list, 0x3d)                               \
    X(DW_AT_encoding, 0x3e)                                 \
    X(DW_AT_external, 0x3f)                                 \
    X(DW_AT_frame_base, 0x40)                               \
    X(DW_AT_friend, 0x41)                                   \
    X(DW_AT_identifier_case, 0x42)                          \
    X(DW_AT_macro_info, 0x43)                               \
    X(DW_AT_namelist_item, 0x44)                            \
    X(DW_AT_priority, 0x45)                                 \
    X(DW_AT_segment, 0x46)                                  \
    X(DW_AT_specification, 0x47)                            \
    X(DW_AT_static_link, 0x48)                              \
    X(DW_AT_type, 0x49)                                     \
    X(DW_AT_use_location, 0x4a)                             \
    X(DW_AT_variable_parameter, 0x4b)                       \
    X(DW_AT_virtuality, 0x4c)                               \
    X(DW_AT_vtable_elem_location, 0x4d)                     \
    X(DW_AT_allocated, 0x4e)                                \
    X(DW_AT_associated, 0x4f)                               \
    X(DW_AT_data_location, 0x50)                            \
    X(DW_AT_byte_stride, 0x51)                              \
    X(DW_AT_entry_pc, 0x52)                                 \
    X(DW_AT_use_UTF8, 0x53)                                 \
    X(DW_AT_extension, 0x54)                                \
    X(DW_AT_ranges, 0x55)                                   \
    X(DW_AT_trampoline, 0x56)                               \
    X(DW_AT_call_column, 0x57)                              \
    X(DW_AT_call_file, 0x58)                                \
    X(DW_AT_call_line, 0x59)                                \
    X(DW_AT_description, 0x5a)                              \
    X(DW_AT_binary_scale, 0x5b)                             \
    X(DW_AT_decimal_scale, 0x5c)                            \
    X(DW_AT_small, 0x5d)                                    \
    X(DW_AT_decimal_sign, 0x5e)                             \
    X(DW_AT_digit_count, 0x5f)                              \
    X(DW_AT_picture_string, 0x60)                           \
    X(DW_AT_mutable, 0x61)                                  \
    X(DW_AT_threads_scaled, 0x62)                           \
    X(DW_AT_explicit, 0x63)                                 \
    X(DW_AT_object_pointer, 0x64)                           \
    X(DW_AT_endianity, 0x65)                                \
    X(DW_AT_elemental, 0x66)                                \
    X(DW_AT_pure, 0x67)                                     \
    X(DW_AT_recursive, 0x68)                                \
    X(DW_AT_signature, 0x69)                                \
    X(DW_AT_main_subprogram, 0x6a)                          \
    X(DW_AT_data_bit_offset, 0x6b)                          \
    X(DW_AT_const_expr, 0x6c)                               \
    X(DW_AT_enum_class, 0x6d)                               \
    X(DW_AT_linkage_name, 0x6e)                             \
    X(DW_AT_string_length_bit_size, 0x6f)                   \
    X(DW_AT_string_length_byte_size, 0x70)                  \
    X(DW_AT_rank, 0x71)                                     \
    X(DW_AT_str_offsets_base, 0x72)                         \
    X(DW_AT_addr_base, 0x73)                                \
    X(DW_AT_rnglists_base, 0x74)                            \
    X(DW_AT_dwo_id, 0x75)                                   \
    X(DW_AT_dwo_name, 0x76)                                 \
    X(DW_AT_reference, 0x77)                                \
    X(DW_AT_rvalue_reference, 0x78)                         \
    X(DW_AT_macros, 0x79)                                   \
    X(DW_AT_call_all_calls, 0x7a)                           \
    X(DW_AT_call_all_source_calls, 0x7b)                    \
    X(DW_AT_call_all_tail_calls, 0x7c)                      \
    X(DW_AT_call_return_pc, 0x7d)                           \
    X(DW_AT_call_value, 0x7e)                               \
    X(DW_AT_call_origin, 0x7f)                              \
    X(DW_AT_call_parameter, 0x80)                           \
    X(DW_AT_call_pc, 0x81)                                  \
    X(DW_AT_call_tail_call, 0x82)                           \
    X(DW_AT_call_target, 0x83)                              \
    X(DW_AT_call_target_clobbered, 0x84)                    \
    X(DW_AT_call_data_location, 0x85)                       \
    X(DW_AT_call_data_value, 0x86)                          \
    X(DW_AT_noreturn, 0x87)                                 \
    X(DW_AT_alignment, 0x88)                                \
    X(DW_AT_export_symbols, 0x89)                           \
    X(DW_AT_deleted, 0x8a)                                  \
    X(DW_AT_defaulted, 0x8b)                                \
    X(DW_AT_loclists_base, 0x8c)                            \
    X(DW_AT_language_name, 0x90)                            \
    X(DW_AT_language_version, 0x91)                         \
    X(DW_AT_MIPS_linkage_name, 0x2007)                      \
    X(DW_AT_sf_names, 0x2101)                               \
    X(DW_AT_src_info, 0x2102)                               \
    X(DW_AT_mac_info, 0x2103)                               \
    X(DW_AT_src_coords, 0x2104)                             \
    X(DW_AT_body_begin, 0x2105)                             \
    X(DW_AT_body_end, 0x2106)                               \
    X(DW_AT_GNU_vector, 0x2107)                             \
    X(DW_AT_GNU_odr_signature, 0x210f)                      \
    X(DW_AT_GNU_template_name, 0x2110)                      \
    X(DW_AT_GNU_call_site_value, 0x2111)                    \
    X(DW_AT_GNU_call_site_data_value, 0x2112)               \
    X(DW_AT_GNU_call_site_target, 0x2113)                   \
    X(DW_AT_GNU_call_site_target_clobbered, 0x2114)         \
    X(DW_AT_GNU_tail_call, 0x2115)                          \
    X(DW_AT_GNU_all_tail_call_sites, 0x2116)                \
    X(DW_AT_GNU_all_call_sites, 0x2117)                     \
    X(DW_AT_GNU_all_source_call_sites, 0x2118)              \
    X(DW_AT_GNU_macros, 0x2119)                             \
    X(DW_AT_GNU_deleted, 0x211a)                            \
    X(DW_AT_GNU_dwo_name, 0x2130)                           \
    X(DW_AT_GNU_dwo_id, 0x2131)                             \
    X(DW_AT_GNU_ranges_base, 0x2132)                        \
    X(DW_AT_GNU_addr_base, 0x2133)                          \
    X(DW_AT_GNU_pubnames, 0x2134)                           \
    X(DW_AT_GNU_pubtypes, 0x2135)                           \
    X(DW_AT_GNU_discriminator, 0x2136)                      \
    X(DW_AT_GNU_locviews, 0x2137)                           \
    X(DW_AT_GNU_entry_view, 0x2138)                         \
    X(DW_AT_use_GNAT_descriptive_type, 0x2301)              \
    X(DW_AT_GNAT_descriptive_type, 0x2302)                  \
    X(DW_AT_GNU_numerator, 0x2303)                          \
    X(DW_AT_GNU_denominator, 0x2304)                        \
    X(DW_AT_GNU_bias, 0x2305)                               \
    X(DW_AT_GO_kind, 0x2900)                                \
    X(DW_AT_GO_key, 0x2901)                                 \
    X(DW_AT_GO_elem, 0x2902)                                \
    X(DW_AT_GO_embedded_field, 0x2903)                      \
    X(DW_AT_GO_runtime_type, 0x2904)                        \
    X(DW_AT_GO_package_name, 0x2905)                        \
    X(DW_AT_GO_dict_index, 0x2906)                          \
    X(DW_AT_GO_closure_offset, 0x2907)                      \
    X(DW_AT_IBM_wsa_addr, 0x393e)                           \
    X(DW_AT_IBM_home_location, 0x393f)                      \
    X(DW_AT_IBM_alt_srcview, 0x3940)                        \
    X(DW_AT_LLVM_include_path, 0x3e00)                      \
    X(DW_AT_LLVM_config_macros, 0x3e01)                     \
    X(DW_AT_LLVM_sysroot, 0x3e02)                           \
    X(DW_AT_LLVM_tag_offset, 0x3e03)                        \
    X(DW_AT_LLVM_ptrauth_key, 0x3e04)                       \
    X(DW_AT_LLVM_ptrauth_address_discriminated, 0x3e05)     \
    X(DW_AT_LLVM_ptrauth_extra_discriminator, 0x3e06)       \
    X(DW_AT_LLVM_apinotes, 0x3e07)                          \
    X(DW_AT_LLVM_ptrauth_isa_pointer, 0x3e08)               \
    X(DW_AT_LLVM_ptrauth_authenticates_null_values, 0x3e09) \
    X(DW_AT_LLVM_ptrauth_authentication_mode, 0x3e0a)       \
    X(DW_AT_LLVM_num_extra_inhabitants, 0x3e0b)             \
    X(DW_AT_LLVM_stmt_sequence, 0x3e0c)                     \
    X(DW_AT_LLVM_coro_suspend_idx, 0x3e0d)                  \
    X(DW_AT_LLVM_alloc_type, 0x3e0e)                        \
    X(DW_AT_LLVM_memory_space, 0x3e0f)                      \
    X(DW_AT_LLVM_address_space, 0x3e10)                     \
    X(DW_AT_LLVM_lanes, 0x3e11)                             \
    X(DW_AT_LLVM_lane_pc, 0x3e12)                           \
    X(DW_AT_LLVM_vector_size, 0x3e13)                       \
    X(DW_AT_APPLE_optimized, 0x3fe1)                        \
    X(DW_AT_APPLE_flags, 0x3fe2)                            \
    X(DW_AT_APPLE_isa, 0x3fe3)                              \
    X(DW_AT_APPLE_block, 0x3fe4)                            \
    X(DW_AT_APPLE_major_runtime_vers, 0x3fe5)               \
    X(DW_AT_APPLE_runtime_class, 0x3fe6)                    \
    X(DW_AT_APPLE_omit_frame_ptr, 0x3fe7)                   \
    X(DW_AT_APPLE_property_name, 0x3fe8)                    \
    X(DW_AT_APPLE_property_getter, 0x3fe9)                  \
    X(DW_AT_APPLE_property_setter, 0x3fea)                  \
    X(DW_AT_APPLE_property_attribute, 0x3feb)               \
    X(DW_AT_APPLE_objc_complete_type, 0x3fec)               \
    X(DW_AT_APPLE_property, 0x3fed)                         \
    X(DW_AT_APPLE_objc_direct, 0x3fee)                      \
    X(DW_AT_APPLE_sdk, 0x3fef)                              \
    X(DW_AT_APPLE_origin, 0x3ff0)                           \
    X(DW_AT_APPLE_enum_kind, 0x3ff1)

#define CLEW_DWARF_FORMS(X)           \
    X(DW_FORM_addr, 0x01)             \
    X(DW_FORM_block2, 0x03)           \
    X(DW_FORM_block4, 0x04)           \
    X(DW_FORM_data2, 0x05)            \
    X(DW_FORM_data4, 0x06)            \
    X(DW_FORM_data8, 0x07)            \
    X(DW_FORM_string, 0x08)           \
    X(DW_FORM_block, 0x09)            \
    X(DW_FORM_block1, 0x0a)           \
    X(DW_FORM_data1, 0x0b)            \
    X(DW_FORM_flag, 0x0c)             \
    X(DW_FORM_sdata, 0x0d)            \
    X(DW_FORM_strp, 0x0e)             \
    X(DW_FORM_udata, 0x0f)            \
    X(DW_FORM_ref_addr, 0x10)         \
    X(DW_FORM_ref1, 0x11)             \
    X(DW_FORM_ref2, 0x12)             \
    X(DW_FORM_ref4, 0x13)             \
    X(DW_FORM_ref8, 0x14)             \
    X(DW_FORM_ref_udata, 0x15)        \
    X(DW_FORM_indirect, 0x16)         \
    X(DW_FORM_sec_offset, 0x17)       \
    X(DW_FORM_exprloc, 0x18)          \
    X(DW_FORM_flag_present, 0x19)     \
    X(DW_FORM_strx, 0x1a)             \
    X(DW_FORM_addrx, 0x1b)            \
    X(DW_FORM_ref_sup4, 0x1c)         \
    X(DW_FORM_strp_sup, 0x1d)         \
    X(DW_FORM_data16, 0x1e)           \
    X(DW_FORM_line_strp, 0x1f)        \
    X(DW_FORM_ref_sig8, 0x20)         \
    X(DW_FORM_implicit_const, 0x21)   \
    X(DW_FORM_loclistx, 0x22)         \
    X(DW_FORM_rnglistx, 0x23)         \
    X(DW_FORM_ref_sup8, 0x24)         \
    X(DW_FORM_strx1, 0x25)            \
    X(DW_FORM_strx2, 0x26)            \
    X(DW_FORM_strx3, 0x27)            \
    X(DW_FORM_strx4, 0x28)            \
    X(DW_FORM_addrx1, 0x29)           \
    X(DW_FORM_addrx2, 0x2a)           \
    X(DW_FORM_addrx3, 0x2b)           \
    X(DW_FORM_addrx4, 0x2c)           \
    X(DW_FORM_GNU_addr_index, 0x1f01) \
    X(DW_FORM_GNU_str_index, 0x1f02)  \
    X(DW_FORM_GNU_ref_alt, 0x1f20)    \
    X(DW_FORM_GNU_strp_alt, 0x1f21)   \
    X(DW_FORM_LLVM_addrx_offset, 0x2001)

#define CLEW_DWARF_LANGUAGES(X)     \
    X(DW_LANG_C89, 0x01)            \
    X(DW_LANG_C, 0x02)              \
    X(DW_LANG_Ada83, 0x03)          \
    X(DW_LANG_C_plus_plus, 0x04)    \
    X(DW_LANG_Cobol74, 0x05)        \
    X(DW_LANG_Cobol85, 0x06)        \
    X(DW_LANG_Fortran77, 0x07)      \
    X(DW_LANG_Fortran90, 0x08)      \
    X(DW_LANG_Pascal83, 0x09)       \
    X(DW_LANG_Modula2, 0x0a)        \
    X(DW_LANG_Java, 0x0b)           \
    X(DW_LANG_C99, 0x0c)            \
    X(DW_LANG_Ada95, 0x0d)          \
    X(DW_LANG_Fortran95, 0x0e)      \
    X(DW_LANG_PLI, 0x0f)            \
    X(DW_LANG_ObjC, 0x10)           \
    X(DW_LANG_ObjC_plus_plus, 0x11) \
    X(DW_LANG_UPC, 0x12)            \
    X(DW_LANG_D, 0x13)              \
    X(DW_LANG_Python, 0x14)         \
    X(DW_LANG_OpenCL, 0x15)         \
    X(DW_LANG_Go, 0x16)             \
    X(DW_LANG_Modula3, 0x17)        \
    X(DW_LANG_Haskell, 0x18)        \
    X(DW_LANG_C_plus_plus_03, 0x19) \
    X(DW_LANG_C_plus_plus_11, 0x1a) \
    X(DW_LANG_OCaml, 0x1b)          \
    X(DW_LANG_Rust, 0x1c)           \
    X(DW_LANG_C11, 0x1d)            \
    X(DW_LANG_Swift, 0x1e)          \
    X(DW_LANG_Julia, 0x1f)          \
    X(DW_LANG_Dylan, 0x20)          \
    X(DW_LANG_C_plus_plus_14, 0x21) \
    X(DW_LANG_Fortran03, 0x22)      \
    X(DW_LANG_Fortran08, 0x23)      \
    X(DW_LANG_RenderScript, 0x24)   \
    X(DW_LANG_BLISS, 0x25)          \
    X(DW_LANG_Kotlin, 0x26)         \
    X(DW_LANG_Zig, 0x27)            \
    X(DW_LANG_Crystal, 0x28)        \
    X(DW_LANG_C_plus_plus_17, 0x2a) \
    X(DW_LANG_C_plus_plus_20, 0x2b) \
    X(DW_LANG_C17, 0x2c)            \
    X(DW_LANG_Fortran18, 0x2d)      \
    X(DW_LANG_Ada2005, 0x2e)        \
    X(DW_LANG_Ada2012, 0x2f)        \
    X(DW_LANG_HIP, 0x30)            \
    X(DW_LANG_Assembly, 0x31)       \
    X(DW_LANG_C_sharp, 0x32)        \
    X(DW_LANG_Mojo, 0x33)           \
    X(DW_LANG_GLSL, 0x34)           \
    X(DW_LANG_GLSL_ES, 0x35)        \
    X(DW_LANG_HLSL, 0x36)           \
    X(DW_LANG_OpenCL_CPP, 0x37)     \
    X(DW_LANG_CPP_for_OpenCL, 0x38) \
    X(DW_LANG_SYCL, 0x39)           \
    X(DW_LANG_Metal, 0x3d)          \
    X(DW_LANG_Ruby, 0x40)           \
    X(DW_LANG_C_plus_plus_23, 0x3a) \
    X(DW_LANG_Move, 0x41)           \
    X(DW_LANG_Hylo, 0x42)           \
    X(DW_LANG_Mips_Assembler, 0x8001)

#define CLEW_DWARF_ENCODINGS(X)     \
    X(DW_ATE_address, 0x01)         \
    X(DW_ATE_boolean, 0x02)         \
    X(DW_ATE_complex_float, 0x03)   \
    X(DW_ATE_float, 0x04)           \
    X(DW_ATE_signed, 0x05)          \
    X(DW_ATE_signed_char, 0x06)     \
    X(DW_ATE_unsigned, 0x07)        \
    X(DW_ATE_unsigned_char, 0x08)   \
    X(DW_ATE_imaginary_float, 0x09) \
    X(DW_ATE_packed_decimal, 0x0a)  \
    X(DW_ATE_numeric_string, 0x0b)  \
    X(DW_ATE_edited, 0x0c)          \
    X(DW_ATE_signed_fixed, 0x0d)    \
    X(DW_ATE_unsigned_fixed, 0x0e)  \
    X(DW_ATE_decimal_float, 0x0f)   \
    X(DW_ATE_UTF, 0x10)             \
    X(DW_ATE_UCS, 0x11)             \
    X(DW_ATE_ASCII, 0x12)

#define CLEW_DWARF_UNIT_TYPES(X) \
    X(DW_UT_compile, 0x01)       \
    X(DW_UT_type, 0x02)          \
    X(DW_UT_partial, 0x03)       \
    X(DW_UT_skeleton, 0x04)      \
    X(DW_UT_split_compile, 0x05) \
    X(DW_UT_split_type, 0x06)

#define CLEW_DWARF_ACCESSIBILITIES(X) \
    X(DW_ACCESS_public, 0x01)         \
    X(DW_ACCESS_protected, 0x02)      \
    X(DW_ACCESS_private, 0x03)

#define CLEW_DWARF_VIRTUALITIES(X) \
    X(DW_VIRTUALITY_none, 0x00)    \
    X(DW_VIRTUALITY_virtual, 0x01) \
    X(DW_VIRTUALITY_pure_virtual, 0x02)

#define CLEW_DWARF_INLININGS(X)          \
    X(DW_INL_not_inlined, 0x00)          \
    X(DW_INL_inlined, 0x01)              \
    X(DW_INL_declared_not_inlined, 0x02) \
    X(DW_INL_declared_inlined, 0x03)

#define CLEW_DWARF_CONVENTIONS(X)    \
    X(DW_CC_normal, 0x01)            \
    X(DW_CC_program, 0x02)           \
    X(DW_CC_nocall, 0x03)            \
    X(DW_CC_pass_by_reference, 0x04) \
    X(DW_CC_pass_by_value, 0x05)

#define CLEW_AS_ENUMERATOR(name, number) name = (number),
enum clew_dw_tag {
    CLEW_DWARF_TAGS(CLEW_AS_ENUMERATOR)
};
enum clew_dw_attribute {
    CLEW_DWARF_ATTRIBUTES(CLEW_AS_ENUMERATOR)
};
enum clew_dw_form {
    CLEW_DWARF_FORMS(CLEW_AS_ENUMERATOR)
};
enum clew_dw_language {
    CLEW_DWARF_LANGUAGES(CLEW_AS_ENUMERATOR)
};
enum clew_dw_encoding {
    CLEW_DWARF_ENCODINGS(CLEW_AS_ENUMERATOR)
};
enum clew_dw_unit_type {
    CLEW_DWARF_UNIT_TYPES(CLEW_AS_ENUMERATOR)
};
enum clew_dw_accessibility {
    CLEW_DWARF_ACCESSIBILITIES(CLEW_AS_ENUMERATOR)
};
enum clew_dw_virtuality {
    CLEW_DWARF_VIRTUALITIES(CLEW_AS_ENUMERATOR)
};
enum clew_dw_inlining {
    CLEW_DWARF_INLININGS(CLEW_AS_ENUMERATOR)
};
enum clew_dw_convention {
    CLEW_DWARF_CONVENTIONS(CLEW_AS_ENUMERATOR)
};

#endif
