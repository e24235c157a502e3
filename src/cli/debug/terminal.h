/* The terminal, which the prompt and a launched program have in turns, each with its own modes. */
#pragma once

#include <stdbool.h>
#include <termios.h>

struct terminal_modes {
    struct termios modes;
    int file_flags;
};

struct terminal {
    int fd;      /* -1 unless stdin is our controlling terminal */
    bool exists; /* we have one, though perhaps not as stdin */
    bool is_lent;
    struct terminal_modes ours;
    struct terminal_modes programs;
    int program_group; /* to which `programs` belongs */
};

void terminal_open(struct terminal *terminal);
void terminal_close(struct terminal *terminal);

/* Does nothing unless we are in the foreground. */
void terminal_lend(struct terminal *terminal, int group);
void terminal_take_back(struct terminal *terminal);
