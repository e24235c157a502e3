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

/* One location. NULL if no module is there; `*error` is then set only if memory ran out. */
clew_locations *own_location_at(uintptr_t address, clew_error *error);

static inline clew_recorded_pc own_image_at(uintptr_t address)
{
    clew_recorded_pc recorded;
    clew_record(&(void *){(void *)address}, 1, &recorded);
    return recorded;
}
