/* Symbolizing one address: ask each source of names and lines that the module has. */
#pragma once

#include <clew/symbolize.h>

#include "gsym/reader.h"
#include "module/module.h"
#include "object/object.h"
#include "pclntab/reader.h"

/* One thread's state while it works on one module. */
struct locator {
    struct clew_module *module;
    struct workspace *work;
    unsigned flags;
    uint64_t address;
    struct vector *frames; /* of clew_source_frame: the answer for the address in hand */
    bool ignores_indexes;  /* because it is making one */

    /* For range_map_find_near. */
    size_t unit_hints[2];
    size_t function_hint;
    size_t sequence_hint;

    /* These start as zeros, and grow in the arena of `frames`. */
    struct gsym_reader gsym;
    struct go_reader go;
    uint64_t go_answer_end; /* UINT64_MAX if Go's table was not asked */
};

/* Fills in `location`, whose `address` is set, but leaves its frames in `locator->frames`. */
void locate(struct locator *locator, clew_location *location);

/* What a source of debug info knew about an address, besides the frames that it pushed. */
struct finding {
    bool has_function;
    bool name_lacks_scope; /* the outermost name is `bar` where its symbol would say `Foo::bar` */
    bool is_folded;        /* with identical functions, so the symbol may be another's */
    bool lacks_split_file;
    uint64_t function_address;
};

struct finding locate_in_dwarf(struct locator *locator);
struct finding locate_in_gsym(struct locator *locator);
struct finding locate_in_go_table(struct locator *locator);
