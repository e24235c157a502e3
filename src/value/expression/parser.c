/* Operands and operators, by precedence climbing. */
#include "value/expression/parser.h"

struct infix {
    const char *mark;
    const char *assigning; /* the mark of its compound assignment, or NULL */
    enum operation operation;
    uint8_t in_c; /* how tightly it binds */
    uint8_t in_rust;
    uint8_t in_go;
};

static const struct infix infixes[] = {
    {"||", NULL, OP_EITHER, 1, 1, 1},      {"&&", NULL, OP_BOTH, 2, 2, 2},
    {"|", "|=", OP_OR, 3, 4, 5},           {"^", "^=", OP_XOR, 4, 5, 5},
    {"&", "&=", OP_AND, 5, 6, 6},          {"&^", "&^=", OP_AND_NOT, 5, 6, 6},
    {"==", NULL, OP_EQUAL, 6, 3, 3},       {"!=", NULL, OP_UNEQUAL, 6, 3, 3},
    {"<", NULL, OP_LESS, 7, 3, 3},         {">", NULL, OP_GREATER, 7, 3, 3},
    {"<=", NULL, OP_AT_MOST, 7, 3, 3},     {">=", NULL, OP_AT_LEAST, 7, 3, 3},
    {"<<", "<<=", OP_SHIFT_LEFT, 8, 7, 6}, {">>", ">>=", OP_SHIFT_RIGHT, 8, 7, 6},
    {"@", NULL, OP_REPEAT, 9, 8, 4},       {"+", "+=", OP_ADD, 10, 9, 5},
    {"-", "-=", OP_SUBTRACT, 10, 9, 5},    {"*", "*=", OP_MULTIPLY, 11, 10, 6},
    {"/", "/=", OP_DIVIDE, 11, 10, 6},     {"%", "%=", OP_REMAINDER, 11, 10, 6},
};

typedef struct node *rule(struct parser *parser);

static rule parse_sequence, parse_assignment, parse_unary;

/* Every cycle of the grammar passes through here. */
static struct node *descend(struct parser *parser, rule *parse)
{
    if (parser->has_failed || parser->depth == MOST_NESTING)
        return reject(parser, "The expression is nested too deeply.");
    parser->depth++;
    struct node *node = parse(parser);
    parser->depth--;
    return node;
}

static struct node *parse_until(struct parser *parser, const char *closer)
{
    struct node *node = descend(parser, parse_sequence);
    return expect(parser, closer) ? node : NULL;
}

static struct node *take_constant(struct parser *parser)
{
    const char *start = parser->at;
    if (take(parser, "nullptr") || take(parser, "NULL") ||
        (parser->language == CLEW_LANGUAGE_GO && take(parser, "nil")))
        return add_node(parser, start, (struct node){.kind = NODE_NIL});
    bool is_true = take(parser, "true");
    if (!is_true && !take(parser, "false"))
        return NULL;
    struct node truth = {.kind = NODE_INTEGER, .basic = BASIC_BOOL, .integer = is_true};
    return add_node(parser, start, truth);
}

static struct node *take_named_cast(struct parser *parser)
{
    const char *start = parser->at;
    struct node cast = {.kind = NODE_CAST};
    if (take(parser, "dynamic_cast"))
        cast.cast = CAST_DYNAMIC;
    else if (take(parser, "reinterpret_cast") || take(parser, "const_cast"))
        cast.cast = CAST_REINTERPRET;
    else if (!take(parser, "static_cast"))
        return NULL;
    if (!expect(parser, "<") || !(cast.b = take_c_type(parser, ">")) || !expect(parser, "("))
        return reject_syntax(parser);
    cast.a = parse_until(parser, ")");
    return add_node(parser, start, cast);
}

static struct node *parse_word(struct parser *parser)
{
    const char *start = parser->at;
    struct node *node = take_constant(parser);
    if (node || (node = take_named_cast(parser)))
        return node;
    struct node name = {.kind = NODE_NAME, .text = take_qualified_name(parser)};
    return name.text ? add_node(parser, start, name) : reject_syntax(parser);
}

static struct node *parse_quoted(struct parser *parser)
{
    const char *start = parser->at;
    struct node *quoted = parse_single_quoted(parser);
    if (!quoted || quoted->kind != NODE_NAME || !take(parser, "::"))
        return quoted;
    struct node name = {
        .kind = NODE_NAME_IN_FILE, .a = quoted, .text = take_qualified_name(parser)};
    return name.text ? add_node(parser, start, name) : reject_syntax(parser);
}

/* Digits may come first, as in `$1` and `pair.0`. */
static const char *take_label(struct parser *parser, const char *start)
{
    const char *end = start + (*start == '$');
    while (is_word_character(*end))
        end++;
    move_to(parser, end);
    return copy_text(parser, start, end);
}

