#include "cli/symbolizer/source_context.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void copy_lines(FILE *source, FILE *context, uint32_t line, uint64_t line_count)
{
    uint64_t first = line > line_count / 2 ? line - line_count / 2 : 1;
    uint64_t last = first + line_count - 1;
    /* The width is LLVM's, which is one short for a power of ten. */
    int width = snprintf(NULL, 0, "%" PRIu64, last - 1);
    char *text = NULL;
    size_t capacity = 0;
    for (uint64_t number = 1; number <= last && getline(&text, &capacity, source) > 0; number++) {
        size_t size = strcspn(text, "\n");
        if (number < first)
            continue;
        text[size && text[size - 1] == '\r' ? size - 1 : size] = '\0';
        fprintf(context, "%*" PRIu64 " %c: %s\n", width, number, number == line ? '>' : ' ', text);
    }
    free(text);
}

char *source_context(const char *path, uint32_t line, uint64_t line_count)
{
    /* The path comes from the target, and may name a pipe or a device. */
    struct stat status;
    if (!path || line_count == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    FILE *source = fopen(path, "re");
    if (!source)
        return NULL;
    char *text = NULL;
    size_t size = 0;
    FILE *context = open_memstream(&text, &size);
    if (context) {
        copy_lines(source, context, line, line_count);
        fclose(context);
    }
    fclose(source);
    if (size)
        return text;
    free(text);
    return NULL;
}
