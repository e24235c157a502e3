/*
 * The protocol's framing and requests, on a core. A line that starts with a brace is given its
 * header, and one with @ opens the core. The server may not launch or attach, and the input may not
 * name another core.
 */
#include <stdio.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "text_on_core.h"

static void write_message(FILE *stream, struct span body)
{
    fprintf(stream, "Content-Length: %zu\r\n\r\n", body.size);
    fwrite(body.data, 1, body.size, stream);
}

static void write_opening(FILE *stream, int core, bool is_remote)
{
    char body[256];
    snprintf(body, sizeof body,
             "{\"seq\":1,\"type\":\"request\",\"command\":\"attach\",\"arguments\":{\"coreFile\":"
             "\"/proc/self/fd/%d\",\"sourceMap\":{\"/a\":\"/b\"},\"remoteSources\":%s}}",
             core, is_remote ? "true" : "false");
    write_message(stream, span_of_string(body));
}

static bool could_name_a_core(struct span text)
{
    return text.size &&
           (memmem(text.data, text.size, "core", 4) || memmem(text.data, text.size, "\\u00", 4));
}

void fuzz(struct span input)
{
    int core;
    struct span text = take_text_and_core(input, &core);
    struct cursor lines = cursor_over(could_name_a_core(text) ? (struct span){0} : text, false);
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    while (!cursor_at_end(&lines)) {
        struct span line = take_until(&lines, "\n");
        if (span_starts_with(line, "{"))
            write_message(stream, line);
        else if (span_starts_with(line, "@"))
            write_opening(stream, core, line.size > 1);
        else
            fprintf(stream, "%.*s\n", (int)line.size, line.data);
    }
    fclose(stream);
    run_with_input(dap_command.run, (const char *const[]){"clew", "--cores-only", NULL},
                   (struct span){(const uint8_t *)bytes, size});
    free(bytes);
    close(core);
}
