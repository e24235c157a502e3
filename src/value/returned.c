/* What a function has just returned, by the CPU's calling convention. */
#include <elf.h>
#include <stdlib.h>

#include "dwarf/operations.h"
#include "query/types.h"
#include "value/call_site.h"
#include "value/frame.h"
#include "value/language.h"
#include "value/leaves.h"
#include "value/symbols.h"

#define WORD 8

/* A caller may pass on the place for its own result, which is further up. */
#define NEARBY_STACK (64 * KIB)

/* DWARF's numbers. */
enum {
    RAX = 0,
    RSP = 7,
    XMM0 = 17,
    ST0 = 33,
    X0 = 0,
    V0 = 64
};

enum whereabouts {
    IN_REGISTERS,
    IN_MEMORY,
    IN_DOUBT,
};

struct result {
    struct type *type;
    struct leaves leaves;
    struct piece pieces[4];
    size_t piece_count;
};

static enum whereabouts add_register(struct result *result, uint64_t number, uint64_t size)
{
    result->pieces[result->piece_count++] =
        (struct piece){PIECE_REGISTER, .bit_size = 8 * size, .number = number};
    return IN_REGISTERS;
}

/* The psABI's classes of an eightbyte. Of two that meet in one, the later usually wins. */
enum eightbyte {
    CLASS_NONE,
    CLASS_SSE_UP,
    CLASS_SSE,
    CLASS_IN_DOUBT,
    CLASS_X87,
    CLASS_X87_UP,
    CLASS_INTEGER,
    CLASS_MEMORY,
};

static enum eightbyte class_of_leaf(struct leaf leaf, bool is_upper)
{
    switch (leaf.kind) {
    case LEAF_X87:
        return is_upper ? CLASS_X87_UP : CLASS_X87;
    case LEAF_GAP:
        return CLASS_IN_DOUBT; /* gcc counts such a bit field, and clang does not */
    case LEAF_REAL:
    case LEAF_VECTOR:
        if (leaf.kind == LEAF_VECTOR && leaf.size < WORD)
            return CLASS_INTEGER;
        return is_upper ? CLASS_SSE_UP : CLASS_SSE;
    default:
        return CLASS_INTEGER;
    }
}

static enum eightbyte class_of_eightbyte(const struct leaves *leaves, uint64_t start)
{
    enum eightbyte merged = CLASS_NONE;
    for (const struct leaf *leaf = leaves->items; leaf < leaves->items + leaves->count; leaf++) {
        if (leaf->offset >= start + WORD || leaf->offset + leaf->size <= start)
            continue;
        enum eightbyte own = class_of_leaf(*leaf, leaf->offset < start);
        enum eightbyte stronger = own > merged ? own : merged;
        bool is_x87 = stronger == CLASS_X87 || stronger == CLASS_X87_UP;
        merged = is_x87 && merged != CLASS_NONE && merged != own ? CLASS_MEMORY : stronger;
    }
    return merged;
}

static enum whereabouts place_in_eightbytes(struct result *result)
{
    static const uint8_t padding[WORD];
    uint64_t size = result->type->size;
    enum eightbyte classes[] = {class_of_eightbyte(&result->leaves, 0),
                                class_of_eightbyte(&result->leaves, WORD)};
    if (classes[0] == CLASS_MEMORY || classes[1] == CLASS_MEMORY ||
        (classes[1] == CLASS_X87_UP && classes[0] != CLASS_X87))
        return IN_MEMORY;
    if (classes[0] == CLASS_IN_DOUBT || classes[1] == CLASS_IN_DOUBT ||
        (classes[0] == CLASS_X87 && classes[1] != CLASS_X87_UP))
        return IN_DOUBT;
    if (classes[0] == CLASS_X87)
        return add_register(result, ST0, size);
    if (classes[0] == CLASS_SSE && classes[1] == CLASS_SSE_UP)
        return add_register(result, XMM0, size);
    uint64_t integer = RAX, real = XMM0;
    for (uint64_t start = 0; start < size; start += WORD) {
        enum eightbyte kind = classes[start / WORD];
        if (kind == CLASS_NONE)
            result->pieces[result->piece_count++] =
                (struct piece){PIECE_BYTES, .bit_size = 8 * WORD, .bytes = {padding, WORD}};
        else
            add_register(result, kind == CLASS_INTEGER ? integer++ : real++,
                         min_u64(size - start, WORD));
    }
    return IN_REGISTERS;
}

