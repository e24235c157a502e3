/* llvm-symbolizer's ways of printing an answer. */
#pragma once

#include "cli/json.h"
#include "cli/symbolizer/request.h"

/* A frame with the names and paths that the settings ask for. */
struct shown_frame {
    clew_module *module; /* NULL if nothing is known */
    clew_source_frame source;
    clew_function function; /* zeros unless the style shows it */
};

struct printer {
    const struct symbolizer_settings *settings;
    struct json json;
    struct output output;
};

/* Each prints one whole answer. */
struct style {
    void (*frames)(struct printer *printer, const struct request *request,
                   const struct shown_frame *frames, size_t count);
    void (*global)(struct printer *printer, const struct request *request,
                   const clew_global *global);
    void (*variables)(struct printer *printer, const struct request *request,
                      const clew_variable *variables, size_t count);
    /* Reports a module that cannot be opened. Returns whether that stands for the answer. */
    bool (*failure)(struct printer *printer, const struct request *request,
                    const clew_error *error);
};

extern const struct style text_style; /* LLVM's and GNU's */
extern const struct style json_style;

/* Whether the request has an address to show. */
static inline bool request_has_address(const struct request *request)
{
    return request->kind != REQUEST_INVALID && !request->symbol;
}
