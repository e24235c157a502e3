/* Which signals stop the program, and which reach it. */
#pragma once

#include "debugger/debugger.h"

/* For EVENT_SIGNAL. Takes the signal from the thread if it is not to be passed. */
clew_stop_reason judge_signal(struct clew_debugger *debugger, struct traced_thread *thread);

/* For a program that is resumed: applies what the user has chosen since the stop. */
void signals_settle(struct clew_debugger *debugger);
