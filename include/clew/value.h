/*
 * Frames and typed values. <clew/target.h>'s rules apply: one thread at a time, never in a signal
 * handler. Frames, values, lists and strings belong to the target. They last until it is closed,
 * until a debugger lets its program run, or until clew_target_release.
 *
 * Every call accepts NULL for a frame or a value and answers with nothing, so calls can be chained
 * and checked once. NULL means that there is no such thing, or that memory ran out. A thing that
 * exists and cannot be read is a value, whose state says why.
 */
#ifndef CLEW_VALUE_H
#define CLEW_VALUE_H

#include <clew/dwarf.h>
#include <clew/target.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clew_frame clew_frame;
typedef struct clew_value clew_value;

typedef struct clew_value_list {
    clew_value *const *items;
    size_t count;
} clew_value_list;

typedef enum clew_language {
    CLEW_LANGUAGE_C, /* and any that is not listed */
    CLEW_LANGUAGE_CXX,
    CLEW_LANGUAGE_RUST,
    CLEW_LANGUAGE_GO,
} clew_language;

typedef struct clew_mark {
    void *opaque[3];
} clew_mark;

/* Releasing frees the frames and values that were first handed out since the mark. Marks nest. */
CLEW_API clew_mark clew_target_mark(clew_target *target);
CLEW_API void clew_target_release(clew_target *target, clew_mark mark);

/*
 * The innermost frame of a thread or goroutine that this target handed out; an inlined call counts
 * as a frame. NULL if its registers are not known, and the thread's `end` then says why.
 */
CLEW_API clew_frame *clew_thread_frame(clew_target *target, const clew_thread *thread);

/* Unwinds on first need. NULL for the last frame, of which clew_frame_end then says why. */
CLEW_API clew_frame *clew_frame_caller(clew_frame *frame);
CLEW_API clew_end clew_frame_end(clew_frame *frame);

CLEW_API clew_target *clew_frame_target(const clew_frame *frame);
CLEW_API const clew_thread *clew_frame_thread(const clew_frame *frame);

/* As in clew_stack_frame. Inlined calls share it with their caller. */
CLEW_API uint64_t clew_frame_pc(const clew_frame *frame);

/* The stack pointer before the call that made the frame. False if it cannot be unwound. */
CLEW_API bool clew_frame_cfa(clew_frame *frame, uint64_t *cfa);

/*
 * Symbolizes it, with demangled names. `*index`, unless NULL, is its place among the frames of the
 * location, which may have none.
 */
CLEW_API const clew_stack_frame *clew_frame_describe(clew_frame *frame, size_t *index);

/* Its innermost block, and its DW_TAG_subprogram or DW_TAG_inlined_subroutine. */
CLEW_API clew_die clew_frame_scope(clew_frame *frame);
CLEW_API clew_die clew_frame_function(clew_frame *frame);
CLEW_API clew_language clew_frame_language(clew_frame *frame);

/* By its DWARF number. False if the frame's own value is lost, as a scratch register's is. */
CLEW_API bool clew_frame_read_register(clew_frame *frame, uint64_t number, uint64_t *word);

/* By the name that clew_write_register gives it, or "pc", "sp" or "fp". */
CLEW_API clew_value *clew_frame_register(clew_frame *frame, const char *name);

/* The general registers, the pc and the flags, each with its name, and then those for vectors. */
CLEW_API clew_value_list clew_frame_registers(clew_frame *frame, bool wants_vectors);

/* Arguments are in the order of the source, and locals innermost block first. */
CLEW_API clew_value_list clew_frame_args(clew_frame *frame);
CLEW_API clew_value_list clew_frame_locals(clew_frame *frame);

/*
 * The variable, enumerator or function that `name` means in the frame: a local, a member of `this`,
 * a static of its file, or any module's global. The name may be qualified, and `function::name` is
 * a function's static. A first search for a global may read all DWARF; a second is very cheap.
 */
CLEW_API clew_value *clew_frame_find(clew_frame *frame, const char *name);

/* The same outside any frame. A thread-local is that of `thread`, or for NULL the first thread. */
CLEW_API clew_value *clew_target_find(clew_target *target, const clew_thread *thread,
                                      const char *name);

/*
 * What `function` has returned, when `frame` is innermost and at the return address. Only Go has
 * more than one result. Where the calling convention does not tell, the value is unavailable.
 */
CLEW_API clew_value_list clew_frame_returned(clew_frame *frame, clew_die function);

typedef enum clew_value_kind {
    CLEW_KIND_VOID, /* or of a type that is not known */
    CLEW_KIND_BOOLEAN,
    CLEW_KIND_INTEGER,
    CLEW_KIND_CHARACTER,
    CLEW_KIND_ENUM,
    CLEW_KIND_FLOAT,
    CLEW_KIND_COMPLEX,
    CLEW_KIND_POINTER,
    CLEW_KIND_REFERENCE,
    CLEW_KIND_FUNCTION,
    CLEW_KIND_ARRAY,
    CLEW_KIND_STRUCT,
    CLEW_KIND_UNION,
    /* What a language or its library builds from those. Their own members can still be had. */
    CLEW_KIND_STRING,
    CLEW_KIND_SEQUENCE, /* a vector, slice, list, set or channel */
    CLEW_KIND_MAP,
    CLEW_KIND_HOLDER, /* a smart pointer, optional, variant, interface or Rust enum */
} clew_value_kind;

