/* Rust: the language's own types, and those of its standard library. */
#pragma once

#include "value/print.h"

struct variant {
    struct member member; /* a struct as large as the enum, with this variant's fields */
    bool is_default;      /* it has the values that no other claims */
    wide_integer tag;
};

/* The `layout` of a type whose view is rust_enum_view. */
struct variants {
    struct member discriminant; /* no DIE if there is only one variant */
    size_t count;
    struct variant items[];
};

extern const struct view rust_enum_view;

/* The view of a struct of the library, or of a wide pointer; NULL for any other. */
const struct view *rust_library_view(clew_target *target, struct type *type);

/* The first number or pointer in it. */
clew_value *rust_unwrapped(clew_value *value);

/* `ptr` or `cap` of a Vec or VecDeque. */
clew_value *rust_buffer_field(clew_value *owner, const char *name);

/* `Vec(size=2) = {1, 2}` */
bool rust_print_sized(struct printer *printer, clew_value *container);

/* `dyn Debug` or `(dyn Debug + Send)` */
static inline bool rust_is_trait_name(const char *name)
{
    return string_starts_with(name + (name[0] == '('), "dyn ");
}

/*
 * What a pointer with a vtable leads to: a trait object, or a struct that ends in one, such as a
 * `Mutex<dyn Debug>`. NULL if the object's type is not known.
 */
clew_value *rust_trait_object(clew_value *pointer);

extern const struct view rust_trait_view;
extern const struct view rust_cell_view;
extern const struct view rust_guard_view;
extern const struct view rust_pointer_view;
extern const struct view rust_number_view;
extern const struct view rust_ring_view;
extern const struct view rust_map_view;
extern const struct view rust_set_view;
extern const struct view rust_tree_map_view;
extern const struct view rust_tree_set_view;
