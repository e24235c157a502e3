/* Qualified names, and the spelling of types. */
#include "value/expression/parser.h"

/* The end of the template arguments that `at` opens, or NULL. */
static const char *skip_arguments(const char *at)
{
    unsigned angles = 0;
    unsigned brackets = 0;
    for (; *at && !strchr("|?=\"", *at); at++) {
        if (strchr(")]", *at) && brackets-- == 0)
            return NULL;
        brackets += strchr("([", *at) != NULL;
        angles += *at == '<';
        if (*at == '>' && at[-1] != '-' && --angles == 0)
            return brackets || at[1] == '=' ? NULL : at + 1;
    }
    return NULL;
}

/* `a<b>` has arguments if what follows it would not complete a comparison. */
static bool may_follow_arguments(const char *at)
{
    at = skip_blanks(at);
    if (string_starts_with(at, "::") || string_starts_with(at, ">("))
        return true;
    at += strspn(at, "*& ");
    return !starts_plain_operand(at) && !(*at && strchr("(+-", *at) && at[1] != '>') &&
           !(at[0] == '.' && is_digit(at[1])) && !(at[0] == '>' && at[1]);
}

static const char *skip_qualified_name(const char *at, clew_language language)
{
    bool has_templates = language == CLEW_LANGUAGE_CXX || language == CLEW_LANGUAGE_RUST;
    const char *end = NULL;
    for (at += string_starts_with(at, "::") ? 2 : 0; word_size(at); at = end + 2) {
        end = at + word_size(at);
        const char *closed = has_templates && *end == '<' ? skip_arguments(end) : NULL;
        if (closed && may_follow_arguments(closed))
            end = closed;
        if (!string_starts_with(end, "::"))
            break;
    }
    return end;
}

const char *take_qualified_name(struct parser *parser)
{
    const char *start = parser->at;
    const char *end = skip_qualified_name(start, parser->language);
    if (!end)
        return NULL;
    move_to(parser, end);
    return copy_text(parser, start, end);
}

static bool skip_qualifiers(struct parser *parser)
{
    const char *start = parser->at;
    while (take(parser, "const") || take(parser, "volatile"))
        continue;
    return parser->at != start;
}

enum specifier {
    VOID,
    CHAR,
    SHORT,
    INT,
    LONG,
    INT128,
    FLOAT,
    DOUBLE,
    SIGNED,
    UNSIGNED,
    SPECIFIERS
};

static enum basic_type basic_type_of(const unsigned counts[SPECIFIERS])
{
    if (counts[VOID] || counts[FLOAT])
        return counts[VOID] ? BASIC_VOID : BASIC_FLOAT;
    if (counts[DOUBLE])
        return counts[LONG] ? BASIC_LONG_DOUBLE : BASIC_DOUBLE;
    if (counts[CHAR] && !counts[SIGNED] && !counts[UNSIGNED])
        return BASIC_CHAR;
    enum basic_type with_sign = counts[CHAR]       ? BASIC_SIGNED_CHAR
                                : counts[SHORT]    ? BASIC_SHORT
                                : counts[INT128]   ? BASIC_INT128
                                : counts[LONG] > 1 ? BASIC_LONG_LONG
                                : counts[LONG]     ? BASIC_LONG
                                                   : BASIC_INT;
    return counts[UNSIGNED] ? with_sign + 1 : with_sign;
}

bool take_basic_type(struct parser *parser, enum basic_type *basic)
{
    static const char *const words[SPECIFIERS] = {"void",   "char",     "short", "int",
                                                  "long",   "__int128", "float", "double",
                                                  "signed", "unsigned"};
    const char *start = parser->at;
    unsigned counts[SPECIFIERS] = {0};
    for (unsigned i = 0; i < SPECIFIERS;) {
        if (!take(parser, words[i++]))
            continue;
        counts[i - 1]++;
        skip_qualifiers(parser);
        i = 0;
    }
    *basic = basic_type_of(counts);
    return parser->at != start;
}

/* `*is_certain` is set once the text cannot be an expression. */
static struct node *take_specifiers(struct parser *parser, bool *is_certain)
{
    static const char *const tags[] = {"struct", "union", "enum", "class"};
    const char *start = parser->at;
    *is_certain = skip_qualifiers(parser);
    bool has_keywords =
        parser->language == CLEW_LANGUAGE_C || parser->language == CLEW_LANGUAGE_CXX;
    struct node basic = {.kind = NODE_BASIC_TYPE};
    if (has_keywords && take_basic_type(parser, &basic.basic)) {
        *is_certain = true;
        return add_node(parser, start, basic);
    }
    const char *tag = NULL;
    for (size_t i = 0; !tag && i < COUNT_OF(tags); i++)
        tag = take(parser, tags[i]) ? tags[i] : NULL;
    const char *name;
    const char *end = *parser->at == '\'' ? strchr(parser->at + 1, '\'') : NULL;
    if (end && word_size(parser->at + 1) > 1) {
        name = copy_text(parser, parser->at + 1, end);
        move_to(parser, end + 1);
    } else {
        name = take_qualified_name(parser);
    }
    if (name && tag)
        name = ARENA_CONCAT(parser->arena, tag, " ", name);
    *is_certain |= tag || skip_qualifiers(parser);
    return name ? add_node(parser, start, (struct node){.kind = NODE_NAMED_TYPE, .text = name})
                : NULL;
}

