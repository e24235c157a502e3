/* Go's values. A type's DIE tells its kind, and its members tell the layout of this release. */
#pragma once

#include "dwarf/constants.h"
#include "value/language.h"

/* What the views keep as their `layout`. */
struct go_type {
    clew_die die; /* that states the kind, with the types of keys and elements */
    bool has_constants;
    struct vector constants; /* of a named integer: see constants.c */
};

extern const struct view go_string_view;
extern const struct view go_slice_view;
extern const struct view go_channel_view;
extern const struct view go_map_view;
extern const struct view go_interface_view;
extern const struct view go_function_view;

/* The type that DW_AT_GO_key or DW_AT_GO_elem gives for a map or channel. */
struct type *go_part_type(const clew_value *value, unsigned attribute);

/* The type that the runtime describes at `address`, in the module that has `near`; or NULL. */
struct type *go_runtime_type(clew_target *target, clew_die near, uint64_t address);

/* The pointer to the runtime's descriptor of an interface's dynamic type. A nil one gives 0. */
clew_value *go_descriptor_of(clew_value *interface);

/* For a dynamic type that DWARF lacks: the number or string that it is made from, or NULL. */
clew_value *go_underlying_content(clew_value *interface, clew_value *descriptor);

/* Go 1.21 renamed the fields of a descriptor. */
bool go_descriptor_field(clew_value *descriptor, const char *old_name, const char *name,
                         uint64_t *word);

/* As reflection spells it, with a package's name in place of its path; or NULL. */
const char *go_descriptor_name(clew_value *descriptor);

/* Of the function that a func value calls, or NULL. */
const char *go_function_name(clew_value *function);

/* Writes `green` or `Read|Write`, if constants of the value's type make up the number. */
bool go_write_constants(struct writer *writer, const clew_value *value, uint64_t number);

/* Optimized Go describes a result without a name twice, if the function defers a call. */
static inline bool go_is_repeated_result(const char *name, const char *name_before)
{
    return name && name[0] == '~' && name_before && strcmp(name, name_before) == 0;
}

/* The hooks of language_go. */
bool go_print(struct printer *printer, clew_value *value);
clew_value *go_adjust_variable(clew_frame *frame, clew_die variable, clew_value *value);
const char *go_global_name(clew_frame *frame, const char *name);
clew_value_list go_returned(clew_frame *frame, clew_die function);

/* For go_print. */
void go_print_string(struct printer *printer, clew_value *bytes);
void go_print_real(struct printer *printer, long double real, uint64_t size);
void go_print_rest(struct printer *printer, uint64_t count);

/* How long the path of the package is that a qualified name starts with; 0 if there is none. */
static inline size_t go_package_length(const char *name)
{
    size_t end = strcspn(name, "[({ ");
    const char *slash = memrchr(name, '/', end);
    size_t start = slash ? (size_t)(slash - name) : 0;
    const char *dot = memchr(name + start, '.', end - start);
    return dot ? (size_t)(dot - name) : 0;
}
