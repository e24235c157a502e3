/* Printing a frame, in gdb's layout. Each call accepts a NULL frame. */
#pragma once

#include "cli/debug/session.h"

#define NO_LEVEL SIZE_MAX

clew_source_frame source_frame_of(clew_frame *frame);
bool is_inlined(clew_frame *frame);

/* Qualified, without parameters; "??" if it is not known. */
const char *function_name(clew_frame *frame);

/* `n=3, p=...` */
void say_arguments(struct session *session, clew_frame *frame);

/* `#1  0x1149 in main (argc=1) at a.c:25` */
void say_frame(struct session *session, clew_frame *frame, size_t level);

enum frame_style {
    WITH_LEVEL,
    WITHOUT_LEVEL,
    LINE_ONLY,
};

/* Prints the selected frame and its source line, which becomes the current one. */
void show_frame(struct session *session, enum frame_style style);
