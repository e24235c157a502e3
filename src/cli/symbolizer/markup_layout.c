#include "cli/symbolizer/markup_layout.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/symbolizer/request.h"

static const struct markup_module *find_module(const struct markup_layout *layout, uint64_t id)
{
    const struct markup_module *module = layout->modules;
    while (module && module->id != id)
        module = module->next;
    return module;
}

static void copy_in_lower_case(char *copy, const char *text)
{
    do
        *copy++ = (char)tolower((unsigned char)*text);
    while (*text++);
}

static bool check_module(const struct markup_layout *layout, const struct element *element,
                         uint64_t *id)
{
    if (!element_has_fields(element, 4) || !element_number(element, 0, id))
        return false;
    if (strcmp(element->fields[2], "elf") != 0)
        return element_reject(element, "unknown module type");
    if (!is_build_id(element->fields[3]) || strlen(element->fields[3]) % 2)
        return element_reject(element, "expected a build ID");
    return !find_module(layout, *id) || element_reject(element, "duplicate module ID");
}

const struct markup_module *layout_add_module(struct markup_layout *layout,
                                              const struct element *element)
{
    uint64_t id;
    if (!check_module(layout, element, &id))
        return NULL;
    /* Its strings are parts of the element, so they fit in that much room. */
    struct markup_module *module =
        resize_array(NULL, sizeof *module + (size_t)(element->end - element->start), 1);
    *module = (struct markup_module){layout->modules, id, (char *)(module + 1), NULL};
    module->build_id = stpcpy(module->name, element->fields[1]) + 1;
    copy_in_lower_case(module->build_id, element->fields[3]);
    layout->modules = module;
    return module;
}

static bool is_mode(const char *text)
{
    const char *rest = text;
    for (const char *letter = "rwx"; *letter; letter++)
        rest += tolower((unsigned char)*rest) == *letter;
    return text[0] && !rest[0];
}

static bool read_mapping(const struct markup_layout *layout, const struct element *element,
                         struct markup_mapping *mapping)
{
    uint64_t id;
    if (!element_address(element, 0, &mapping->address) ||
        !element_number(element, 1, &mapping->size) || !element_number(element, 3, &id) ||
        !element_address(element, 5, &mapping->module_address))
        return false;
    if (strcmp(element->fields[2], "load") != 0)
        return element_reject(element, "unknown mmap type");
    if (!is_mode(element->fields[4]))
        return element_reject(element, "expected a mode");
    copy_in_lower_case(mapping->mode, element->fields[4]);
    mapping->module = find_module(layout, id);
    return mapping->module || element_reject(element, "unknown module ID");
}

const struct markup_module *layout_add_mapping(struct markup_layout *layout,
                                               const struct element *element)
{
    struct markup_mapping mapping = {0};
    if (!read_mapping(layout, element, &mapping))
        return NULL;
    struct markup_mapping **link = &layout->mappings;
    while (*link && (*link)->address < mapping.address)
        link = &(*link)->next;
    mapping.next = *link;
    if (layout_find(layout, mapping.address) ||
        (mapping.next && mapping.next->address - mapping.address < mapping.size)) {
        element_reject(element, "overlaps an earlier one");
        return NULL;
    }
    *link = memcpy(resize_array(NULL, 1, sizeof mapping), &mapping, sizeof mapping);
    return mapping.module;
}

const struct markup_mapping *layout_find(const struct markup_layout *layout, uint64_t address)
{
    const struct markup_mapping *mapping = layout->mappings;
    while (mapping && address - mapping->address >= mapping->size)
        mapping = mapping->next;
    return mapping;
}

void layout_clear(struct markup_layout *layout)
{
    for (struct markup_mapping *mapping; (mapping = layout->mappings); free(mapping))
        layout->mappings = mapping->next;
    for (struct markup_module *module; (module = layout->modules); free(module))
        layout->modules = module->next;
}
