/* The signals that reach the prompt itself. Their handlers only take note, and wake the debugger.
 */
#pragma once

#include "cli/cli.h"

void interrupts_start(clew_debugger *debugger);

/* Call before the debugger is freed. */
void interrupts_stop(void);

/*
 * Whether we were told to terminate, or have lost our output. From then on the input is at its end
 * and the output goes nowhere, so neither can hold us up.
 */
bool must_end(void);
void end_for_output(int system_error);

/* Notices that the output's reader has gone, even if there is nothing to write. */
void check_output(void);

/* If a signal told us to terminate, dies of it. */
void die_if_told(void);

/* Whether SIGINT, SIGCONT or SIGWINCH has come since it was last taken. */
bool has_signal(int number);
bool take_signal(int number);

/* For long loops: whether to give up, after saying so. */
bool is_cancelled(void);

enum {
    INPUT_ENDED = -1,
    INPUT_INTERRUPTED = -2, /* by any signal */
};

/* Reads no further than it must, since what follows may be meant for the program. */
int read_input_byte(void);
