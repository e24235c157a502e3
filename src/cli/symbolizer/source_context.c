#include "cli/symbolizer/source_context.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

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

static FILE *open_source(const struct shown_frame *frame)
{
    clew_error error;
    int fd = clew_module_open_source(frame->module, frame->source.file, &error);
    FILE *source = fd < 0 ? NULL : fdopen(fd, "r");
    if (fd < 0 && error.status == CLEW_ERROR_DENIED)
        complain_of(&error);
    if (fd >= 0 && !source)
        close(fd);
    return source;
}

char *source_context(const struct shown_frame *frame, uint64_t line_count)
{
    FILE *source = frame->source.file && line_count ? open_source(frame) : NULL;
    if (!source)
        return NULL;
    char *text = NULL;
    size_t size = 0;
    FILE *context = open_memstream(&text, &size);
    if (context) {
        copy_lines(source, context, frame->source.line, line_count);
        fclose(context);
    }
    fclose(source);
    if (size)
        return text;
    free(text);
    return NULL;
}
