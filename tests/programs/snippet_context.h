/* What the snippets in docs/ take for granted. */
#include <clew/clew.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

extern char **argv;
extern clew_end end;
extern clew_error error;
extern clew_frame *frame;
extern clew_module *module;
extern clew_stop stop;
extern clew_target *target;
extern int pid;
extern size_t eh_frame_size, size;
extern void *code, *eh_frame, *ucontext;

void use(uintptr_t pc, uintptr_t sp);
