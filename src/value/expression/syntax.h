/* An expression as a tree. One grammar serves all languages, with each one's own precedence. */
#pragma once

#include <clew/evaluate.h>

#include "base/arena.h"
#include "query/matcher.h"
#include "value/type.h"

#define LONGEST_EXPRESSION (16 * KIB)

/* Of the tree and of brackets, and so of the recursion that parses and evaluates. */
#define MOST_NESTING 256

enum operation {
    OP_NONE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_AND_NOT,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_GREATER,
    OP_AT_MOST,
    OP_AT_LEAST,
    OP_BOTH,
    OP_EITHER,
    OP_REPEAT, /* gdb's @ */
    OP_NOT,
    OP_COMPLEMENT,
    OP_DEREFERENCE,
    OP_ADDRESS,
};

/* Each comment shows where the operands a, b and c stand. */
enum node_kind {
    NODE_INTEGER, /* also a character or a truth value */
    NODE_REAL,
    NODE_STRING,
    NODE_NIL,
    NODE_NAME,
    NODE_NAME_IN_FILE, /* 'a'::text */
    NODE_DOLLAR,       /* $text */
    NODE_UNARY,
    NODE_BINARY,
    NODE_ASSIGN,       /* a = b, a += b */
    NODE_ASSIGN_AFTER, /* a++ */
    NODE_CHOICE,       /* a ? b : c */
    NODE_SEQUENCE,     /* a, b */
    NODE_MEMBER,       /* a.text; a->text has OP_DEREFERENCE */
    NODE_INDEX,        /* a[b] */
    NODE_SLICE,        /* a[b:c]; either bound may be NULL */
    NODE_ASSERTION,    /* a.(text) */
    NODE_CALL,         /* a(b, c); the arguments may be NULL */
    NODE_CAST,         /* (b) a */
    NODE_SIZE,         /* sizeof a, of a type or a value */
    NODE_BASIC_TYPE,
    NODE_NAMED_TYPE,
    NODE_POINTER_TYPE, /* a * */
    NODE_ARRAY_TYPE,   /* a [integer] */
};

enum cast_kind {
    CAST_STATIC, /* moves a pointer between a class and its bases */
    CAST_DYNAMIC,
    CAST_REINTERPRET,
};

struct node {
    enum node_kind kind;
    enum operation operation;
    enum cast_kind cast;
    enum basic_type basic; /* of a number, as C would have it */
    bool is_untyped;       /* made of numbers alone, so in Go and Rust it adapts to its partner */
    unsigned height;
    size_t offset;
    const struct node *a;
    const struct node *b;
    const struct node *c;
    const char *text;
    uint64_t integer; /* for a string, its size */
    long double real;
};

static inline bool node_is_type(const struct node *node)
{
    return node->kind >= NODE_BASIC_TYPE;
}

struct grammar {
    clew_language language;
    bool accepts_type; /* in place of the whole expression */

    /* Only this can tell whether `(name) - 1` is a cast. */
    bool (*names_type)(void *context, const char *name);
    void *context;
};

/* NULL, with `error` set, on failure. The tree does not borrow the text. */
const struct node *parse_expression(const char *text, const struct grammar *grammar,
                                    struct arena *arena, clew_expression_error *error);

enum compiler {
    COMPILER_GCC,
    COMPILER_CLANG
};

/* `Box<long int, char*>` or `Box<long, char *>`. NULL without memory. */
const char *respell(const char *name, enum compiler compiler, struct arena *arena);

/* Each `%` of `message` stands for the next of `names`. */
void word_error(clew_expression_error *error, const char *message, const char *const *names);

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}
