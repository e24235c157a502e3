/* Editing, history and completion, by libedit. It is loaded here, so only a terminal pays for it.
 */
#include "cli/debug/input.h"

#ifdef CLEW_WITH_LIBEDIT
#include <dlfcn.h>
#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/debug/history_file.h"

#define MOST_LISTED 200

/* clang-format off */
#define LIBEDIT_FUNCTIONS(X)                                                             \
    X(el_init) X(el_set) X(el_gets) X(el_line) X(el_insertstr) X(el_resize) X(el_source) \
    X(history_init) X(history)
/* clang-format on */

/* There is one, since libedit's callbacks have no context of their own. */
static struct editor {
#define X(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    LIBEDIT_FUNCTIONS(X)
#undef X
    struct session *session;
    EditLine *line;
    History *past;
    char *past_path; /* or NULL */
    const char *prompt;
} the;

static bool load_libedit(void)
{
    void *library = dlopen(CLEW_LIBEDIT_SONAME, RTLD_NOW | RTLD_LOCAL);
    bool is_whole = library;
#define X(name) is_whole = is_whole && (*(void **)&the.name = dlsym(library, #name));
    LIBEDIT_FUNCTIONS(X)
#undef X
    return is_whole;
}

static const char *give_prompt(EditLine *line)
{
    (void)line;
    return the.prompt;
}

/* libedit's own handlers would pass a SIGTERM on to our whole process group. */
static int read_character(EditLine *line, wchar_t *character)
{
    for (mbstate_t state = {0};;) {
        if (take_signal(SIGWINCH))
            the.el_resize(line);
        if (take_signal(SIGCONT)) { /* the shell has put the terminal in its own modes */
            the.el_set(line, EL_PREP_TERM, 0);
            the.el_set(line, EL_PREP_TERM, 1);
            the.el_set(line, EL_REFRESH);
        }
        int byte = read_input_byte();
        if (byte == INPUT_ENDED || has_signal(SIGINT))
            return byte == INPUT_ENDED ? 0 : -1;
        if (byte == INPUT_INTERRUPTED)
            continue;
        size_t size = mbrtowc(character, &(char){(char)byte}, 1, &state);
        if (size <= 1)
            return 1;
        if (size == (size_t)-1)
            state = (mbstate_t){0};
    }
}

static void list_choices(const struct texts *choices)
{
    size_t count = choices->count < MOST_LISTED ? choices->count : MOST_LISTED, width = 0;
    for (size_t i = 0; i < count; i++) {
        if (strlen(choices->items[i]) + 2 > width)
            width = strlen(choices->items[i]) + 2;
    }
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    size_t room = window.ws_col ? window.ws_col : 80, used = room;
    for (size_t i = 0; i < count; i++, used += width) {
        if (used + width > room) {
            say("\n");
            used = 0;
        }
        say("%-*s", 2 * width > room ? 0 : (int)width, choices->items[i]);
    }
    say("\n");
    if (count < choices->count)
        say("... and %zu more\n", choices->count - count);
    say_flush();
}

static unsigned char complete(EditLine *line, int key)
{
    (void)key;
    const LineInfo *info = the.el_line(line);
    const char *typed = scratch_copy(info->buffer, (size_t)(info->cursor - info->buffer));
    size_t start;
    const struct texts *choices = complete_line(the.session, typed, &start);
    if (!choices->count)
        return CC_REFRESH_BEEP;
    /* They are sorted, so the first and the last differ soonest. */
    const char *first = choices->items[0], *last = choices->items[choices->count - 1];
    size_t have = strlen(typed) - start, shared = have;
    while (first[shared] && first[shared] == last[shared])
        shared++;
    if (shared == have && choices->count > 1) {
        list_choices(choices);
        return CC_REDISPLAY;
    }
    const char *added = "";
    clew_write_text(scratch_copy(first + have, shared - have), CLEW_QUOTE_TERMINAL, to_scratch,
                    &added);
    bool is_whole = choices->count == 1 && shared && first[shared - 1] != '/';
    the.el_insertstr(line, scratch_format("%s%s", added, is_whole ? " " : ""));
    return CC_REFRESH;
}

static void add_to_past(const char *line)
{
    the.history(the.past, &(HistEvent){0}, H_ENTER, line);
}

static void bind_keys(void)
{
    static const char *const keys[][2] = {
        {"^I", "clew-complete"},       {"^R", "em-inc-search-prev"},
        {"^W", "ed-delete-prev-word"}, {"\\e[3~", "ed-delete-next-char"},
        {"\\e[1~", "ed-move-to-beg"},  {"\\e[4~", "ed-move-to-end"},
        {"\\e[1;5C", "em-next-word"},  {"\\e[1;5D", "ed-prev-word"},
    };
    the.el_set(the.line, EL_EDITOR, "emacs");
    the.el_set(the.line, EL_ADDFN, "clew-complete", "Complete the word", complete);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        the.el_set(the.line, EL_BIND, keys[i][0], keys[i][1], NULL);
    the.el_source(the.line, NULL);
}

struct editor *editor_open(struct session *session)
{
    if (!load_libedit())
        return NULL;
    setlocale(LC_CTYPE, "");
    the.session = session;
    the.line = the.el_init("clew", stdin, stdout, stderr);
    the.past = the.history_init();
    if (!the.line || !the.past)
        return NULL;
    the.history(the.past, &(HistEvent){0}, H_SETSIZE, HISTORY_LINES);
    the.history(the.past, &(HistEvent){0}, H_SETUNIQUE, 1);
    the.past_path = history_file_read(add_to_past);
    the.el_set(the.line, EL_HIST, the.history, the.past);
    the.el_set(the.line, EL_PROMPT, give_prompt);
    the.el_set(the.line, EL_GETCFN, read_character);
    bind_keys();
    return &the;
}

const char *editor_read(struct editor *editor, const char *prompt)
{
    say_flush();
    editor->prompt = prompt;
    take_signal(SIGCONT);
    int count;
    const char *line = editor->el_gets(editor->line, &count);
    fflush(stdout);
    return line && count > 0 && !has_signal(SIGINT) ? scratch_format("%s", line) : NULL;
}

void editor_remember(struct editor *editor, const char *line)
{
    add_to_past(line);
    if (editor->past_path)
        history_file_add(editor->past_path, line);
}

#else

struct editor *editor_open(struct session *session)
{
    (void)session;
    return NULL;
}

const char *editor_read(struct editor *editor, const char *prompt)
{
    (void)editor;
    (void)prompt;
    return NULL;
}

void editor_remember(struct editor *editor, const char *line)
{
    (void)editor;
    (void)line;
}

#endif
