#include "cli/debug/frames.h"

#include <string.h>

#include "cli/debug/sources.h"
#include "cli/debug/type_names.h"
#include "cli/debug/values.h"

clew_source_frame source_frame_of(clew_frame *frame)
{
    size_t index;
    const clew_stack_frame *described = clew_frame_describe(frame, &index);
    if (!described || index >= described->location->frame_count)
        return (clew_source_frame){0};
    clew_source_frame source = described->location->frames[index];
    if (!source.line)
        source.file = NULL;
    return source;
}

bool is_inlined(clew_frame *frame)
{
    return source_frame_of(frame).inlined;
}

const char *function_name(clew_frame *frame)
{
    clew_die function = clew_frame_function(frame);
    const char *name = clew_die_name(function);
    clew_language language = clew_frame_language(frame);
    if (name && (language == CLEW_LANGUAGE_CXX || language == CLEW_LANGUAGE_RUST)) {
        const char *qualified = qualified_name(function);
        return strstr(qualified, "(anonymous)::") ? name : qualified; /* a lambda's class */
    }
    if (!name)
        name = source_frame_of(frame).function;
    return name ? name : "??";
}

void say_arguments(struct session *session, clew_frame *frame)
{
    const char *which = session->settings.frame_arguments;
    clew_print_options options = print_options(session, &(struct format){0});
    options.flags = strcmp(which, "all") == 0 ? 0 : CLEW_PRINT_BRIEF;
    clew_value_list args = clew_frame_args(frame);
    for (size_t i = 0, count = 0; i < args.count; i++) {
        const char *name = clew_value_name(args.items[i]);
        if (name && *name == '~') /* a result that Go has yet to compute */
            continue;
        say("%s%s%s%s", count++ ? ", " : "", name ? name : "", name ? "=" : "",
            strcmp(which, "none") == 0 ? "..." : formatted(args.items[i], &options));
    }
}

/* Whether the line alone would not tell where the frame is. */
static bool needs_address(clew_frame *frame)
{
    size_t index;
    const clew_stack_frame *described = clew_frame_describe(frame, &index);
    if (!described || index > 0)
        return !described;
    uint64_t address = described->location->address;
    return !described->pc_is_exact || !source_frame_of(frame).file ||
           !starts_line(clew_frame_function(frame), address);
}

static const char *path_in(struct session *session, clew_frame *frame)
{
    return shown_path(session, source_frame_of(frame).file, clew_frame_pc(frame));
}

void say_frame(struct session *session, clew_frame *frame, size_t level)
{
    if (level != NO_LEVEL)
        say("#%-2zu ", level);
    const clew_stack_frame *described = clew_frame_describe(frame, NULL);
    if (!described || described->is_signal_trampoline) {
        say("%s\n", described ? "<signal handler called>" : "<no stack>");
        return;
    }
    if (needs_address(frame))
        say("0x%016" PRIx64 " in ", described->pc);
    say("%s (", function_name(frame));
    say_arguments(session, frame);
    say(")");
    clew_source_frame source = source_frame_of(frame);
    size_t count;
    const clew_loaded_module *program = clew_target_modules(clew_frame_target(frame), &count);
    if (source.file)
        say(" at %s:%u", path_in(session, frame), source.line);
    else if (described->module_path && !(count && program->module == described->location->module))
        say(" from %s", described->module_path);
    say(described->found_by >= CLEW_FOUND_BY_FRAME_POINTER ? " [guessed]\n" : "\n");
}

/* Makes the selected frame's line the current one, and prints nothing. */
static void list_from_frame(struct session *session)
{
    clew_frame *frame = selected_frame(session);
    clew_source_frame source = source_frame_of(frame);
    if (source.file)
        list_from(session, source.file, source.line, clew_frame_pc(frame));
}

void show_frame(struct session *session, enum frame_style style)
{
    clew_frame *frame = selected_frame(session);
    clew_source_frame source = source_frame_of(frame);
    if (style != LINE_ONLY || !source.file)
        say_frame(session, frame, style == WITH_LEVEL ? session->level : NO_LEVEL);
    else if (needs_address(frame))
        say("0x%016" PRIx64 "\t", clew_frame_pc(frame));
    if (source.file) {
        list_from_frame(session);
        say_lines(session, source.line, source.line);
    }
}
