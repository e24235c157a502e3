/* Files are mapped, so reading one that has shrunk raises SIGBUS. */
#pragma once

/* Makes that an error that names the file, and ends the command. */
void catch_shrunken_files(void);
