/* The modules that are loaded, and the functions of their runtimes that a debugger must watch. */
#pragma once

#include "debugger/debugger.h"

#define MARK_COUNT 12

struct library {
    clew_loaded_module loaded;
    bool is_go;
    bool is_present;
    bool is_marked; /* `marks` have been looked for */
    struct {
        struct hook hook;
        uint64_t address; /* 0 if it has no such function */
    } marks[MARK_COUNT];
    struct library *next;
};

/* Compares the target's modules with those that were known, and moves the breakpoints to match. */
void libraries_update(struct clew_debugger *debugger);
void libraries_forget(struct clew_debugger *debugger);

/* Sets or clears the hooks of one kind in every module. */
void libraries_hook(struct clew_debugger *debugger, enum hook_kind kind, bool is_set);

/* NULL if the address is in no module's code. */
const struct library *library_at(const struct clew_debugger *debugger, uint64_t address);

/* False unless the pc is in a function of Go's. `library` may be NULL. */
bool go_code_of(const struct library *library, uint64_t pc, struct go_code *code);

bool is_loader(const struct clew_debugger *debugger, const struct library *library);
