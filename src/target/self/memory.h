/*
 * Reading our own memory without faulting. "Mapped" is not "readable": guard pages are mapped. So
 * the kernel is asked to read each page first, but for the part of the thread's own stack that
 * earlier walks have proved.
 */
#pragma once

#include "base/range_map.h"

/* No larger than any host's pages. */
#define PROBED_PAGE_SIZE ((uint64_t)4096)

/* One system call for each page. Keeps errno. */
bool self_can_read(uint64_t address, size_t size);

/*
 * The readable range from `sp` to the top of the calling thread's stack, usually with no system
 * call. Empty on any other stack, such as a fiber's, which may be freed at any time.
 */
struct range self_stack_around(uint64_t sp);
