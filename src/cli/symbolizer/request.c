#include "cli/symbolizer/request.h"

#include <ctype.h>
#include <string.h>

#include "cli/arguments.h"

/* strtoull would also take spaces, a sign and a second prefix. */
static bool parse_digits(const char *text, unsigned base, uint64_t *number)
{
    uint64_t value = 0;
    for (const char *next = text; *next; next++) {
        unsigned character = (unsigned char)*next;
        unsigned digit = character - '0' < 10           ? character - '0'
                         : (character | 0x20) - 'a' < 6 ? (character | 0x20) - 'a' + 10
                                                        : base;
        if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *number = value;
    return *text != '\0';
}

static bool has_base_prefix(const char *text, char letter)
{
    return text[0] == '0' && (text[1] | 0x20) == letter;
}

bool parse_llvm_number(const char *text, uint64_t *number)
{
    if (has_base_prefix(text, 'x'))
        return parse_digits(text + 2, 16, number);
    if (has_base_prefix(text, 'b'))
        return parse_digits(text + 2, 2, number);
    if (has_base_prefix(text, 'o'))
        return parse_digits(text + 2, 8, number);
    return parse_digits(text, text[0] == '0' ? 8 : 10, number);
}

bool is_build_id(const char *text)
{
    return text[0] && !text[strspn(text, "0123456789abcdefABCDEF")];
}

static bool take_prefix(char **text, const char *prefix)
{
    size_t size = strlen(prefix);
    bool has_it = strncmp(*text, prefix, size) == 0;
    *text += has_it ? size : 0;
    return has_it;
}

/* Cuts the next word out of `*text`. It is empty if there is none, or its quote is left open. */
static char *take_word(char **text, bool may_be_quoted)
{
    char *word = *text + strspn(*text, SPACES);
    char *end = word + strcspn(word, SPACES);
    if (may_be_quoted && (*word == '"' || *word == '\'')) {
        end = strchrnul(word + 1, *word);
        word = *end ? word + 1 : end;
    }
    *text = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

/* Each of these returns what is wrong with its part of the line, or NULL. */

static const char *take_module(const struct symbolizer_settings *settings, char **text,
                               struct request *request)
{
    unsigned prefix_count = 0;
    for (;; prefix_count++) {
        *text += strspn(*text, SPACES);
        if (take_prefix(text, "BUILDID:"))
            request->module_is_build_id = true;
        else if (!take_prefix(text, "FILE:"))
            break;
    }
    if (prefix_count > 1)
        return "duplicate input file specification prefix";
    if (settings->module_name) {
        request->module_name = settings->module_name;
        request->module_is_build_id = settings->module_is_build_id;
        return prefix_count ? "input file has already been specified" : NULL;
    }
    char *name = take_word(text, true);
    if (!name[0])
        return "no input filename has been specified";
    if (request->module_is_build_id && !is_build_id(name))
        return "wrong format of build-id";
    for (char *digit = name; request->module_is_build_id && *digit; digit++)
        *digit = (char)toupper((unsigned char)*digit);
    request->module_name = name;
    return NULL;
}

static const char *take_address(const struct symbolizer_settings *settings, char **text,
                                struct request *request)
{
    char *word = take_word(text, false);
    if (!word[0])
        return "no module offset has been specified";
    if (settings->is_addr2line
            ? parse_digits(has_base_prefix(word, 'x') ? word + 2 : word, 16, &request->address)
            : parse_llvm_number(word, &request->address))
        return NULL;
    if (isdigit((unsigned char)word[0]))
        return "expected a number as module offset";
    char *plus = word[0] == '+' ? NULL : strrchr(word, '+');
    if (plus && parse_llvm_number(plus + 1, &request->address))
        *plus = '\0';
    request->symbol = word;
    return NULL;
}

struct request parse_request(const struct symbolizer_settings *settings, char *line)
{
    struct request request = {.kind = REQUEST_INVALID, .module_name = ""};
    if (!line[strspn(line, "\r")])
        return request;
    char *rest = line;
    enum request_kind kind = REQUEST_CODE;
    if (take_prefix(&rest, "DATA "))
        kind = REQUEST_DATA;
    else if (take_prefix(&rest, "FRAME "))
        kind = REQUEST_FRAME;
    else
        take_prefix(&rest, "CODE ");
    const char *problem = take_module(settings, &rest, &request);
    if (!problem)
        problem = take_address(settings, &rest, &request);
    if (!problem) {
        request.kind = kind;
        return request;
    }
    complain_of(&(clew_error){.path = line, .what = problem});
    return request;
}
