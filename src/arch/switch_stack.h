#pragma once

/* Calls `function` with the stack pointer at `top`. A walk from there leads back to the caller. */
void host_call_on_stack(void *argument, void (*function)(void *argument), void *top);
