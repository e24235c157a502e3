/*
 * Go's goroutines, in a program or in a shared library. Each is a clew_thread, whose `goroutine` is
 * set, and goes wherever a target's thread does. The terms of <clew/target.h> hold.
 *
 * The runtime's layouts are taken from its DWARF. A target that lacks it has no goroutines, and the
 * notes of its stacks say why.
 */
#ifndef CLEW_GO_H
#define CLEW_GO_H

#include <clew/target.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Goroutine `index`, in the order of their ids, without its frames or creator; NULL past the last.
 * The first call reads them all.
 */
CLEW_API const clew_thread *clew_target_goroutine(clew_target *target, size_t index);

/* NULL if none has that id. The first call reads them all. */
CLEW_API const clew_thread *clew_target_goroutine_by_id(clew_target *target, uint64_t id);

/*
 * The goroutine that a thread runs, or for which it is in C, in the runtime or in a signal handler;
 * NULL if there is none. It reads no other goroutine.
 */
CLEW_API const clew_thread *clew_target_goroutine_on(clew_target *target,
                                                     const clew_thread *thread);

#ifdef __cplusplus
}
#endif

#endif