static enum whereabouts place_for_x86_64(struct result *result)
{
    const struct leaves *leaves = &result->leaves;
    uint64_t size = result->type->size;
    if (leaves->needs_memory)
        return IN_MEMORY;
    if (size <= 2 * WORD)
        return leaves->is_doubtful ? IN_DOUBT : place_in_eightbytes(result);
    if (result->type->kind == CLEW_KIND_COMPLEX && leaves->items->kind == LEAF_X87) {
        add_register(result, ST0, size / 2);
        return add_register(result, ST0 + 1, size / 2);
    }
    /* A long vector is in a register only if the compiler was allowed AVX. */
    for (size_t i = 0; i < leaves->count; i++) {
        if (leaves->items[i].kind == LEAF_VECTOR && leaves->items[i].size == size)
            return IN_DOUBT;
    }
    return IN_MEMORY;
}

static enum whereabouts place_for_aarch64(struct result *result)
{
    const struct leaves *leaves = &result->leaves;
    struct leaf first = leaves->items[0];
    uint64_t size = result->type->size;
    if (leaves->needs_memory || leaves->is_doubtful)
        return leaves->needs_memory ? IN_MEMORY : IN_DOUBT;
    bool is_homogeneous = (first.kind == LEAF_REAL || first.kind == LEAF_VECTOR) &&
                          size <= 4 * (uint64_t)first.size && size <= leaves->count * first.size &&
                          (first.kind == LEAF_REAL || first.size == WORD || first.size == 2 * WORD);
    for (size_t i = 0; i < leaves->count; i++)
        is_homogeneous &=
            leaves->items[i].kind == first.kind && leaves->items[i].size == first.size;
    if (!is_homogeneous && size > 2 * WORD)
        return IN_MEMORY;
    uint64_t step = is_homogeneous ? first.size : WORD;
    for (uint64_t start = 0; start < size; start += step)
        add_register(result, (is_homogeneous ? V0 : X0) + start / step,
                     min_u64(size - start, step));
    return IN_REGISTERS;
}

/*
 * Rust promises nothing. For years it has returned a scalar as C does, a pair of scalars in a
 * register each, and the rest of what is over two words in memory. Smaller aggregates have gone one
 * way and another, and so have pairs with a 128-bit number.
 */
static enum whereabouts place_for_rust(struct result *result, bool is_x86)
{
    const struct leaves *leaves = &result->leaves;
    const struct leaf *items = leaves->items;
    uint64_t size = result->type->size;
    if (size > 2 * WORD) {
        for (size_t i = 0; size <= 4 * WORD && i < leaves->count; i++) {
            if (items[i].size > WORD)
                return IN_DOUBT;
        }
        return IN_MEMORY;
    }
    if (leaves->needs_memory || leaves->is_doubtful || leaves->is_more_than_fields)
        return IN_DOUBT;
    /* A struct around a float is an integer if it is `repr(C)`, which DWARF does not say. */
    if (leaves->count == 1 && items->size == size &&
        (items->kind != LEAF_REAL || result->type->kind == CLEW_KIND_FLOAT))
        return is_x86 ? place_for_x86_64(result) : place_for_aarch64(result);
    if (leaves->count != 2)
        return IN_DOUBT;
    struct leaf first = items[items[0].offset != 0], second = items[items[0].offset == 0];
    if (first.offset || second.offset != max_u64(first.size, second.size) ||
        size != 2 * (uint64_t)second.offset)
        return IN_DOUBT;
    uint64_t integer = is_x86 ? RAX : X0, real = is_x86 ? XMM0 : V0;
    add_register(result, first.kind == LEAF_REAL ? real++ : integer++, second.offset);
    return add_register(result, second.kind == LEAF_REAL ? real : integer, second.offset);
}

/* One that is exported under its own name may well be `extern "C"`, which DWARF does not say. */
static bool may_follow_c(clew_die function)
{
    const char *name = clew_die_linkage_name(function);
    return !name || !(string_starts_with(name, "_Z") || string_starts_with(name, "_R"));
}

static bool note_if_in_memory(void *is_in_memory, const clew_expression *location)
{
    uint8_t first = location->size ? location->bytes[0] : 0;
    *(bool *)is_in_memory = first == DW_OP_fbreg || (first >= DW_OP_breg0 && first <= DW_OP_breg31);
    return *(bool *)is_in_memory;
}

static bool is_kept_in_memory(void *context, clew_die die, size_t depth)
{
    (void)context;
    (void)depth;
    if (die.tag != DW_TAG_formal_parameter && die.tag != DW_TAG_variable)
        return true;
    clew_attribute location = clew_die_own_attribute(die, DW_AT_location);
    bool is_in_memory = true;
    clew_attribute_locations(&location, note_if_in_memory, &is_in_memory);
    return is_in_memory;
}

