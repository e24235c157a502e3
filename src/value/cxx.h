/* C++: its objects by the Itanium ABI, and libstdc++. */
#pragma once

#include "value/print.h"

/*
 * The whole object that a pointer leads into, if that is of another class than the pointer says.
 * No definition is searched for unless the memory there starts with a vtable's address.
 */
clew_value *dynamic_pointee(clew_value *pointer);

/* The function that has the code at an address of the target; no DIE if DWARF knows of none. */
clew_die function_die_at(clew_target *target, uint64_t code);

/* False if it is best shown as the number that it is. */
bool print_member_pointer(struct printer *printer, clew_value *value);

/* The views of libstdc++'s containers that are made of nodes. */
extern const struct view cxx_map_view;
extern const struct view cxx_set_view;
extern const struct view cxx_hash_map_view;
extern const struct view cxx_hash_set_view;
extern const struct view cxx_list_view;
extern const struct view cxx_deque_view;
extern const struct view cxx_iterator_view;

extern const struct view cxx_owner_view;
extern const struct view cxx_optional_view;
extern const struct view cxx_variant_view;
extern const struct view cxx_any_view;
extern const struct view cxx_atomic_view;
extern const struct view cxx_adapter_view;

/* `std::map`, from the name of a `map<int, int>`. */
void print_template_name(struct printer *printer, const struct type *type);