static struct node *pointer_to(struct parser *parser, struct node *type)
{
    return add_node(parser, parser->at, (struct node){.kind = NODE_POINTER_TYPE, .a = type});
}

/* After `[`. */
static bool take_length(struct parser *parser, uint64_t *length)
{
    const struct node *number = is_digit(*parser->at) ? parse_number_literal(parser) : NULL;
    *length = number ? number->integer : 0;
    return number && number->kind == NODE_INTEGER && take(parser, "]");
}

static struct node *take_dimensions(struct parser *parser, struct node *element, unsigned depth)
{
    struct node array = {.kind = NODE_ARRAY_TYPE};
    if (!take(parser, "["))
        return element;
    if (depth == MOST_NESTING || !take_length(parser, &array.integer) ||
        !(array.a = take_dimensions(parser, element, depth + 1)))
        return NULL;
    return add_node(parser, parser->at, array);
}

/* A cast to a reference is one to what it refers to. */
static struct node *take_declarator(struct parser *parser, struct node *type, bool *is_certain)
{
    for (; take(parser, "*"); skip_qualifiers(parser)) {
        type = pointer_to(parser, type);
        *is_certain = true;
    }
    *is_certain |= take(parser, "&");
    if (!take(parser, "("))
        return take_dimensions(parser, type, 0);
    if (!take(parser, "*") || !take(parser, ")") || !(type = take_dimensions(parser, type, 0)))
        return NULL;
    *is_certain = true;
    return pointer_to(parser, type);
}

static struct node *take_type(struct parser *parser, const char *closer, bool *is_certain)
{
    const char *start = parser->at;
    struct node *type = take_specifiers(parser, is_certain);
    type = type ? take_declarator(parser, type, is_certain) : NULL;
    if (type && string_starts_with(parser->at, closer) && (*closer || !*parser->at)) {
        move_to(parser, parser->at + strlen(closer));
        return type;
    }
    parser->at = start;
    return NULL;
}

struct node *take_c_type(struct parser *parser, const char *closer)
{
    bool is_certain;
    return take_type(parser, closer, &is_certain);
}

static bool is_known(const struct parser *parser, const struct node *type)
{
    while (type->a)
        type = type->a;
    return parser->grammar->names_type(parser->grammar->context, type->text);
}

struct node *take_known_type(struct parser *parser, const char *closer)
{
    const char *start = parser->at;
    bool is_certain;
    struct node *type = take_type(parser, closer, &is_certain);
    if (type && (is_certain || is_known(parser, type)))
        return type;
    parser->at = start;
    return NULL;
}

/* Go's `(T)(x)` binds as a call does, and is left to be one. */
static bool starts_operand_or_operator(const struct parser *parser)
{
    static const char *const marks[] = {"(", "-", "+", "*", "&", "++", "--"};
    for (size_t i = 0; parser->language != CLEW_LANGUAGE_GO && i < COUNT_OF(marks); i++) {
        if (next_is(parser, marks[i]))
            return true;
    }
    return false;
}

struct node *take_cast(struct parser *parser)
{
    const char *start = parser->at;
    bool is_certain;
    struct node *type = take_type(parser, ")", &is_certain);
    if (type && (is_certain || starts_plain_operand(parser->at) ||
                 (starts_operand_or_operator(parser) && is_known(parser, type))))
        return type;
    parser->at = start;
    return NULL;
}

/* Go's `pkg.T`, and in quotes any name at all. */
static struct node *parse_type_name(struct parser *parser)
{
    const char *start = parser->at;
    struct node type = {.kind = NODE_NAMED_TYPE};
    if (*start == '"') {
        const struct node *string = parse_string_literal(parser);
        type.text = string ? string->text : NULL;
    } else {
        while (take(parser, "[") && expect(parser, "]"))
            continue;
        const char *slices = copy_text(parser, start, parser->at);
        const char *name = take_qualified_name(parser);
        type.text = slices && name ? ARENA_CONCAT(parser->arena, slices, name) : NULL;
    }
    if (type.text && parser->language == CLEW_LANGUAGE_GO && take(parser, ".")) {
        const char *name = take_qualified_name(parser);
        type.text = name ? ARENA_CONCAT(parser->arena, type.text, ".", name) : NULL;
    }
    return type.text ? add_node(parser, start, type) : reject_syntax(parser);
}

struct node *parse_prefix_type(struct parser *parser)
{
    const char *start = parser->at;
    struct node type = {.kind = NODE_POINTER_TYPE};
    if (take(parser, "*")) {
        if (!take(parser, "const"))
            take(parser, "mut");
    } else if (start[0] == '[' && is_digit(start[1]) && take(parser, "[")) {
        type.kind = NODE_ARRAY_TYPE;
        if (!take_length(parser, &type.integer))
            return reject_syntax(parser);
    } else {
        return parse_type_name(parser);
    }
    if (++parser->depth > MOST_NESTING)
        return reject(parser, "The expression is nested too deeply.");
    type.a = parse_prefix_type(parser);
    parser->depth--;
    return add_node(parser, start, type);
}