/* rustc does not say whether it optimized, but if it did not, every variable is in memory. */
static bool is_optimized(clew_die function)
{
    if (language_of(function, &language_c) == &language_rust)
        return !clew_die_walk(function, is_kept_in_memory, NULL);
    return site_attribute(function, DW_AT_call_all_calls, DW_AT_GNU_all_call_sites).number;
}

/* The number after `prefix` in the name of the function's compiler, or 0. */
static unsigned long release_after(clew_die function, const char *prefix)
{
    const char *producer = die_producer(function);
    const char *found = strstr(producer, prefix);
    return found ? strtoul(found + strlen(prefix), NULL, 10) : 0;
}

/* LLVM changes the convention of a function whose callers it all knows. */
static bool is_free_of_the_abi(clew_die function)
{
    return strstr(die_producer(function), "clang") &&
           !clew_die_attribute(function, DW_AT_external).number && is_optimized(function);
}

/*
 * gcc renames a function whose result or arguments it has optimized away. LLVM marks it, as it does
 * one of another convention, but only since 15, which came with Rust 1.65.
 */
static bool may_have_lost_result(clew_target *target, clew_die function)
{
    const clew_loaded_module *loaded = target_loaded_as(target, function.dwarf->module);
    uint64_t entry;
    struct symbol symbol;
    bool is_old_llvm = release_after(function, "clang version ") - 1 < 14 ||
                       release_after(function, "rustc version 1.") - 1 < 64;
    return clew_die_attribute(function, DW_AT_calling_convention).number >= DW_CC_nocall ||
           (is_old_llvm && is_free_of_the_abi(function)) ||
           (loaded && clew_die_address(function, &entry) &&
            target_symbol_at(target, entry + loaded->bias, &symbol) &&
            strstr(symbol.name, ".isra."));
}

static enum whereabouts place(struct result *result, clew_target *target, clew_die function)
{
    uint16_t machine = target_arch(target)->machine;
    bool is_x86 = machine == EM_X86_64;
    if ((!is_x86 && machine != EM_AARCH64) || result->type->is_incomplete ||
        may_have_lost_result(target, function))
        return IN_DOUBT;
    find_leaves(target, result->type, &result->leaves);
    if (language_of(function, &language_c) != &language_rust)
        return is_x86 ? place_for_x86_64(result) : place_for_aarch64(result);
    bool conventions_differ = result->leaves.count > 1 && result->type->size < 2 * WORD;
    return conventions_differ && may_follow_c(function) ? IN_DOUBT : place_for_rust(result, is_x86);
}

/*
 * Only x86-64 hands back the address of a result in memory, and LLVM's optimizer drops that where
 * it knows all callers, as it nearly always does in Rust. Without it, Rust's result is on the
 * stack.
 */
static bool find_address(clew_frame *frame, clew_die function, uint64_t size, uint64_t *address)
{
    if (target_arch(clew_frame_target(frame))->machine != EM_X86_64 ||
        !clew_frame_read_register(frame, RAX, address))
        return false;
    uint64_t bottom, top;
    if (language_of(function, &language_c) != &language_rust)
        return !is_free_of_the_abi(function);
    return clew_frame_read_register(frame, RSP, &bottom) && clew_frame_cfa(frame, &top) &&
           *address >= bottom && *address < top + NEARBY_STACK &&
           size <= top + NEARBY_STACK - *address && !is_optimized(function);
}

static clew_value *returned_value(clew_frame *frame, struct type *type, clew_die function)
{
    clew_target *target = clew_frame_target(frame);
    struct result result = {.type = type};
    enum whereabouts whereabouts = place(&result, target, function);
    if (whereabouts == IN_REGISTERS)
        return value_snapshot(value_in_pieces(frame, type, result.pieces, result.piece_count));
    uint64_t address;
    if (whereabouts == IN_MEMORY && find_address(frame, function, type->size, &address))
        return value_at(target, type, address);
    return value_missing(target, type, CLEW_VALUE_UNAVAILABLE);
}

clew_value_list clew_frame_returned(clew_frame *frame, clew_die function)
{
    if (!frame || function.tag != DW_TAG_subprogram)
        return (clew_value_list){0};
    clew_target *target = clew_frame_target(frame);
    const struct language *language = language_of(function, &language_c);
    if (language->returned)
        return language->returned(frame, function);
    struct type *type = type_in_language(target, clew_die_type(function), language);
    if (!type || type->kind == CLEW_KIND_VOID || (language == &language_rust && !type->size))
        return (clew_value_list){0};
    clew_value *value = returned_value(frame, type, function);
    clew_value **items = value ? arena_copy(value_arena(target), &value, sizeof value) : NULL;
    return (clew_value_list){items, items != NULL};
}
