#include "symbolize/demangle.h"

#include <clew/text.h>

#ifdef CLEW_WITH_LIBIBERTY

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/vector.h"

/*
 * The C++ demangler takes some 70 bytes of stack for each byte of the name, and unless told
 * otherwise refuses those over 1,024 bytes, which real programs have.
 */
#define LONGEST_NAME (8 * KIB)
#define LONGEST_RESULT MIB

struct result {
    struct vector text;
    jmp_buf escape;
};

/*
 * Each back reference can double the text, and a callback has no other way to stop a demangler.
 * They keep their state on the stack, so the jump loses at most one word in punycode.
 */
static void append(const char *text, size_t size, void *context)
{
    struct result *result = context;
    if (result->text.count + size >= LONGEST_RESULT || !vector_sink(&result->text, text, size))
        _longjmp(result->escape, 1);
}

static bool run_demanglers(const char *stem, const char *suffix, int style, struct result *result)
{
    if (_setjmp(result->escape))
        return false;
    /* Rust goes first, since its older names are also valid C++. */
    if (!rust_demangle_callback(stem, style, append, result)) {
        result->text.count = 0;
        if (!cplus_demangle_v3_callback(stem, style | DMGL_NO_RECURSE_LIMIT, append, result))
            return false;
    }
    append(suffix, strlen(suffix) + 1, result);
    return result->text.count > 1;
}

/* Rust writes other scripts in punycode, as u<length>..., and decoding that calls malloc. */
static bool may_hold_punycode(const char *name)
{
    if (name[1] != 'R')
        return false;
    for (const char *at = name; *at;) {
        if (at[0] == 'u' && at[1] >= '1' && at[1] <= '9')
            return true;
        size_t length = 0;
        while (*at >= '0' && *at <= '9' && length < LONGEST_NAME)
            length = 10 * length + (size_t)(*at++ - '0');
        at += strnlen(at, max_u64(length, 1));
    }
    return false;
}

const char *demangle(const char *name, struct arena *arena, enum demangling how)
{
    if (!name_is_mangled(name))
        return name;
    size_t size = strnlen(name, LONGEST_NAME);
    if (size == LONGEST_NAME || (how == DEMANGLE_WITHOUT_MALLOC && may_hold_punycode(name)))
        return name;

    struct arena_mark mark = arena_mark(arena);
    /* What follows an @ is a symbol's version or "plt", and stays as it is. */
    const char *suffix = name + strcspn(name, "@");
    const char *stem =
        *suffix ? arena_string(arena, (struct span){(const uint8_t *)name, (size_t)(suffix - name)})
                : name;
    if (!stem)
        return name;
    struct result result;
    result.text = vector_in(arena);
    int style = how == DEMANGLE_NAME_ONLY ? DMGL_NO_OPTS : DMGL_PARAMS | DMGL_ANSI;
    if (!run_demanglers(stem, suffix, style, &result)) {
        arena_rewind(arena, mark);
        return name;
    }
    return arena_resize(arena, result.text.items, result.text.capacity, result.text.count);
}

#else

const char *demangle(const char *name, struct arena *arena, enum demangling how)
{
    (void)arena;
    (void)how;
    return name;
}

#endif

bool clew_demangle(const char *name, clew_write_function *sink, void *context)
{
    struct arena arena = {0};
    const char *readable = demangle(name, &arena, DEMANGLE_ALL);
    bool written = readable != name && sink(context, readable, strlen(readable));
    arena_release(&arena);
    return written;
}
