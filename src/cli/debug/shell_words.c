#include "cli/debug/shell_words.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

#include "cli/arguments.h"
#include "cli/debug/say.h"
#include "cli/debug/words.h"

#define EXPANDING "$`*?[~"
#define QUOTING "'\"\\"
#define OPERATORS "<>|&;()"

/* Where the first of `stops` is that is not quoted, nor inside `$(...)`. */
static const char *find_unquoted(const char *text, const char *stops, bool expands_in_quotes)
{
    int depth = 0;
    for (char quote = 0; *text; text++) {
        bool is_active = !quote || (quote == '"' && expands_in_quotes && strchr("$`", *text));
        if (is_active && !depth && strchr(stops, *text))
            break;
        if (*text == '\\' && quote != '\'' && text[1])
            text++;
        else if (*text == quote)
            quote = 0;
        else if (!quote && strchr("'\"`", *text))
            quote = *text;
        else if (!quote)
            depth += (*text == '(') - (*text == ')' && depth);
    }
    return text;
}

bool is_plain_shell_text(const char *text)
{
    return !*find_unquoted(text, EXPANDING OPERATORS, true);
}

const char *shell_quoted(const char *word)
{
    if (*word && !strpbrk(word, SPACES EXPANDING QUOTING OPERATORS "{}#"))
        return word;
    const char *quoted = "'";
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
        quoted = scratch_format("%s%.*s'\\''", quoted, (int)(quote - word), word);
    return scratch_format("%s%s'", quoted, word);
}

static bool take_expanded(const char **text, char **environment, struct texts *words)
{
    const char *end = find_unquoted(*text, SPACES "<>", false);
    const char *word = scratch_copy(*text, (size_t)(end - *text));
    *text = skip_spaces(end);
    if (!strpbrk(word, EXPANDING QUOTING OPERATORS)) {
        texts_add(words, word);
        return true;
    }
    char **ours = environ;
    environ = environment;
    wordexp_t expanded;
    int status = wordexp(word, &expanded, WRDE_SHOWERR);
    environ = ours;
    if (status == WRDE_BADCHAR)
        return fail("Quote the argument %s: there are no pipes or lists here.", word);
    if (status != 0)
        return fail("The argument %s is not complete.", word);
    for (size_t i = 0; i < expanded.we_wordc; i++)
        texts_add(words, expanded.we_wordv[i]);
    wordfree(&expanded);
    return true;
}

/* Takes over `fd`. */
static bool set_stream(struct shell_words *result, int stream, int fd)
{
    if (result->streams[stream] > STDERR_FILENO)
        close(result->streams[stream]);
    result->streams[stream] = fd;
    return fd >= 0 || fail("Cannot redirect: %s.", strerror(errno));
}

static bool copy_stream(struct shell_words *result, int stream, int from)
{
    return set_stream(result, stream, fcntl(result->streams[from], F_DUPFD_CLOEXEC, 3));
}

static bool is_stream(char digit)
{
    return digit >= '0' && digit <= '2';
}

/* `<f`, `>f`, `>>f`, `2>f`, `2>&1` or `&>f`. */
static bool take_redirection(struct shell_words *result, const char **text, char **environment)
{
    const char *next = *text;
    bool is_both = *next == '&';
    int stream = is_stream(*next) ? *next - '0' : *next != '<';
    next += is_both || is_stream(*next);
    int flags = *next++ == '<' ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
    if (*next == '&' && is_stream(next[1])) {
        *text = skip_spaces(next + 2);
        return copy_stream(result, stream, next[1] - '0');
    }
    if (*next == '>') {
        flags = flags == O_RDONLY ? O_RDWR | O_CREAT : O_WRONLY | O_CREAT | O_APPEND;
        next++;
    }
    *text = skip_spaces(next);
    struct texts paths = {0};
    bool is_read = take_expanded(text, environment, &paths);
    const char *path = paths.count == 1 ? scratch_format("%s", paths.items[0]) : "";
    texts_clear(&paths);
    if (!is_read || !*path)
        return is_read && fail("A redirection needs the name of one file.");
    int fd = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd < 0)
        return fail("%s: %s.", path, strerror(errno));
    return set_stream(result, stream, fd) &&
           (!is_both || copy_stream(result, STDERR_FILENO, stream));
}

bool shell_words_read(struct shell_words *result, const char *text, char **environment)
{
    for (int stream = 0; stream < 3; stream++)
        result->streams[stream] = stream;
    bool is_read = true;
    for (text = skip_spaces(text); is_read && *text;) {
        char sign = text[is_stream(*text) || *text == '&'];
        is_read = sign == '<' || sign == '>' ? take_redirection(result, &text, environment)
                                             : take_expanded(&text, environment, &result->words);
    }
    return is_read;
}

void shell_words_close(struct shell_words *result)
{
    for (int stream = 0; stream < 3; stream++)
        set_stream(result, stream, stream);
    texts_clear(&result->words);
}
