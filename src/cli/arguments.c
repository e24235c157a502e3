#include "cli/arguments.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/grow_array.h"

#define MOST_NESTED_FILES 32

static bool add_words(struct arguments *arguments, const char *text, int depth);

static void add_copy(struct arguments *arguments, const char *word)
{
    size_t count = (size_t)arguments->count++;
    arguments->words = grow_array(arguments->words, count + 1, sizeof(char *));
    size_t size = strlen(word) + 1;
    arguments->words[count] = memcpy(resize_array(NULL, size, 1), word, size);
    arguments->words[count + 1] = NULL;
}

static bool add_word(struct arguments *arguments, const char *word, int depth)
{
    FILE *file = word[0] == '@' ? fopen(word + 1, "re") : NULL;
    if (!file) {
        add_copy(arguments, word);
        return true;
    }
    char *text = NULL;
    size_t capacity = 0;
    bool has_text = getdelim(&text, &capacity, '\0', file) > 0;
    bool is_added = !ferror(file) && depth < MOST_NESTED_FILES;
    fclose(file);
    if (!is_added)
        complain_of(&(clew_error){.path = word + 1,
                                  .what = depth < MOST_NESTED_FILES ? "cannot be read for options"
                                                                    : "includes itself"});
    else if (has_text)
        is_added = add_words(arguments, text, depth + 1);
    free(text);
    return is_added;
}

/* Copies one word without its quotes and backslashes, and returns what follows it. */
static const char *unquote_word(const char *text, char *word)
{
    for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && text[1])
            *word++ = *++text;
        else if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else
            *word++ = *text;
    }
    *word = '\0';
    return text;
}

static bool add_words(struct arguments *arguments, const char *text, int depth)
{
    char *word = resize_array(NULL, strlen(text) + 1, 1);
    bool is_added = true;
    while (is_added && *(text += strspn(text, SPACES))) {
        text = unquote_word(text, word);
        is_added = add_word(arguments, word, depth);
    }
    free(word);
    return is_added;
}

bool arguments_expand(struct arguments *arguments, int argc, char **argv, const char *preset)
{
    *arguments = (struct arguments){0};
    add_copy(arguments, argv[0]);
    bool is_added = !preset || add_words(arguments, preset, 0);
    for (int i = 1; is_added && i < argc; i++)
        is_added = add_word(arguments, argv[i], 0);
    return is_added;
}

void arguments_free(struct arguments *arguments)
{
    for (int i = 0; i < arguments->count; i++)
        free(arguments->words[i]);
    free(arguments->words);
}

int show_version(const char *tool_name)
{
    printf("clew %s, in the place of %s\n", clew_version(), tool_name);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
