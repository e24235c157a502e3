/*
 * The distinct places in code that stacks pass through. A site is a file and an offset in it, so
 * all processes share it, and it is named once however many samples it is in.
 */
#pragma once

#include "profile/replacement.h"
#include "target/sample_mappings.h"

enum code_origin {
    ORIGIN_PROGRAM,
    ORIGIN_KERNEL,
    ORIGIN_JIT,
    ORIGIN_NOWHERE, /* nothing was mapped there */
    ORIGIN_LABEL,   /* no code, but a thread's or an event's name */
    ORIGIN_CUT,     /* no code, but the mark of a stack that is not whole */
};

struct code_file {
    struct sampled_file sampled;
    enum code_origin origin;
    uint32_t id;
    const char *shown;     /* its path, safe to print */
    uint32_t pid;          /* whose JIT made it */
    const char *lone_name; /* if it is all one function, as a BPF program is */
    uint64_t lone_start;
    struct table sites[2];  /* by offset, for each `is_after_call` */
    struct table functions; /* the best symbol of each that has a site, by address */
    const struct perf_map *jit_map;
    struct replacement replacement;
    bool is_gone; /* it stands for those that had its path, and were replaced while sampled */
    bool has_sites;
    bool has_names;
};

/* What a frame is shown as. Overloads, and equal names in different programs, share one. */
struct name {
    const char *text; /* safe to print */
    uint32_t id;
    enum code_origin origin;
    const struct code_file *file; /* NULL if there are several paths, or none */
};

/* A name as a file has it. */
struct spelling {
    const char *raw; /* NULL if there is none */
    const struct code_file *file;
    const char *readable;
    const struct name *name;
};

struct site_frame {
    const struct spelling *spelling;
    const char *source; /* or NULL */
    uint32_t line;
};

struct site {
    struct code_file *file;
    uint32_t id;
    bool is_after_call; /* perf shows a chain's return address, though the call is looked up */
    uint64_t offset;    /* in a program's file; for other code the address */
    uint64_t address;   /* as its module states addresses */

    /* Once it is named. */
    const char *symbol; /* or NULL */
    uint64_t symbol_address;
    uint32_t frame_count;
    struct site_frame *frames; /* innermost first; there is at least one */

    struct span script; /* its lines, once they have been written */
};

struct sites {
    struct arena *arena;
    struct vector list;  /* of struct site *, by id */
    struct vector files; /* of struct code_file *, by id */
    struct vector names; /* of struct name *, by id */
    struct table names_by_text;
    struct table labels_by_name;
};

struct sites sites_in(struct arena *arena);

/* These return NULL when there is no memory, which the arena remembers. */

/* The one file of that identity. */
struct code_file *sites_file(struct sites *sites, struct sampled_files *files,
                             const struct sampled_file *identity, enum code_origin origin);

/* `text` is any bytes, and is copied. */
const struct name *sites_name(struct sites *sites, const char *text, enum code_origin origin,
                              const struct code_file *file);

/* A site that has a name and no file. */
struct site *sites_label(struct sites *sites, const char *text, enum code_origin origin);

struct site *sites_add(struct sites *sites, struct code_file *file, uint64_t offset,
                       uint64_t address, bool is_after_call);

static inline struct site *sites_at(struct sites *sites, struct code_file *file, uint64_t offset,
                                    uint64_t address, bool is_after_call)
{
    struct site *site = table_get(&file->sites[is_after_call], offset);
    return LIKELY(site) ? site : sites_add(sites, file, offset, address, is_after_call);
}

static inline struct code_file *code_file_of(const struct sampled_mapping *mapping)
{
    return CONTAINER_OF(mapping->file, struct code_file, sampled);
}

static inline const struct name *outermost_name(const struct site *site)
{
    return site->frames[site->frame_count - 1].spelling->name;
}

/* A copy in which nothing can steer a terminal, and all is UTF-8. */
char *printable_copy(const char *text, struct arena *arena);
