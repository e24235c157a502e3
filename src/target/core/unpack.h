/* The ways in which cores are compressed: those of any file, and lz4, which uses malloc. */
#pragma once

#include "object/unpacker.h"

/* By a file's first bytes; NULL if they are not those of a compressed one. */
const struct unpacker *core_unpacker_for(struct span start);

/* Passes its input on as it is. */
extern const struct unpacker copying_unpacker;
