/* The modules that frames name. Each is sought once, and asked for all its addresses together. */
#pragma once

#include "cli/cli.h"

/* One way in which frames name a module. */
struct named_module {
    clew_image image;
    struct known_module *known; /* shared by those with the same build id */
    struct named_module *next;
};

struct modules {
    const clew_options *options;
    struct named_module *first;
};

/* The strings are copied. It complains, once, of a module that cannot be found. */
const struct named_module *modules_find(struct modules *modules, const clew_image *image);

/* Notes an address for the next look-up, and gives its index. False if the module was not found. */
bool module_ask(struct known_module *known, uint64_t address, size_t *index);

void modules_look_up(struct modules *modules);

/* NULL if the look-up failed. It says, once, why a module's answers lack something. */
const clew_location *module_answer(struct known_module *known, size_t index);

void modules_forget_answers(struct modules *modules);
void modules_free(struct modules *modules);
