/* Where a log's `module` and `mmap` elements say that each file was loaded. */
#pragma once

#include "cli/symbolizer/markup_element.h"

struct markup_module {
    struct markup_module *next;
    uint64_t id;
    char *name;
    char *build_id; /* in lower case */
};

struct markup_mapping {
    struct markup_mapping *next; /* by address */
    const struct markup_module *module;
    uint64_t address;
    uint64_t size;
    uint64_t module_address;
    char mode[sizeof "rwx"];
    bool was_shown;
};

struct markup_layout {
    struct markup_module *modules;
    struct markup_mapping *mappings;
};

/* Each returns the module that the element is about, or NULL after a complaint. */
const struct markup_module *layout_add_module(struct markup_layout *layout,
                                              const struct element *element);
const struct markup_module *layout_add_mapping(struct markup_layout *layout,
                                               const struct element *element);

/* NULL if nothing is mapped there. */
const struct markup_mapping *layout_find(const struct markup_layout *layout, uint64_t address);

void layout_clear(struct markup_layout *layout);
