/* /tmp/perf-PID.map, in which runtimes name the code that they make: "START SIZE NAME", in hex. */
#pragma once

#include "base/range_map.h"

struct jit_function {
    struct span name;
    uint64_t start;
};

struct perf_map {
    struct range_map code;    /* values index `names` */
    const struct span *names; /* in the file's order */
};

/*
 * Anybody can write to /tmp, so the map is empty unless it belongs to `user` or to root. `root` is
 * as for file_open. NULL when there is no memory.
 */
struct perf_map *perf_map_read(const char *root, uint64_t pid, uint64_t user, struct arena *arena);

/* The same for a running process, given the text of its status in /proc. */
struct perf_map *perf_map_of_process(const char *root, const char *status, struct arena *arena);

/* The name is empty if there is none. Accepts NULL. */
struct jit_function perf_map_find(const struct perf_map *map, uint64_t address);
