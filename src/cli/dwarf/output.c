/* The pieces of output that the actions of `clew dwarf` share, and DIEs as JSON. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/dwarf/command.h"

void begin_result(struct dwarf_job *job)
{
    if (job->request->as_json) {
        json_open(&job->json, NULL, '{');
        if (!job->is_titled)
            json_quoted(&job->json, "member", clew_module_path(job->module));
    } else if (!job->is_titled) {
        output_text(job->output, clew_module_path(job->module), CLEW_QUOTE_TERMINAL);
        output_string(job->output, ":\n");
        job->is_titled = true;
    }
}

bool to_output(void *output, const char *bytes, size_t size)
{
    output_bytes(output, bytes, size);
    return true;
}

bool to_text(void *context, const char *bytes, size_t size)
{
    struct text *text = context;
    text->bytes = resize_array(text->bytes, text->size + size + 1, 1);
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    text->bytes[text->size] = '\0';
    return true;
}

void json_text(struct json *json, const char *key, struct text *text)
{
    json_quoted(json, key, text->bytes);
    free(text->bytes);
    *text = (struct text){0};
}

void json_wide_number(struct json *json, const char *key, uint64_t value, bool is_signed)
{
    if (is_signed || value <= INT64_MAX) {
        json_number(json, key, (int64_t)value);
        return;
    }
    json_number(json, key, (int64_t)(value / 10));
    output_decimal(json->output, value % 10);
}

static void json_constant(struct json *json, const char *key, const char *name, const char *prefix,
                          unsigned number)
{
    char unknown[sizeof "DW_FORM_0xffffffff"];
    if (!name)
        snprintf(unknown, sizeof unknown, "%s%#x", prefix, number);
    json_quoted(json, key, name ? name : unknown);
}

struct die_printer {
    struct json *json;
    unsigned flags;
    clew_die die;
    size_t open_count; /* of lists of children */
};

static void json_position(const struct die_printer *printer, const char *key, uint64_t position)
{
    if (!(printer->flags & CLEW_DUMP_NO_OFFSETS))
        json_hex(printer->json, key, position, true);
}

static void json_expression(const struct die_printer *printer, const clew_expression *expression)
{
    struct text text = {0};
    clew_expression_write(expression, printer->die, printer->flags, to_text, &text);
    json_text(printer->json, "expression", &text);
}

static void open_range(const struct die_printer *printer, uint64_t start, uint64_t end)
{
    json_open(printer->json, NULL, '{');
    json_position(printer, "start", start);
    json_position(printer, "end", end);
}

static bool json_range(void *context, uint64_t start, uint64_t end)
{
    const struct die_printer *printer = context;
    open_range(printer, start, end);
    json_close(printer->json, '}');
    return true;
}

static bool json_location(void *context, const clew_expression *location)
{
    const struct die_printer *printer = context;
    open_range(printer, location->start, location->end);
    json_expression(printer, location);
    json_close(printer->json, '}');
    return true;
}

static void json_bytes(struct json *json, const uint8_t *bytes, size_t size)
{
    struct text text = {resize_array(NULL, 2 * size + 1, 1), 2 * size};
    text.bytes[0] = '\0';
    for (size_t i = 0; i < size; i++)
        snprintf(text.bytes + 2 * i, 3, "%02x", bytes[i]);
    json_text(json, "bytes", &text);
}

