/*
 * What the parser's files share. There are no tokens, since what `.5`, `<` and `'` begin depends on
 * where they stand. A function that fails returns NULL, and the first failure sticks.
 */
#pragma once

#include "value/expression/syntax.h"

struct parser {
    const char *text;
    const char *at; /* never at a blank */
    const struct grammar *grammar;
    clew_language language;
    unsigned depth;
    struct arena *arena;
    clew_expression_error *error;
    bool has_failed;
};

/* scanner.c */

static inline const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static inline void move_to(struct parser *parser, const char *place)
{
    parser->at = skip_blanks(place);
}

/* The size of the name or keyword that `text` starts with, or 0. */
size_t word_size(const char *text);

/* A mark is the longest run of punctuation that the language knows, or a whole word. */
bool next_is(const struct parser *parser, const char *mark);
bool take(struct parser *parser, const char *mark);
bool expect(struct parser *parser, const char *mark);

/* Whether an operand starts here that could not be an operator instead. */
bool starts_plain_operand(const char *text);

struct node *reject(struct parser *parser, const char *message);
struct node *reject_syntax(struct parser *parser);

/* Fills in the height and offset of a copy. */
struct node *add_node(struct parser *parser, const char *start, struct node model);

/* NULL without memory. */
const char *copy_text(struct parser *parser, const char *start, const char *end);

/* literals.c */

struct node *parse_number_literal(struct parser *parser);
struct node *parse_string_literal(struct parser *parser);

/* A character; or, as in gdb, a name of any spelling. */
struct node *parse_single_quoted(struct parser *parser);

/* type_syntax.c */

/* `a::b<c>::d`. NULL, which is no failure, if none starts here. */
const char *take_qualified_name(struct parser *parser);

/* `unsigned long` and the like. It allocates nothing. */
bool take_basic_type(struct parser *parser, enum basic_type *basic);

/*
 * A type as C writes it, if one is next and `closer` follows, which is taken too. Else NULL, which
 * is no failure, and nothing is taken.
 */
struct node *take_c_type(struct parser *parser, const char *closer);

/* The same, unless the text could be an expression and the name in it is no type's. */
struct node *take_known_type(struct parser *parser, const char *closer);

/* After `(`: the type and its `)`, if they are a cast. */
struct node *take_cast(struct parser *parser);

/* `*T`, `[4]T` and `[]T`; and Rust's `*const T`. */
struct node *parse_prefix_type(struct parser *parser);
