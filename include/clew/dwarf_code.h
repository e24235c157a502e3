/*
 * DWARF and addresses: functions, scopes, locations, lines and unwind rules. <clew/dwarf.h>'s rules
 * apply. Addresses are the module's own, before any load bias. A visitor returns false to stop.
 */
#ifndef CLEW_DWARF_CODE_H
#define CLEW_DWARF_CODE_H

#include <clew/dwarf.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where a function, inlined call or label is entered, or where a static variable is. */
CLEW_API bool clew_die_address(clew_die die, uint64_t *address);

/* That of the first function or variable with this name, linkage name or qualified name. */
CLEW_API bool clew_dwarf_address_of(clew_dwarf *dwarf, const char *name, uint64_t *address);

/* Visits the half-open ranges of the DIE's code, except those that the linker dropped. */
typedef bool clew_range_visitor(void *context, uint64_t start, uint64_t end);
CLEW_API void clew_die_ranges(clew_die die, clew_range_visitor *visit, void *context);

/* The same for an attribute that holds a list of ranges. */
CLEW_API void clew_attribute_ranges(const clew_attribute *list, clew_range_visitor *visit,
                                    void *context);

/* The root of the unit, the DW_TAG_subprogram, and the innermost block or call at an address. */
CLEW_API clew_die clew_dwarf_unit_at(clew_dwarf *dwarf, uint64_t address);
CLEW_API clew_die clew_dwarf_function_at(clew_dwarf *dwarf, uint64_t address);
CLEW_API clew_die clew_dwarf_scope_at(clew_dwarf *dwarf, uint64_t address);

/*
 * The parameters and variables of `scope` and of the blocks around it, innermost first, out to its
 * function or inlined call. Those that only the abstract function has, because they were optimized
 * out, are included. For the caller of an inlined call, pass that call's parent. NULL without
 * memory.
 */
CLEW_API clew_dies *clew_scope_variables(clew_die scope);

/* A DWARF expression, and the addresses at which it holds: all of them, unless it is in a list. */
typedef struct clew_expression {
    const uint8_t *bytes;
    size_t size;
    uint64_t start;
    uint64_t end;
} clew_expression;

/* Visits the one expression or the list that an attribute such as DW_AT_location holds. */
typedef bool clew_expression_visitor(void *context, const clew_expression *expression);
CLEW_API void clew_attribute_locations(const clew_attribute *attribute,
                                       clew_expression_visitor *visit, void *context);

/* The one that holds at `address`. False if none does: the value is optimized out there. */
CLEW_API bool clew_attribute_location_at(const clew_attribute *attribute, uint64_t address,
                                         clew_expression *expression);

/* Writes its operations. `owner` is the attribute's, `flags` are a dump's. False if `sink` failed.
 */
CLEW_API bool clew_expression_write(const clew_expression *expression, clew_die owner,
                                    unsigned flags, clew_write_function *sink, void *context);

typedef struct clew_line_row {
    uint64_t address;
    const char *file; /* NULL if the table lacks it */
    uint32_t line;
    uint32_t column;
    uint32_t discriminator;
    bool is_statement;
    bool starts_block;
    bool ends_prologue;
    bool starts_epilogue;
    bool ends_sequence; /* `address` is the first after it */
    bool is_dropped;    /* the linker discarded the code of this sequence */
} clew_line_row;

typedef bool clew_line_visitor(void *context, const clew_line_row *row);

/* Visits the rows of the unit that holds `die`, as its program gives them. */
CLEW_API void clew_unit_lines(clew_die die, clew_line_visitor *visit, void *context);

/* The same for all units, in order. A table that several of them share is visited once. */
CLEW_API void clew_dwarf_lines(clew_dwarf *dwarf, clew_line_visitor *visit, void *context);

/*
 * Visits the first row of each run of statements on that line, in every unit and inlined copy.
 * `file` is a path, or its last components. Line 0 stands for every line.
 */
CLEW_API void clew_dwarf_line_addresses(clew_dwarf *dwarf, const char *file, uint32_t line,
                                        clew_line_visitor *visit, void *context);

typedef enum clew_cfi_rule_kind {
    CLEW_CFI_UNDEFINED,
    CLEW_CFI_SAME_VALUE,
    CLEW_CFI_AT_OFFSET,     /* saved at CFA + `offset` */
    CLEW_CFI_IS_OFFSET,     /* equal to CFA + `offset` */
    CLEW_CFI_IS_REGISTER,   /* equal to register `source` + `offset` */
    CLEW_CFI_AT_EXPRESSION, /* saved where `expression` says */
    CLEW_CFI_IS_EXPRESSION,
} clew_cfi_rule_kind;

/* Registers go by DWARF's numbers. */
typedef struct clew_cfi_rule {
    clew_cfi_rule_kind kind;
    uint64_t column; /* the caller's register that it recovers */
    uint64_t source;
    int64_t offset;
    const uint8_t *expression;
    size_t expression_size;
} clew_cfi_rule;

/* Valid only during the visit. */
typedef struct clew_cfi_row {
    const char *section;
    uint64_t entry_offset; /* of its FDE */
    uint64_t entry_start;
    uint64_t entry_end;
    uint64_t return_column;
    bool is_signal_frame;
    bool is_first; /* of its FDE */
    uint64_t start;
    uint64_t end;
    clew_cfi_rule cfa;
    const clew_cfi_rule *rules; /* by column */
    size_t rule_count;
} clew_cfi_row;

typedef bool clew_cfi_visitor(void *context, const clew_cfi_row *row);

/* Visits every row of .eh_frame and then .debug_frame, for any CPU. It needs no other DWARF. */
CLEW_API void clew_module_cfi(clew_module *module, clew_cfi_visitor *visit, void *context);

/* Visits the row that holds `address`. False if there is none. */
CLEW_API bool clew_module_cfi_at(clew_module *module, uint64_t address, clew_cfi_visitor *visit,
                                 void *context);

/* Writes a rule as `rsp+8` or `[cfa-16]`, and a register by its name. False if `sink` failed. */
CLEW_API bool clew_cfi_write_rule(const clew_module *module, const clew_cfi_rule *rule,
                                  clew_write_function *sink, void *context);
CLEW_API bool clew_write_register(const clew_module *module, uint64_t number,
                                  clew_write_function *sink, void *context);

#ifdef __cplusplus
}
#endif

#endif
