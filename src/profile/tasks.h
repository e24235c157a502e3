/* The processes and threads of a recording, as they are at the record in hand. */
#pragma once

#include "profile/kernel.h"
#include "profile/sites.h"

struct process {
    uint32_t pid;
    uint32_t thread_count;
    struct vector mappings; /* of sampled_mapping, whose files are code_file */
    bool has_ended;
    bool is_listed; /* among those that have ended */
    struct process *next_ended;
};

struct tasks {
    const struct recording *recording;
    struct sites *sites;
    struct sampled_files *files;
    struct kernel *kernel;

    struct table processes; /* by pid */
    struct table labels;    /* the name of each thread, by its id */
    struct vector kernel_mappings;

    /* Their memory serves new ones, but only once their last samples are long past. */
    struct process *first_ended;
    struct process *last_ended;
    size_t ended_count;
};

/* Follows a record of mmap, fork, exit, exec or a new name. Any other is ignored. */
void tasks_follow(struct tasks *tasks, const struct record *record, uint64_t time);

/* Each is NULL when there is no memory. */
struct process *tasks_process(struct tasks *tasks, uint32_t pid);
struct site *tasks_thread_label(struct tasks *tasks, uint32_t tid);
