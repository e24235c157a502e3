/* The frames that DWARF gives for an address. */
#pragma once

#include "dwarf/functions.h"
#include "dwarf/lines.h"
#include "symbolize/locate.h"

/* What one unit has for an address. */
struct claim {
    uint64_t address; /* as the DWARF knows it */
    struct unit *unit;
    struct function *function;
    uint64_t function_address;
    const struct line_index *lines;
    const struct range_entry *sequence;
};

struct claim ask_unit(struct locator *locator, struct unit *unit, uint64_t address);

/* The best claim on the locator's address. Its `unit` is NULL if there is none. */
struct claim ask_dwarf(struct locator *locator);

/* Pushes the claim's frames, innermost first. */
struct finding push_claim(struct locator *locator, const struct claim *claim);

/* NULL if the claim has no function. */
static inline const struct scope_tree *claim_scopes(const struct claim *claim,
                                                    struct workspace *work)
{
    return claim->function ? function_scopes(claim->unit, claim->function, work) : NULL;
}

/* `range`, or the next that holds the address, whose function the linker kept. NULL if none. */
const struct range_entry *skip_dropped(const struct locator *locator,
                                       const struct range_map *functions,
                                       const struct range_entry *range, uint64_t address);
