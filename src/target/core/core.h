/* A core as it is being read. What it points to lives in its space's arena, but for `input`. */
#pragma once

#include "target/core/input.h"
#include "target/target.h"

#define HEADER_PAGE (4 * KIB)
#define MOST_SEGMENTS 8 /* that are looked through for the start of one file */

/* A PT_LOAD. Its first `saved_size` bytes are in the core, unless that is cut short. */
struct core_segment {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t saved_size;
    bool is_executable;
    bool is_writable;
};

/* A module, where it was loaded. */
struct core_image {
    struct clew_module *module;
    uint64_t bias;
    bool holds_memory; /* its file can stand in for what the core has not saved */
};

/* What is known of each of `mappings`, beyond what that says. */
struct mapping_use {
    clew_mapping *mapping;
    const struct core_segment *segment; /* NULL where gcore has left it out */
    struct core_file *file;             /* or NULL */
    struct mapping_use *next_of_file;
    const struct core_image *image; /* once the file has been sought; or NULL */
};

struct core_file {
    struct mapping_use *first;
    struct mapping_use *last;
    bool was_sought;
    const struct core_image *image; /* the first, or NULL */
};

/* From the auxiliary vector; 0 if absent. */
struct core_auxiliary {
    uint64_t entry;
    uint64_t loader;
    uint64_t program_headers;
    uint64_t vdso;
    uint64_t program_name;
};

struct core {
    struct space_source source;
    struct clew_space *space;
    struct clew_target *target;
    struct core_input *input;
    const char *exe;
    bool has_used_exe;

    /* From the headers. */
    size_t word; /* the size of one */
    bool big_endian;
    bool is_from_debugger;
    bool ends_early;
    struct vector segments;   /* of core_segment, by address */
    struct vector note_areas; /* of struct range, in offsets */

    /* From the notes. */
    struct core_auxiliary auxiliary;
    struct span file_note;
    struct table register_sets; /* by thread and type */
    const char *process_name;

    struct vector mappings; /* of clew_mapping, by address */
    struct mapping_use *uses;
    bool lists_files;   /* else the mappings have no file offsets */
    struct table files; /* by path */
};

/* headers.c */

struct core_header {
    struct object identity; /* only its class, byte order and machine */
    uint64_t table_offset;
    uint16_t entry_size;
    uint16_t entry_count;
    bool has_sections;
};

bool core_read_header(struct core_input *input, struct core_header *header, clew_error *error);
void core_read_segments(struct core *core, const struct core_header *header);

/* notes.c */

/* Gives the target its threads, and what is known of the process. */
void core_read_notes(struct core *core);
struct span core_register_set(struct core *core, int thread_id, unsigned note_type);

/* mappings.c */

void core_list_mappings(struct core *core);

/* NULL if nothing is mapped there. */
struct mapping_use *core_mapping_at(const struct core *core, uint64_t address);

/* Says that a mapping, past those of the same path so far, is of that file. */
void core_name_mapping(struct core *core, struct mapping_use *use, const char *path);

/* libraries.c: for a core that does not list its files. */

void core_follow_link_map(struct core *core);

/* images.c */

/* Seeks the mapping's file, if that has not been done. NULL if no module is known there. */
const struct core_image *core_image_of(struct core *core, struct mapping_use *use);

/* memory.c */

const struct core_segment *core_segment_at(const struct core *core, uint64_t address);

/* Returns how many bytes the core itself holds, up to the end of a segment. */
size_t core_read_saved(struct core *core, uint64_t address, void *buffer, size_t size);

/* All or nothing, from the core or from matching files. */
bool core_read(struct space_source *source, uint64_t address, void *buffer, size_t size);

/* NULL unless all of it can be read. */
const char *core_read_string(struct core *core, uint64_t address);

/* problems.c: each adds a note for the user. */

void core_note_other_build(struct core *core, const char *path);
void core_note_early_end(struct core *core);
void core_note_unsaved(struct core *core);