static struct node *parse_primary(struct parser *parser)
{
    const char *start = parser->at;
    if (is_digit(start[0]) || (start[0] == '.' && is_digit(start[1])))
        return parse_number_literal(parser);
    switch (*start) {
    case '"':
    case '`':
        return parse_string_literal(parser);
    case '\'':
        return parse_quoted(parser);
    case '$':
        return add_node(parser, start,
                        (struct node){.kind = NODE_DOLLAR, .text = take_label(parser, start + 1)});
    case '[':
        return parse_prefix_type(parser);
    default:
        return take(parser, "(") ? parse_until(parser, ")") : parse_word(parser);
    }
}

/* After `.(`. The type is only ever compared by name. */
static void parse_assertion(struct parser *parser, struct node *node)
{
    const char *end = parser->at;
    for (unsigned open = 1; *end && (*end != ')' || --open); end++)
        open += *end == '(';
    node->kind = NODE_ASSERTION;
    node->text = copy_text(parser, parser->at, end);
    parser->at = end;
    expect(parser, ")");
}

static void parse_member(struct parser *parser, struct node *node, enum operation operation)
{
    node->kind = NODE_MEMBER;
    node->operation = operation;
    if (take(parser, "("))
        parse_assertion(parser, node);
    else if (is_digit(*parser->at))
        node->text = take_label(parser, parser->at);
    else if (!(node->text = take_qualified_name(parser)))
        reject_syntax(parser);
}

static bool take_range_mark(struct parser *parser)
{
    return take(parser, ":") || take(parser, "..");
}

static void parse_subscript(struct parser *parser, struct node *node)
{
    node->kind = NODE_SLICE;
    if (!take_range_mark(parser)) {
        node->b = descend(parser, parse_assignment);
        node->kind = take_range_mark(parser) ? NODE_SLICE : NODE_INDEX;
    }
    if (node->kind == NODE_SLICE && !next_is(parser, "]"))
        node->c = descend(parser, parse_assignment);
    expect(parser, "]");
}

/* No call that can be made has more than two arguments, so the rest stay in one sequence. */
static void parse_arguments(struct parser *parser, struct node *node)
{
    node->kind = NODE_CALL;
    if (!next_is(parser, ")"))
        node->b = descend(parser, parse_assignment);
    if (take(parser, ","))
        node->c = descend(parser, parse_sequence);
    expect(parser, ")");
}

static bool take_increment(struct parser *parser, struct node *node, enum node_kind kind)
{
    const char *start = parser->at;
    if (!take(parser, "++") && !take(parser, "--"))
        return false;
    struct node one = {.kind = NODE_INTEGER, .basic = BASIC_INT, .integer = 1};
    node->kind = kind;
    node->operation = *start == '+' ? OP_ADD : OP_SUBTRACT;
    node->b = add_node(parser, start, one);
    return true;
}

static struct node *parse_postfix(struct parser *parser)
{
    struct node *operand = parse_primary(parser);
    while (operand) {
        const char *start = parser->at;
        struct node node = {.a = operand};
        if (take(parser, "."))
            parse_member(parser, &node, OP_NONE);
        else if (take(parser, "->"))
            parse_member(parser, &node, OP_DEREFERENCE);
        else if (take(parser, "["))
            parse_subscript(parser, &node);
        else if (take(parser, "("))
            parse_arguments(parser, &node);
        else if (!take_increment(parser, &node, NODE_ASSIGN_AFTER))
            break;
        operand = add_node(parser, start, node);
    }
    return operand;
}

static struct node *take_in_parentheses(struct parser *parser, rule *take_inside)
{
    const char *start = parser->at;
    struct node *inside = take(parser, "(") ? take_inside(parser) : NULL;
    if (!inside)
        parser->at = start;
    return inside;
}

static struct node *take_measured_type(struct parser *parser)
{
    return take_known_type(parser, ")");
}

/* gdb's `{T} address` is `*(T *) address`. */
static struct node *parse_typed_address(struct parser *parser, const char *start)
{
    struct node pointer = {.kind = NODE_POINTER_TYPE, .a = take_c_type(parser, "}")};
    if (!pointer.a)
        return reject_syntax(parser);
    struct node cast = {.kind = NODE_CAST, .cast = CAST_REINTERPRET};
    cast.b = add_node(parser, start, pointer);
    cast.a = descend(parser, parse_unary);
    struct node pointee = {.kind = NODE_UNARY, .operation = OP_DEREFERENCE};
    pointee.a = add_node(parser, start, cast);
    return add_node(parser, start, pointee);
}

