/* Marks, nodes and failures. */
#include "base/error.h"
#include "base/escape.h"
#include "value/expression/parser.h"

#define LONGEST_NAME_SHOWN 80

void word_error(clew_expression_error *error, const char *message, const char *const *names)
{
    struct writer writer = writer_to_string(error->message, sizeof error->message);
    for (; *message; message++) {
        if (*message != '%') {
            write_char(&writer, *message);
            continue;
        }
        struct span name = span_of_string(names && *names ? *names : "?");
        names++;
        write_escaped_span(&writer, span_slice(name, 0, min_u64(name.size, LONGEST_NAME_SHOWN)));
        write_string(&writer, name.size > LONGEST_NAME_SHOWN ? "..." : "");
    }
    writer_string(&writer);
}

struct node *reject(struct parser *parser, const char *message)
{
    if (parser->has_failed)
        return NULL;
    parser->has_failed = true;
    fail(&parser->error->cause, CLEW_ERROR_ARGUMENT, "the expression is not well formed");
    parser->error->offset = (size_t)(parser->at - parser->text);
    word_error(parser->error, message, &parser->at);
    return NULL;
}

struct node *reject_syntax(struct parser *parser)
{
    return reject(parser, "A syntax error in expression, near `%'.");
}

static void *allocate(struct parser *parser, const void *bytes, size_t size)
{
    void *copy = arena_copy(parser->arena, bytes, size);
    if (!copy) {
        reject(parser, "Out of memory.");
        fail_no_memory(&parser->error->cause);
    }
    return copy;
}

const char *copy_text(struct parser *parser, const char *start, const char *end)
{
    char *copy = allocate(parser, start, (size_t)(end - start) + 1);
    if (copy)
        copy[end - start] = '\0';
    return copy;
}

struct node *add_node(struct parser *parser, const char *start, struct node model)
{
    if (parser->has_failed)
        return NULL;
    const struct node *operands[] = {model.a, model.b, model.c};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (operands[i] && operands[i]->height >= model.height)
            model.height = operands[i]->height + 1;
    }
    if (model.height > MOST_NESTING)
        return reject(parser, "The expression is nested too deeply.");
    model.offset = (size_t)(start - parser->text);
    return allocate(parser, &model, sizeof model);
}

size_t word_size(const char *text)
{
    size_t size = 0;
    while (!is_digit(text[0]) && is_word_character(text[size]))
        size++;
    return size;
}

static size_t mark_size(const char *text, clew_language language)
{
    if (is_word_character(text[0]))
        return word_size(text);
    if (!text[0])
        return 0;
    bool is_doubled = text[0] == text[1];
    if ((is_doubled && strchr("<>", text[0])) ||
        (language == CLEW_LANGUAGE_GO && string_starts_with(text, "&^")))
        return text[2] == '=' ? 3 : 2;
    bool has_increment = language == CLEW_LANGUAGE_C || language == CLEW_LANGUAGE_CXX;
    if (is_doubled && strchr(has_increment ? "&|:.+-" : "&|:.", text[0]))
        return 2;
    return string_starts_with(text, "->") || (text[1] == '=' && strchr("+-*/%&|^<>=!", text[0]))
               ? 2
               : 1;
}

bool next_is(const struct parser *parser, const char *mark)
{
    return parser->at[0] == mark[0] && string_starts_with(parser->at, mark) &&
           mark_size(parser->at, parser->language) == strlen(mark);
}

bool take(struct parser *parser, const char *mark)
{
    if (parser->has_failed || !next_is(parser, mark))
        return false;
    move_to(parser, parser->at + strlen(mark));
    return true;
}

bool expect(struct parser *parser, const char *mark)
{
    return take(parser, mark) || reject_syntax(parser);
}

bool starts_plain_operand(const char *text)
{
    if (is_word_character(text[0]))
        return word_size(text) != 2 || !string_starts_with(text, "as");
    return (text[0] && strchr("$'\"~{", text[0])) || (text[0] == '!' && text[1] != '=') ||
           string_starts_with(text, "::");
}
