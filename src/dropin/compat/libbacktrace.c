#include <clew-compat/backtrace.h>
#include <clew/text.h>
#include <clew/unwind.h>
#include <errno.h>
#include <inttypes.h>

#include "dropin/compat/own_names.h"

/* All states are one, since the modules are shared. */
struct backtrace_state {
    char unused;
};

struct backtrace_state *backtrace_create_state(const char *program, int threaded,
                                               backtrace_error_callback on_error, void *data)
{
    static struct backtrace_state state;
    (void)threaded;
    (void)on_error;
    (void)data;
    own_names_suggest_program(program);
    return &state;
}

struct listener {
    backtrace_full_callback on_frame;
    backtrace_error_callback on_error;
    void *data;
};

static int describe(void *context, uintptr_t pc)
{
    const struct listener *listener = context;
    const struct own_place *place = own_place_at(pc);
    if (!place) {
        if (listener->on_error)
            listener->on_error(listener->data, "out of memory", ENOMEM);
        return 0;
    }
    int result = place->frame_count ? 0 : listener->on_frame(listener->data, pc, NULL, 0, NULL);
    for (size_t i = 0; i < place->frame_count && !result; i++) {
        const clew_source_frame *frame = &place->frames[i];
        /* A symbol may know its file, but callers take a file to mean that there is a line. */
        const char *file = frame->line || place->is_whole ? frame->file : NULL;
        result = listener->on_frame(listener->data, pc, file, (int)frame->line, frame->function);
    }
    return result;
}

int backtrace_pcinfo(struct backtrace_state *state, uintptr_t pc, backtrace_full_callback on_frame,
                     backtrace_error_callback on_error, void *data)
{
    (void)state;
    return describe(&(struct listener){on_frame, on_error, data}, pc);
}

int backtrace_syminfo(struct backtrace_state *state, uintptr_t address,
                      backtrace_syminfo_callback on_symbol, backtrace_error_callback on_error,
                      void *data)
{
    (void)state;
    (void)on_error;
    struct symbol symbol;
    if (!own_symbol_at(address, &symbol))
        symbol = (struct symbol){0};
    on_symbol(data, address, symbol.name, symbol.address, symbol.size);
    return 1;
}

/* From the caller of the function that this is written in. */
static ALWAYS_INLINE int walk(int skip, backtrace_simple_callback on_pc, void *data)
{
    clew_cursor cursor;
    clew_cursor_init(&cursor);
    int result = 0;
    for (int i = 0; !result && i < CLEW_MOST_FRAMES && !clew_cursor_step(&cursor); i++) {
        if (i >= skip)
            result = on_pc(data, clew_cursor_pc(&cursor) - !clew_cursor_pc_is_exact(&cursor));
    }
    return result;
}

int backtrace_simple(struct backtrace_state *state, int skip, backtrace_simple_callback on_pc,
                     backtrace_error_callback on_error, void *data)
{
    (void)state;
    (void)on_error;
    return walk(skip, on_pc, data);
}

int backtrace_full(struct backtrace_state *state, int skip, backtrace_full_callback on_frame,
                   backtrace_error_callback on_error, void *data)
{
    (void)state;
    return walk(skip, describe, &(struct listener){on_frame, on_error, data});
}

static bool write_to_stream(void *stream, const char *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size;
}

static int print_frame(void *stream, uintptr_t pc, const char *file, int line, const char *function)
{
    fprintf(stream, "0x%" PRIxPTR " ", pc);
    clew_write_text(function ? function : "???", CLEW_QUOTE_TERMINAL, write_to_stream, stream);
    fputs("\n\t", stream);
    clew_write_text(file ? file : "???", CLEW_QUOTE_TERMINAL, write_to_stream, stream);
    fprintf(stream, ":%d\n", line);
    return 0;
}

void backtrace_print(struct backtrace_state *state, int skip, FILE *stream)
{
    (void)state;
    walk(skip, describe, &(struct listener){print_frame, NULL, stream});
}
