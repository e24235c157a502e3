/* The bytes of a core. They are read and not mapped, since a core can outgrow the address space. */
#pragma once

#include <clew/core.h>

#include "target/core/spool.h"

#define INPUT_BLOCK (4 * KIB)
#define INPUT_BLOCK_COUNT 128

struct core_input {
    struct arena arena;
    int fd;
    unsigned owner;
    uint64_t origin;     /* of a plain file */
    uint64_t size;       /* of a plain file; else UINT64_MAX */
    struct spool *spool; /* for any other */

    /* Blocks that were read, each in the place that its number gives it. */
    struct range cached[INPUT_BLOCK_COUNT];
    uint8_t *blocks;
};

/* NULL on failure. */
struct core_input *input_open(const clew_core_request *request, clew_error *error);
void input_close(struct core_input *input);

/* Returns how many bytes it read: fewer if the core ends. */
size_t input_read(struct core_input *input, uint64_t offset, void *buffer, size_t size);

/* Why the core ends where it does, if more is known than that it does; or NULL. */
const clew_error *input_problem(const struct core_input *input);