static enum operation take_prefix(struct parser *parser)
{
    static const struct {
        const char *mark;
        enum operation operation;
    } prefixes[] = {{"-", OP_SUBTRACT},   {"+", OP_ADD},        {"!", OP_NOT},
                    {"~", OP_COMPLEMENT}, {"^", OP_COMPLEMENT}, {"*", OP_DEREFERENCE},
                    {"&", OP_ADDRESS}};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (take(parser, prefixes[i].mark))
            return prefixes[i].operation;
    }
    return OP_NONE;
}

static struct node *parse_unary(struct parser *parser)
{
    const char *start = parser->at;
    struct node node = {.kind = NODE_UNARY, .operation = take_prefix(parser)};
    if (!node.operation && !take_increment(parser, &node, NODE_ASSIGN)) {
        if (take(parser, "{"))
            return parse_typed_address(parser, start);
        if (take(parser, "sizeof"))
            node = (struct node){NODE_SIZE, .a = take_in_parentheses(parser, take_measured_type)};
        else if ((node.b = take_in_parentheses(parser, take_cast)))
            node.kind = NODE_CAST;
        else
            return parse_postfix(parser);
    }
    if (!node.a && !(node.a = descend(parser, parse_unary)))
        return NULL;
    node.is_untyped = node.kind == NODE_UNARY && node.a->is_untyped;
    return add_node(parser, start, node);
}

static struct node *parse_conversions(struct parser *parser)
{
    struct node *operand = parse_unary(parser);
    for (const char *start = parser->at; operand && take(parser, "as"); start = parser->at) {
        struct node cast = {.kind = NODE_CAST, .a = operand, .b = parse_prefix_type(parser)};
        operand = add_node(parser, start, cast);
    }
    return operand;
}

static const struct infix *next_infix(const struct parser *parser, bool is_assigning)
{
    for (const struct infix *infix = infixes; infix < infixes + COUNT_OF(infixes); infix++) {
        const char *mark = is_assigning ? infix->assigning : infix->mark;
        if (mark && next_is(parser, mark))
            return infix;
    }
    return NULL;
}

static unsigned binding_of(const struct infix *infix, clew_language language)
{
    return language == CLEW_LANGUAGE_GO     ? infix->in_go
           : language == CLEW_LANGUAGE_RUST ? infix->in_rust
                                            : infix->in_c;
}

/* Takes the operators that bind more tightly than `floor`. */
static struct node *parse_binary(struct parser *parser, unsigned floor)
{
    struct node *left = parse_conversions(parser);
    const struct infix *infix;
    while (left && (infix = next_infix(parser, false)) &&
           binding_of(infix, parser->language) > floor) {
        const char *start = parser->at;
        take(parser, infix->mark);
        struct node node = {.kind = NODE_BINARY, .operation = infix->operation, .a = left};
        if (!(node.b = parse_binary(parser, binding_of(infix, parser->language))))
            return NULL;
        node.is_untyped = left->is_untyped && node.b->is_untyped;
        left = add_node(parser, start, node);
    }
    return left;
}

static struct node *parse_assignment(struct parser *parser)
{
    struct node *left = parse_binary(parser, 0);
    const char *start = parser->at;
    const struct infix *compound = next_infix(parser, true);
    struct node node = {.kind = NODE_ASSIGN, .a = left};
    if (take(parser, "?")) {
        node.kind = NODE_CHOICE;
        node.b = parse_until(parser, ":");
        node.c = descend(parser, parse_assignment);
    } else if (take(parser, compound ? compound->assigning : "=")) {
        node.operation = compound ? compound->operation : OP_NONE;
        node.b = descend(parser, parse_assignment);
    } else {
        return left;
    }
    return add_node(parser, start, node);
}

static struct node *parse_sequence(struct parser *parser)
{
    struct node *left = parse_assignment(parser);
    for (const char *start = parser->at; take(parser, ","); start = parser->at) {
        struct node node = {.kind = NODE_SEQUENCE, .a = left, .b = parse_assignment(parser)};
        left = add_node(parser, start, node);
    }
    return left;
}

const struct node *parse_expression(const char *text, const struct grammar *grammar,
                                    struct arena *arena, clew_expression_error *error)
{
    struct parser parser = {text,           skip_blanks(text), grammar, grammar->language,
                            .arena = arena, .error = error};
    if (strnlen(text, LONGEST_EXPRESSION + 1) > LONGEST_EXPRESSION)
        return reject(&parser, "The expression is too long.");
    if (!*parser.at)
        return reject(&parser, "The expression is empty.");
    const struct node *root = grammar->accepts_type ? take_known_type(&parser, "") : NULL;
    if (!root)
        root = parse_sequence(&parser);
    return *parser.at || parser.has_failed ? reject_syntax(&parser) : root;
}