static void json_value(struct die_printer *printer, const clew_attribute *attribute)
{
    struct json *json = printer->json;
    const char *name;
    switch (attribute->kind) {
    case CLEW_ATTRIBUTE_UNSIGNED:
    case CLEW_ATTRIBUTE_SIGNED:
    case CLEW_ATTRIBUTE_FLAG:
        json_wide_number(json, "number", attribute->number,
                         attribute->kind == CLEW_ATTRIBUTE_SIGNED);
        if ((name = clew_dwarf_constant_name(attribute->name, attribute->number)))
            json_quoted(json, "constant", name);
        break;
    case CLEW_ATTRIBUTE_ADDRESS:
        json_position(printer, "address", attribute->number);
        break;
    case CLEW_ATTRIBUTE_SECTION_OFFSET:
        json_position(printer, "section_offset", attribute->number);
        break;
    case CLEW_ATTRIBUTE_STRING:
    case CLEW_ATTRIBUTE_FILE:
        json_quoted(json, attribute->kind == CLEW_ATTRIBUTE_FILE ? "file" : "string",
                    attribute->string);
        break;
    case CLEW_ATTRIBUTE_DIE:
        json_position(printer, "die", attribute->die.offset);
        if ((name = clew_die_name(attribute->die)))
            json_quoted(json, "die_name", name);
        break;
    case CLEW_ATTRIBUTE_BLOCK:
        json_bytes(json, attribute->bytes, attribute->number);
        break;
    case CLEW_ATTRIBUTE_EXPRESSION:
        json_expression(printer,
                        &(clew_expression){.bytes = attribute->bytes, .size = attribute->number});
        break;
    case CLEW_ATTRIBUTE_LOCATION_LIST:
        json_open(json, "locations", '[');
        clew_attribute_locations(attribute, json_location, printer);
        json_close(json, ']');
        break;
    case CLEW_ATTRIBUTE_RANGE_LIST:
        json_open(json, "ranges", '[');
        clew_attribute_ranges(attribute, json_range, printer);
        json_close(json, ']');
        break;
    case CLEW_ATTRIBUTE_ABSENT:
    case CLEW_ATTRIBUTE_UNREADABLE:
        json_hex(json, "unresolved", attribute->stored, true);
    }
}

static bool json_attribute(void *context, const clew_attribute *attribute)
{
    struct die_printer *printer = context;
    struct json *json = printer->json;
    if (attribute->name == DW_AT_sibling && (printer->flags & CLEW_DUMP_NO_OFFSETS))
        return true;
    json_open(json, NULL, '{');
    json_constant(json, "name", clew_dwarf_attribute_name(attribute->name), "DW_AT_",
                  attribute->name);
    if (printer->flags & CLEW_DUMP_FORMS) {
        json_constant(json, "form", clew_dwarf_form_name(attribute->form), "DW_FORM_",
                      attribute->form);
        json_position(printer, "stored", attribute->stored);
    }
    json_value(printer, attribute);
    json_close(json, '}');
    return true;
}

static void json_one_die(struct die_printer *printer, clew_die die)
{
    printer->die = die;
    json_position(printer, "offset", die.offset);
    json_constant(printer->json, "tag", clew_dwarf_tag_name(die.tag), "DW_TAG_", die.tag);
    json_open(printer->json, "attributes", '[');
    clew_die_attributes(die, json_attribute, printer);
    json_close(printer->json, ']');
}

/* Closes the last DIE that was written and those around it, down to the list at `depth`. */
static void close_children(struct die_printer *printer, size_t depth)
{
    for (; printer->open_count > depth; printer->open_count--) {
        json_close(printer->json, '}');
        json_close(printer->json, ']');
    }
}

static bool json_descendant(void *context, clew_die die, size_t depth)
{
    struct die_printer *printer = context;
    if (depth == 0)
        return true;
    close_children(printer, depth);
    if (printer->open_count < depth)
        json_open(printer->json, "children", '[');
    else
        json_close(printer->json, '}');
    printer->open_count = depth;
    json_open(printer->json, NULL, '{');
    json_one_die(printer, die);
    return true;
}

void json_die(struct json *json, clew_die die, unsigned flags)
{
    struct die_printer printer = {.json = json, .flags = flags};
    json_one_die(&printer, die);
    if (flags & CLEW_DUMP_CHILDREN) {
        clew_die_walk(die, json_descendant, &printer);
        close_children(&printer, 0);
    }
    if (!(flags & CLEW_DUMP_PARENTS))
        return;
    json_open(json, "parents", '[');
    while ((die = clew_die_parent(die)).tag) {
        json_open(json, NULL, '{');
        json_one_die(&printer, die);
        json_close(json, '}');
    }
    json_close(json, ']');
}
