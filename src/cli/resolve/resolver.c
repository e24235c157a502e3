#include "cli/resolve/resolver.h"

#include <stdlib.h>

#include "cli/grow_array.h"

/* A raw frame that waits for its module's answer. */
struct waiting_frame {
    struct raw_frame raw; /* its image is no longer to be read */
    const struct named_module *module;
    size_t answer_index;
    size_t inlined_end; /* its inlined frames start where those of the one before end */
};

void resolver_pass_inlined(struct resolver *resolver, uint64_t pc, struct piece place)
{
    if (pc != resolver->inlined_pc)
        resolver->inlined_count = 0;
    resolver->inlined_pc = pc;
    size_t index = resolver->inlined_taken + resolver->inlined_count++;
    if (index == resolver->inlined_room)
        resolver->inlined = grow_array(resolver->inlined, resolver->inlined_room++, sizeof place);
    resolver->inlined[index] = place;
}

static void ask_for(struct resolver *resolver, const struct raw_frame *raw)
{
    struct waiting_frame waiting = {*raw, modules_find(resolver->modules, &raw->image), 0, 0};
    if (!module_ask(waiting.module->known, raw->address, &waiting.answer_index))
        return;
    if (resolver->inlined_pc == raw->frame.pc)
        resolver->inlined_taken += resolver->inlined_count;
    waiting.inlined_end = resolver->inlined_taken;
    resolver->waiting = grow_array(resolver->waiting, resolver->waiting_count, sizeof waiting);
    resolver->waiting[resolver->waiting_count++] = waiting;
    resolver->claimed = raw->place.end;
}

void resolver_pass_physical(struct resolver *resolver, const struct raw_frame *raw)
{
    if (raw && (!resolver->pc_with_values || raw->frame.pc != resolver->pc_with_values))
        ask_for(resolver, raw);
    resolver->pc_with_values = 0;
    resolver->inlined_count = 0;
}

/* Gives the writer's lines the margins of the line that they replace. */
struct splice {
    struct output *output;
    const struct raw_frame *raw;
    bool is_in_line;
    bool owes_break;
};

static void break_line(struct splice *splice)
{
    const struct raw_frame *raw = splice->raw;
    output_bytes(splice->output, raw->line_end.start, size_of(raw->line_end));
    if (!(raw->style & CLEW_REPORT_JSON) && !size_of(ending_of(raw->line_end)))
        output_string(splice->output, "\n");
    output_bytes(splice->output, raw->line_start.start, size_of(raw->line_start));
}

static bool splice_in(void *context, const char *bytes, size_t size)
{
    struct splice *splice = context;
    for (const char *end = bytes + size; bytes < end; bytes++) {
        if (*bytes == '\n') {
            splice->is_in_line = false;
            splice->owes_break = true;
        } else if (splice->is_in_line || *bytes != ' ') {
            if (splice->owes_break)
                break_line(splice);
            splice->is_in_line = true;
            splice->owes_break = false;
            const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
            size_t run = (size_t)((newline ? newline : end) - bytes);
            output_bytes(splice->output, bytes, run);
            bytes += run - 1;
        }
    }
    return true;
}

/* Copies what comes before it, and moves `rest` past it. */
static void cut_out(struct output *output, struct piece *rest, struct piece place)
{
    if (place.start > rest->start)
        output_bytes(output, rest->start, (size_t)(place.start - rest->start));
    rest->start = place.end;
}

static void write_frame(struct output *output, const struct waiting_frame *waiting,
                        const clew_location *location)
{
    const struct raw_frame *raw = &waiting->raw;
    clew_stack_frame frame = raw->frame;
    frame.location = location;
    frame.module_path = waiting->module->image.path;
    frame.build_id = waiting->module->image.build_id;
    struct splice splice = {.output = output, .raw = raw};
    clew_report_frame(&frame, raw->number, raw->style, splice_in, &splice);
}

static bool tells_more(const clew_location *location, const struct raw_frame *raw)
{
    return location && location->frame_count &&
           (!location->missing || location->frames[0].line || !raw->has_function);
}

static void copy_filled_in(const struct resolver *resolver, struct piece rest,
                           struct output *output)
{
    size_t inlined = 0;
    for (size_t i = 0; i < resolver->waiting_count; i++) {
        const struct waiting_frame *waiting = &resolver->waiting[i];
        const clew_location *location =
            module_answer(waiting->module->known, waiting->answer_index);
        if (tells_more(location, &waiting->raw)) {
            for (; inlined < waiting->inlined_end; inlined++)
                cut_out(output, &rest, resolver->inlined[inlined]);
            cut_out(output, &rest, waiting->raw.place);
            write_frame(output, waiting, location);
        }
        inlined = waiting->inlined_end;
    }
    output_bytes(output, rest.start, size_of(rest));
}

void resolve_log(struct modules *modules, struct piece log, struct output *output)
{
    struct resolver resolver = {.modules = modules, .claimed = log.start};
    bool has_json = memmem(log.start, size_of(log), JSON_FRAME_KEY, strlen(JSON_FRAME_KEY)) != NULL;
    for (struct piece line = {log.start, log.start}; line.end < log.end;) {
        const char *newline = memchr(line.end, '\n', (size_t)(log.end - line.end));
        line = (struct piece){line.end, newline ? newline + 1 : log.end};
        if (has_json)
            resolve_json_line(&resolver, line, log);
        if (line.start >= resolver.claimed)
            resolve_text_line(&resolver, line);
    }
    modules_look_up(modules);
    copy_filled_in(&resolver, log, output);
    modules_forget_answers(modules);
    free(resolver.waiting);
    free(resolver.inlined);
}
