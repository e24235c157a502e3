/* Past commands, a line each, in a file that only the user can read: they may hold secrets. */
#pragma once

#define HISTORY_LINES 1000

/* Visits them, oldest first. Returns the file's path, which the caller frees, or NULL. */
char *history_file_read(void (*visit)(const char *line));

/* At once, so that neither a kill nor another prompt loses any. */
void history_file_add(const char *path, const char *line);
