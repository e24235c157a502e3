/*
 * Expressions in the syntax of C, C++, Rust and Go, and a target's symbols. The terms of
 * <clew/value.h> hold: values, lists and strings belong to the target.
 */
#ifndef CLEW_EVALUATE_H
#define CLEW_EVALUATE_H

#include <clew/value.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A plain value that owns nothing. Calls accept NULL for it, and write to it only on failure. */
typedef struct clew_expression_error {
    clew_error cause;  /* says it without names, for those who pass a clew_error on */
    size_t offset;     /* of the part of the text that is at fault */
    char message[256]; /* `No symbol "x" in current context.`; safe on a terminal */
} clew_expression_error;

enum clew_context_flags {
    CLEW_FORBID_ASSIGNMENT = 1 << 0,
};

/* What names mean. Start from all zeros, and set `frame`, or else `target`. */
typedef struct clew_context {
    clew_frame *frame;
    clew_target *target;
    unsigned flags;

    /*
     * A front end's own values, by what follows the first `$`: "" for `$`, "$2" for `$$2`, "1",
     * "name". Registers come first. `get` gives NULL for what it does not have, and `set` false if
     * it refuses. Either may be NULL.
     */
    clew_value *(*get)(void *user, clew_target *target, const char *name);
    bool (*set)(void *user, const char *name, clew_value *value);
    void *user;
    uint64_t reserved[4];
} clew_context;

/*
 * NULL on failure. The result is not read: one that is optimized out or unreadable is still a
 * value, though arithmetic on it fails. The frame's language decides precedence and conversions.
 */
CLEW_API clew_value *clew_evaluate(const clew_context *context, const char *text,
                                   clew_expression_error *error);

/* Assigns the result to `place` as `=` would, and returns what was stored. NULL on failure. */
CLEW_API clew_value *clew_evaluate_into(const clew_context *context, const char *text,
                                        clew_value *place, clew_expression_error *error);

/*
 * For the name of a type, or for an expression, a value that is good only for its type: see
 * clew_value_type. Nothing is assigned. `*names_type`, unless NULL, tells which of the two it was.
 */
CLEW_API clew_value *clew_evaluate_type(const clew_context *context, const char *text,
                                        bool *names_type, clew_expression_error *error);

/* An expression that is parsed once and evaluated often, in any target, by one thread at a time. */
typedef struct clew_formula clew_formula;

/*
 * Checks the syntax; names are looked up later. The text is copied. Free the result with
 * clew_formula_free. NULL on failure.
 */
CLEW_API clew_formula *clew_formula_parse(const char *text, clew_expression_error *error);

/* Accepts NULL. */
CLEW_API void clew_formula_free(clew_formula *formula);

CLEW_API clew_value *clew_formula_evaluate(clew_formula *formula, const clew_context *context,
                                           clew_expression_error *error);

/* Evaluates it as a condition. False on failure. */
CLEW_API bool clew_formula_test(clew_formula *formula, const clew_context *context, bool *is_true,
                                clew_expression_error *error);

/* Whether the last clew_formula_evaluate used a local, an argument or a register. */
CLEW_API bool clew_formula_used_frame(const clew_formula *formula);

/* A copy of what a value holds now, which outlasts its target: for a history, or a `$name`. */
typedef struct clew_saved_value clew_saved_value;

/*
 * Free the result with clew_saved_value_free; one thread at a time may use it. NULL if memory ran
 * out. Of a value over 16 MB only the address is kept.
 */
CLEW_API clew_saved_value *clew_value_save(clew_value *value);

/* As a value of `target`, in which its pointers are then followed. NULL if memory ran out. */
CLEW_API clew_value *clew_value_restore(clew_saved_value *saved, clew_target *target);

/* Accepts NULL. */
CLEW_API void clew_saved_value_free(clew_saved_value *saved);

typedef struct clew_completions {
    const char *const *items; /* sorted; each stands in place of the text from `start` on */
    size_t count;
    size_t start;
} clew_completions;

/* Up to `most` names or members that could finish the text. Nothing is assigned. */
CLEW_API clew_completions clew_complete(const clew_context *context, const char *text, size_t most);

typedef enum clew_symbol_kind {
    CLEW_SYMBOL_FUNCTION,
    CLEW_SYMBOL_VARIABLE,
    CLEW_SYMBOL_TYPE,
} clew_symbol_kind;

/* What is not known is zero. */
typedef struct clew_target_symbol {
    clew_symbol_kind kind;
    const char *name; /* qualified, or demangled */
    clew_module *module;
    clew_die die; /* none for one that only a symbol table has */
    const char *file;
    uint32_t line;
    uint64_t address;
} clew_target_symbol;

/*
 * Those whose names hold a POSIX extended expression, sorted by file and name, and then those
 * without a file by address. An empty expression matches all. False if it is invalid.
 */
CLEW_API bool clew_target_search(clew_target *target, clew_symbol_kind kind, const char *regex,
                                 const clew_target_symbol **symbols, size_t *count,
                                 clew_error *error);

/* Of a function or a global, by DWARF or else a symbol table. False if there is none. */
CLEW_API bool clew_target_address_of(clew_target *target, const char *name, uint64_t *address);

/* The demangled name of the symbol that holds the address, or NULL. `offset` may be NULL. */
CLEW_API const char *clew_target_symbol_at(clew_target *target, uint64_t address, uint64_t *offset);

#ifdef __cplusplus
}
#endif

#endif
