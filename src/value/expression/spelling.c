/* Template arguments, as each compiler spells them in a name. */
#include "value/expression/parser.h"

/* What stands for each of C's types in gcc's names, and in clang's. */
static const char *const spellings[][2] = {
    [BASIC_SHORT] = {"short int", "short"},
    [BASIC_UNSIGNED_SHORT] = {"short unsigned int", "unsigned short"},
    [BASIC_UNSIGNED_INT] = {"unsigned int", "unsigned int"},
    [BASIC_LONG] = {"long int", "long"},
    [BASIC_UNSIGNED_LONG] = {"long unsigned int", "unsigned long"},
    [BASIC_LONG_LONG] = {"long long int", "long long"},
    [BASIC_UNSIGNED_LONG_LONG] = {"long long unsigned int", "unsigned long long"},
    [BASIC_LONG_DOUBLE] = {"long double", "long double"},
};

/* Returns the end of the word, or of the type's several words. */
static const char *write_word(struct writer *writer, const char *at, enum compiler compiler)
{
    struct parser parser = {.text = at, .at = at, .language = CLEW_LANGUAGE_CXX};
    enum basic_type basic;
    bool is_basic = take_basic_type(&parser, &basic);
    if (is_basic && spellings[basic][compiler]) {
        write_string(writer, spellings[basic][compiler]);
        return parser.at;
    }
    write_bytes(writer, at, word_size(at));
    return at + word_size(at);
}

const char *respell(const char *name, enum compiler compiler, struct arena *arena)
{
    size_t capacity = 3 * strlen(name) + 1;
    char *buffer = arena_alloc(arena, capacity);
    if (!buffer)
        return NULL;
    struct writer writer = writer_to_string(buffer, capacity);
    for (const char *at = skip_blanks(name); *at; at = skip_blanks(at)) {
        char last = *(writer.used ? &buffer[writer.used - 1] : "<");
        bool ends_type = is_word_character(last) || last == '>';
        if (last == ',' || (last == '>' && *at == '>') || (ends_type && word_size(at)) ||
            (ends_type && compiler == COMPILER_CLANG && strchr("*&", *at)))
            write_char(&writer, ' ');
        if (word_size(at))
            at = write_word(&writer, at, compiler);
        else
            write_char(&writer, *at++);
    }
    return writer_string(&writer);
}
