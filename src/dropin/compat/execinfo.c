/* `backtrace` itself is another name for clew_backtrace, which the linker gives it. */
#include <clew-compat/execinfo.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/vector.h"
#include "dropin/compat/own_names.h"

static void write_pc(struct writer *writer, uintptr_t pc)
{
    clew_recorded_pc recorded = own_image_at(pc);
    struct symbol symbol;
    if (recorded.image) {
        /* After a call that never returns, the pc may be past the end of its function. */
        bool is_named = own_symbol_at(pc, &symbol) || own_symbol_at(pc - 1, &symbol);
        write_escaped(writer, recorded.image->path);
        write_char(writer, '(');
        write_escaped(writer, is_named ? symbol.name : "");
        write_char(writer, '+');
        write_hex(writer, is_named ? pc - symbol.address : recorded.address, 1);
        write_string(writer, ") ");
    }
    write_char(writer, '[');
    write_hex(writer, pc, 1);
    write_char(writer, ']');
}

static bool write_pcs(void *const *pcs, int count, char ending, writer_sink *sink, void *context)
{
    char buffer[512];
    struct writer writer = writer_to_sink(buffer, sizeof buffer, sink, context);
    for (int i = 0; i < count; i++) {
        write_pc(&writer, (uintptr_t)pcs[i]);
        write_char(&writer, ending);
    }
    return writer_flush(&writer);
}

void backtrace_symbols_fd(void *const *pcs, int count, int fd)
{
    write_pcs(pcs, count, '\n', descriptor_sink, &fd);
}

char **backtrace_symbols(void *const *pcs, int count)
{
    struct arena arena = {0};
    struct vector text = vector_in(&arena);
    char **lines = count >= 0 && write_pcs(pcs, count, '\0', vector_sink, &text)
                       ? malloc((size_t)count * sizeof *lines + text.count + 1)
                       : NULL;
    if (lines && count) {
        char *next = memcpy(lines + count, text.items, text.count);
        for (int i = 0; i < count; next += strlen(next) + 1)
            lines[i++] = next;
    }
    arena_release(&arena);
    return lines;
}
