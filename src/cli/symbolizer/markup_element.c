#include "cli/symbolizer/markup_element.h"

#include <string.h>

#include "cli/symbolizer/request.h"

bool element_find(const char *text, const char *limit, struct element *element)
{
    const char *start;
    const char *end;
    do {
        start = strstr(text, "{{{");
        end = start ? strstr(start + 3, "}}}") : NULL;
        if (!end || end >= limit)
            return false;
        text = end + 3;
    } while (start + 3 == end || start[3] == ':');

    size_t size = (size_t)(end - start) - 3;
    char *rest = memcpy(resize_array(NULL, size + 1, 1), start + 3, size);
    rest[size] = '\0';
    *element = (struct element){.start = start, .end = text, .tag = strsep(&rest, ":")};
    while (rest && element->field_count < MOST_FIELDS)
        element->fields[element->field_count++] = strsep(&rest, ":");
    return true;
}

bool element_is(const struct element *element, const char *tag)
{
    return strcmp(element->tag, tag) == 0;
}

bool element_reject(const struct element *element, const char *problem)
{
    complain_of(&(clew_error){.path = element->tag, .what = problem});
    return false;
}

bool element_has_fields(const struct element *element, size_t least)
{
    return element->field_count >= least || element_reject(element, "has too few fields");
}

bool element_number(const struct element *element, size_t field, uint64_t *number)
{
    return element_has_fields(element, field + 1) &&
           (parse_llvm_number(element->fields[field], number) ||
            element_reject(element, "expected a number"));
}

bool element_address(const struct element *element, size_t field, uint64_t *address)
{
    if (!element_number(element, field, address))
        return false;
    return *address == 0 || strncmp(element->fields[field], "0x", 2) == 0 ||
           element_reject(element, "expected an address");
}

size_t color_code_size(const char *text)
{
    if (text[0] != '\033' || text[1] != '[')
        return 0;
    if ((text[2] == '0' || text[2] == '1') && text[3] == 'm')
        return 4;
    return text[2] == '3' && text[3] >= '0' && text[3] <= '7' && text[4] == 'm' ? 5 : 0;
}
