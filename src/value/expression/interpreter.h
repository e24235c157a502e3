/*
 * What the evaluator's files share. A function that fails returns NULL or false, and the first
 * failure sticks. As in the value layer, NULL may be passed on: unexplained, it means no memory.
 */
#pragma once

#include "value/expression/syntax.h"
#include "value/language.h"

struct interpreter {
    const clew_context *context;
    clew_target *target;
    clew_frame *frame; /* or NULL */
    clew_language language;
    bool wants_only_type; /* so nothing is assigned, and what cannot be read counts as 0 */
    bool tracks_frame;    /* else `used_frame` counts a function's statics too */
    bool used_frame;
    bool has_failed;
    size_t offset; /* of the node at work */
    clew_expression_error error;
};

/* formula.c */

/* False if the context has no target. */
bool interpreter_begin(struct interpreter *run, const clew_context *context);

/* Parses the text and evaluates it; a type, if accepted, gives a value that is missing. */
clew_value *evaluate_text(struct interpreter *run, const char *text, bool *names_type);

/* evaluate.c */

clew_value *evaluate(struct interpreter *run, const struct node *node);

/* The same, through a C++ reference. */
clew_value *evaluate_referent(struct interpreter *run, const struct node *node);

/* Returns what was stored. The node tells `nil` and a string from other values. */
clew_value *store(struct interpreter *run, clew_value *place, clew_value *source,
                  const struct node *source_node);

/* See word_error. Returns NULL. */
void *refuse_with(struct interpreter *run, const char *message, const char *const *names);
#define REFUSE(run, message, ...) refuse_with(run, message, (const char *const[]){__VA_ARGS__})

static inline void *refuse(struct interpreter *run, const char *message)
{
    return refuse_with(run, message, NULL);
}

/* Says why the value cannot be read. */
void *refuse_absent(struct interpreter *run, clew_value *value);

/* Go and Rust have no promotions, and their constants no types. */
static inline bool follows_c(const struct interpreter *run)
{
    return run->language == CLEW_LANGUAGE_C || run->language == CLEW_LANGUAGE_CXX;
}

/* A global that only a symbol table knows. A cast says what it is. */
static inline bool is_undescribed(const clew_value *value)
{
    return value->type->kind == CLEW_KIND_VOID && value->name && !value->pieces;
}

/* names.c: those that are called `find` do not count absence as a failure. */

/* For an expression outside any frame. */
clew_language program_language(clew_target *target);

clew_value *find_value(struct interpreter *run, const char *name);
clew_value *evaluate_name(struct interpreter *run, const char *name);
clew_value *evaluate_name_in_file(struct interpreter *run, const char *file, const char *name);
clew_value *evaluate_dollar(struct interpreter *run, const char *name);

/* In Go, "a.b" for a member's node whose `a` could be a package; else NULL. */
const char *name_in_package(struct interpreter *run, const struct node *member);

/* Tries the name; then each compiler's spelling of it, or each path that Go's package may have. */
typedef void *name_finder(struct interpreter *run, const char *name);
void *find_by_any_spelling(struct interpreter *run, const char *name, name_finder *find);

/* primitives.c */

/* One that the language has built in, or else the program's. */
struct type *find_type(struct interpreter *run, const char *name);

/* `[]uint8` for `[]byte`, and so on. NULL without memory. */
const char *without_go_alias(struct interpreter *run, const char *name);

/* Of a type's node, or of an expression that spells one, as Go's `*pkg.T` does. */
struct type *find_type_of_node(struct interpreter *run, const struct node *node);
struct type *evaluate_type(struct interpreter *run, const struct node *node);
struct type *array_type(struct interpreter *run, struct type *element, uint64_t length);

/* The language's own type for a constant that in C would be `basic`. */
struct type *constant_type(struct interpreter *run, enum basic_type basic);
clew_value *truth_value(struct interpreter *run, bool truth);
clew_value *count_value(struct interpreter *run, uint64_t count);

/* A NUL follows the text, and in C is part of the value. */
clew_value *string_value(struct interpreter *run, struct span text);

/* numbers.c */

struct number {
    struct type *type;
    wide_integer bits; /* extended by the type's sign */
    long double real;  /* of a float */
};

/* Of a number or a pointer. */
bool read_number(struct interpreter *run, clew_value *value, struct number *number);
bool evaluate_index(struct interpreter *run, const struct node *node, int64_t *index);

/* Reads both, and converts them to the type in which they meet. */
struct operands {
    clew_value *left;
    clew_value *right;
    const struct node *node;
};
bool balance_numbers(struct interpreter *run, struct operands operands, struct number *left,
                     struct number *right);

clew_value *apply_sign(struct interpreter *run, enum operation operation, clew_value *operand);
clew_value *apply_arithmetic(struct interpreter *run, struct operands operands);

/* compare.c */

bool read_truth(struct interpreter *run, clew_value *value, bool *truth);
clew_value *apply_comparison(struct interpreter *run, struct operands operands);

/* Whether either is a string. C's arrays and pointers are not, but they can be compared with one.
 */
bool has_string(struct operands operands);

/* Of a string, or of an array of or pointer to characters. */
bool read_text(struct interpreter *run, clew_value *value, size_t most, struct span *text);
bool compare_texts(struct interpreter *run, struct operands operands, int *order);

#define LONGEST_TEXT (16 * MIB)

/* access.c */

/* Pointers and holders that `.` passes through: `shared_ptr<T> **` is three. */
#define MOST_INDIRECTIONS 8

/* Whether it is a pointer, a reference or a holder. */
bool leads_on(const clew_value *value);

/* An array or a function as a pointer, if it is in memory; any other value itself. */
clew_value *decay(clew_value *value);
clew_value *dereference(struct interpreter *run, clew_value *value);
clew_value *evaluate_member(struct interpreter *run, const struct node *node);
clew_value *evaluate_subscript(struct interpreter *run, const struct node *node);
clew_value *evaluate_slice(struct interpreter *run, const struct node *node);
clew_value *evaluate_repeat(struct interpreter *run, const struct node *node);

/* An array, string, sequence or map. */
bool is_container(const clew_value *value);

/* The container that pointers and holders lead to; else the value itself. */
clew_value *container_behind(clew_value *value);

/* Its elements, or NULL unless they lie in one piece. */
clew_value *as_array(clew_value *value);
bool read_length(struct interpreter *run, clew_value *value, uint64_t *length);

/* casts.c */

clew_value *convert(struct interpreter *run, clew_value *value, struct type *type,
                    enum cast_kind kind);

/* Whether it is a pointer that a cast in C++ may move. */
bool points_to_class(struct interpreter *run, struct type *type);

clew_value *evaluate_assertion(struct interpreter *run, const struct node *node);

/* calls.c */

clew_value *evaluate_call(struct interpreter *run, const struct node *node);
