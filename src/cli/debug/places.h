/* Places as they are typed: FUNCTION, FILE:LINE, FILE:FUNCTION, LINE, +OFFSET and *ADDRESS. */
#pragma once

#include "cli/debug/session.h"

/* An empty text is where the selected frame is. False after a complaint. */
bool parse_place(struct session *session, const char *text, clew_place *place);

/* The `FILE:` at the start of `*text`, or NULL. */
const char *take_file_prefix(const char **text);

/* The first site of a place; false, after a complaint, if it has none. */
bool need_site(struct session *session, const clew_place *place, clew_site *site);

/* Says why a place has no site. True if a library that is loaded later could give it one. */
bool explain_missing_place(struct session *session, const clew_place *place);

/* Moves a function's site back from the end of its prologue to its first instruction. */
void move_to_entry(struct session *session, clew_site *site);
