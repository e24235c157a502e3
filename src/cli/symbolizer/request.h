/* One line of llvm-symbolizer's input. */
#pragma once

#include "cli/symbolizer/command.h"

enum request_kind {
    REQUEST_CODE,
    REQUEST_DATA,
    REQUEST_FRAME,
    REQUEST_INVALID,
};

/* Its strings lie in the line or the settings. */
struct request {
    enum request_kind kind;
    bool module_is_build_id;
    const char *module_name; /* "" if there is none */
    const char *symbol;      /* or NULL */
    uint64_t address;        /* or the offset in the symbol */
};

/* Changes the line. Complains of an invalid one, unless it is blank. */
struct request parse_request(const struct symbolizer_settings *settings, char *line);

/* All of `text`, in the base that its prefix says: 0x, 0b, 0o, 0 or none. */
bool parse_llvm_number(const char *text, uint64_t *number);

bool is_build_id(const char *text);
