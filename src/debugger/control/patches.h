/* The traps that we write into a program's code. */
#pragma once

#include "debugger/control/tracee.h"

/* A reason for a patch. Its owner embeds it, and starts it as zeros. */
struct hook {
    struct patch *patch; /* NULL unless it is set */
    struct hook *next;
    unsigned kind; /* the owner's */
};

/* It outlasts its hooks, since a thread may have run into it just before they went. */
struct patch {
    uint64_t address;
    uint8_t original[LONGEST_TRAP];
    struct hook *hooks;
    struct detour detour;
    bool is_unmovable;
    struct patch *next_spare;
};

struct patch_entry {
    uint64_t address;
    struct patch *patch;
};

/* For a process that has just been joined, or been through execve: it has no patches. */
bool patches_start(struct tracee *tracee, int thread_id);

/* NULL if there has never been one at the address. */
struct patch *patch_at(const struct tracee *tracee, uint64_t address);

/* The first hook at the address, or NULL. */
struct hook *hooks_at(const struct tracee *tracee, uint64_t address);

/* Sets or moves it, whether or not threads run. False if the address cannot be written. */
bool hook_set(struct tracee *tracee, struct hook *hook, uint64_t address);
void hook_clear(struct tracee *tracee, struct hook *hook);

/* For code that has been unmapped. Its hooks are cleared. */
void patches_forget(struct tracee *tracee, struct range code);

/* Takes a trap out for a while, or puts it back. */
void patch_lift(struct tracee *tracee, const struct patch *patch, bool is_lifted);
void patches_lift(struct tracee *tracee, bool are_lifted);

/* Undoes all that we ever wrote, in the memory of the process or of a copy of it. */
void patches_undo(const struct tracee *tracee, int memory);

/* Makes bytes that were read at `address` what they would be without patches. */
void patches_hide(const struct tracee *tracee, uint64_t address, uint8_t *bytes, size_t size);

/* Changes what the program has there, and keeps the traps on top. */
bool write_under_patches(struct tracee *tracee, uint64_t address, struct span bytes);

/* The code at `address` without patches. What cannot be read is zeros. */
void read_unpatched(struct tracee *tracee, uint64_t address, uint8_t code[CODE_WINDOW]);
struct instruction instruction_at(struct tracee *tracee, uint64_t address);

/* A descriptor for a process's memory, or -1. */
int open_memory(int pid, int thread_id);
bool write_memory(int memory, uint64_t address, const void *bytes, size_t size);
