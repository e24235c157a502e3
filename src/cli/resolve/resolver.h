/* Copying a log to the output, with the frames of any reports in it filled in. */
#pragma once

#include "cli/output.h"
#include "cli/resolve/modules.h"

struct piece {
    const char *start;
    const char *end;
};

static inline size_t size_of(struct piece piece)
{
    return (size_t)(piece.end - piece.start);
}

/* A frame that lacks something, as it was found in the input. */
struct raw_frame {
    struct piece place; /* what the filled-in frame replaces */
    unsigned style;
    size_t number;
    clew_stack_frame frame; /* all but its location */
    clew_image image;
    uint64_t address; /* to look up */
    bool has_function;

    /* Between the lines that replace it goes what surrounded it. */
    struct piece line_end;
    struct piece line_start;
};

/* One pass finds the raw frames, and they are then looked up in one batch for each module. */
struct resolver {
    struct modules *modules;
    struct waiting_frame *waiting;
    size_t waiting_count;
    const char *claimed; /* the end of the last of them */

    /* Inlined frames go if their physical frame is filled in. */
    struct piece *inlined;
    size_t inlined_room;
    size_t inlined_taken; /* by waiting frames */
    size_t inlined_count; /* after those: the ones just passed */
    uint64_t inlined_pc;

    /* Frames there stay as they are, since their values belong to the functions that they name. */
    uint64_t pc_with_values;
};

/* The log has a NUL after it. */
void resolve_log(struct modules *modules, struct piece log, struct output *output);

void resolver_pass_inlined(struct resolver *resolver, uint64_t pc, struct piece place);

/* Every physical frame ends the inlined ones: `raw` is NULL for one that lacks nothing. */
void resolver_pass_physical(struct resolver *resolver, const struct raw_frame *raw);

/* The line's "\n" or "\r\n", or nothing at the end of the input. */
static inline struct piece ending_of(struct piece line)
{
    const char *start = line.end;
    start -= start > line.start && start[-1] == '\n';
    start -= start > line.start && start[-1] == '\r';
    return (struct piece){start, line.end};
}

/* Each looks for frames in one line. A JSON frame may reach into the rest of `input`. */
void resolve_text_line(struct resolver *resolver, struct piece line);
void resolve_json_line(struct resolver *resolver, struct piece line, struct piece input);

#define JSON_FRAME_KEY "\"module_address\""
