/*
 * Names for single addresses of our own process, from modules that stay open. Thread-safe and
 * signal-safe, and errno is kept. Strings last as long as the process.
 */
#pragma once

#include <clew/record.h>

#include "object/object.h"

/* A path for the program, in case the one that it was started by no longer leads to it. */
void own_names_suggest_program(const char *path);

/* With the address that the symbol has in memory. */
bool own_symbol_at(uintptr_t address, struct symbol *symbol);

struct own_place {
    const clew_source_frame *frames; /* none if nothing is known */
    uint32_t frame_count;
    bool is_whole;
};

/* It lasts as long as the process. NULL if memory ran out. */
const struct own_place *own_place_at(uintptr_t address);

static inline clew_recorded_pc own_image_at(uintptr_t address)
{
    clew_recorded_pc recorded;
    clew_record(&(void *){(void *)address}, 1, &recorded);
    return recorded;
}
