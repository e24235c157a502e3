/* What the parts of `clew dwarf` share. */
#pragma once

#define CLEW_DWARF_CONSTANTS
#include <clew/dwarf_code.h>
#include <clew/dwarf_types.h>

#include "cli/cli.h"
#include "cli/json.h"

#define MOST_TAGS 16

struct selector {
    bool is_given;
    uint64_t value;
};

/* The command line. */
struct dwarf_request {
    const char *path;
    clew_search search;
    unsigned tags[MOST_TAGS];
    unsigned dump_flags;
    bool as_json;
    struct selector unit;
    struct selector offset;
    struct selector address;
    char *source_file; /* with `source_line`, for `lines` */
    uint32_t source_line;
};

/* The work on one file, or on one member of an archive. */
struct dwarf_job {
    const struct dwarf_request *request;
    clew_module *module;
    clew_dwarf *dwarf;
    struct output *output;
    struct json json;
    bool is_titled; /* the file needs no title, or has had it */
    bool has_failed;
};

/* Each returns whether it found anything. */
bool dwarf_find(struct dwarf_job *job);
bool dwarf_dump(struct dwarf_job *job);
bool dwarf_type(struct dwarf_job *job);
bool dwarf_lines(struct dwarf_job *job);
bool dwarf_cfi(struct dwarf_job *job);
bool dwarf_verify(struct dwarf_job *job);

/* Complains of the types whose names are close to the one that was asked for. */
bool dwarf_suggest_types(struct dwarf_job *job);

/* Before each result: in text, names an archive's member once; in JSON, opens an object. */
void begin_result(struct dwarf_job *job);

/* A clew_write_function whose context is an output. */
bool to_output(void *output, const char *bytes, size_t size);

/* Gathers text for one JSON string. */
struct text {
    char *bytes;
    size_t size;
};

bool to_text(void *text, const char *bytes, size_t size);

/* Writes the text, and empties it. */
void json_text(struct json *json, const char *key, struct text *text);

/* A number of any size, where json_number's end at 63 bits. */
void json_wide_number(struct json *json, const char *key, uint64_t value, bool is_signed);

/* The members of an open object that describe the DIE. */
void json_die(struct json *json, clew_die die, unsigned flags);
