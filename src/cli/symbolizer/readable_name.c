#include "cli/symbolizer/readable_name.h"

#include <string.h>

#include "cli/cli.h"

static bool append(void *context, const char *bytes, size_t size)
{
    char **text = context;
    size_t used = *text ? strlen(*text) : 0;
    *text = resize_array(*text, used + size + 1, 1);
    memcpy(*text + used, bytes, size);
    (*text)[used + size] = '\0';
    return true;
}

char *readable_name(const char *name)
{
    char *text = NULL;
    if (name)
        clew_demangle(name, append, &text);
    return text;
}