typedef enum clew_value_state {
    CLEW_VALUE_PRESENT,
    CLEW_VALUE_OPTIMIZED_OUT, /* the program does not hold it at this point */
    CLEW_VALUE_UNREADABLE,    /* its memory is not mapped, or was not saved */
    CLEW_VALUE_UNAVAILABLE,   /* it is somewhere that clew cannot find or reach */
    CLEW_VALUE_SYNTHETIC,     /* a pointer that was optimized out, though its pointee is known */
} clew_value_state;

/* Of a variable, member or register; else NULL. */
CLEW_API const char *clew_value_name(const clew_value *value);
CLEW_API clew_value_kind clew_value_kind_of(const clew_value *value);

/* Of an aggregate, PRESENT if any part of it is. */
CLEW_API clew_value_state clew_value_state_of(clew_value *value);

/* As declared. No DIE for a type that clew made up, such as that of `&x`; it still has a name. */
CLEW_API clew_die clew_value_type(const clew_value *value);
CLEW_API const char *clew_value_type_name(clew_value *value);
CLEW_API uint64_t clew_value_size(const clew_value *value);

/* False unless it is in memory, in one piece. */
CLEW_API bool clew_value_address(const clew_value *value, uint64_t *address);

/* Its own bytes, in the target's order. False unless all are present. */
CLEW_API bool clew_value_read(clew_value *value, uint64_t offset, void *buffer, size_t size);

/*
 * An integer, character, boolean, enum or pointer, extended by its type's sign: cast the result for
 * an unsigned one. clew_value_real takes floats too. False for others, and unless present.
 */
CLEW_API bool clew_value_integer(clew_value *value, int64_t *integer);
CLEW_API bool clew_value_real(clew_value *value, double *real);

/*
 * Up to `most` bytes of a string, or of an array of or pointer to characters, as they are, with a
 * NUL added; never more than 16 MiB. `size` may be NULL.
 */
CLEW_API const char *clew_value_string(clew_value *value, size_t most, size_t *size);

/* Also in bases, anonymous members and the dynamic type, and through one pointer or holder. */
CLEW_API clew_value *clew_value_member(clew_value *value, const char *name);

/* Of an array, pointer, string or sequence. Only the last two have their bounds checked. */
CLEW_API clew_value *clew_value_element(clew_value *value, int64_t index);

/* What a pointer, reference or holder leads to. NULL for a `void *` and for an empty holder. */
CLEW_API clew_value *clew_value_pointee(clew_value *value);

/* The whole C++ object that this one is a base of; else the value itself. */
CLEW_API clew_value *clew_value_dynamic(clew_value *value);

/* What a map has under an equal number, string or struct. It may read every key. */
CLEW_API clew_value *clew_value_look_up(clew_value *map, clew_value *key);

typedef struct clew_child {
    const char *name; /* a member's or base's, `[3]`, `[key]`, or `*` for a pointee */
    clew_value *key;  /* in a map; else NULL */
    clew_value *value;
} clew_child;

/*
 * What an editor shows under a value: members, elements, entries, or what it leads to. A damaged
 * container may claim any count. clew_value_children returns how many it stored.
 */
CLEW_API uint64_t clew_value_child_count(clew_value *value);
CLEW_API size_t clew_value_children(clew_value *value, uint64_t first, clew_child *children,
                                    size_t capacity);

/* Values that are nowhere in the program, for keys and assignments. The string is copied. */
CLEW_API clew_value *clew_value_of_integer(clew_target *target, int64_t integer);
CLEW_API clew_value *clew_value_of_real(clew_target *target, double real);
CLEW_API clew_value *clew_value_of_string(clew_target *target, const char *bytes, size_t size);

/*
 * Changes memory or registers of a debugger's target. Numbers are converted as in C; anything else
 * must be of the same kind and size. False on failure.
 */
CLEW_API bool clew_value_assign(clew_value *value, clew_value *source, clew_error *error);

enum clew_print_flags {
    CLEW_PRINT_POINTER_TYPE = 1 << 0, /* `(int *) 0x1000` for the value itself, as gdb's print */
    CLEW_PRINT_RAW = 1 << 1,          /* containers and strings as the structs that they are */
    CLEW_PRINT_PRETTY = 1 << 2,       /* a line for each member */
    CLEW_PRINT_BRIEF = 1 << 3,        /* `...` for an aggregate, as in gdb's backtraces */
};

/* Start from all zeros, which are the defaults, as is a NULL pointer in place of the options. */
typedef struct clew_print_options {
    char format; /* for numbers, one of gdb's letters: x z o t d u c a f s */
    unsigned flags;
    uint32_t most_elements; /* of each container or string: 200 */
    uint32_t most_depth;    /* 20 */
    size_t most_bytes;      /* after so many, what is open is closed with `...`: 8192 */
    uint64_t reserved[4];
} clew_print_options;

/* The value in its own language, as text that is safe on a terminal. */
CLEW_API const char *clew_value_format(clew_value *value, const clew_print_options *options);

#ifdef __cplusplus
}
#endif

#endif
