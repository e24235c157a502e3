/* What the table tells an unwinder about an address. */
#pragma once

#include "pclntab/values.h"

struct go_code {
    const char *name;
    uint64_t start;
    int32_t frame_size; /* without a return address that the call pushed; GO_NO_VALUE in padding */
    bool writes_sp;     /* in ways that `frame_size` does not follow. Stated from 1.17 on. */
    bool is_wrapper;    /* made by the compiler, perhaps under the name of what it calls */
};

/* False if the address is in no function, or in one of C that Go's linker took in. */
bool go_code_at(const struct go_table *table, uint64_t address, struct go_code *code);
