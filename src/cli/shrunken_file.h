/* Files are mapped, so reading one that has shrunk raises SIGBUS. */
#pragma once

#include <stdbool.h>

/* Makes that an error that names the file, and ends the command. */
void catch_shrunken_files(void);

/* For a command that has a program to let go of: it then sends itself SIGTERM, and reads zeros. */
void end_gently_if_a_file_shrinks(void);
bool has_a_file_shrunk(void);
