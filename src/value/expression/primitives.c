/* The types that an expression can name, and those of its constants. */
#include "value/expression/interpreter.h"
#include "value/frame.h"

/* A program's DWARF has only those that it uses. */
struct primitive {
    const char *in_go;
    const char *in_rust;
    clew_value_kind kind;
    uint8_t size;
    bool is_signed;
};

enum {
    PRIMITIVE_INT,
    PRIMITIVE_UINT,
    PRIMITIVE_INT32,
    PRIMITIVE_FLOAT64,
    PRIMITIVE_BOOL
};

static const struct primitive primitives[] = {
    [PRIMITIVE_INT] = {"int", "i64", CLEW_KIND_INTEGER, 8, true},
    [PRIMITIVE_UINT] = {"uint", "usize", CLEW_KIND_INTEGER, 8, false},
    [PRIMITIVE_INT32] = {"int32", "i32", CLEW_KIND_INTEGER, 4, true},
    [PRIMITIVE_FLOAT64] = {"float64", "f64", CLEW_KIND_FLOAT, 8, true},
    [PRIMITIVE_BOOL] = {"bool", "bool", CLEW_KIND_BOOLEAN, 1, false},
    {"int8", "i8", CLEW_KIND_INTEGER, 1, true},
    {"int16", "i16", CLEW_KIND_INTEGER, 2, true},
    {"int64", "isize", CLEW_KIND_INTEGER, 8, true},
    {"uint8", "u8", CLEW_KIND_INTEGER, 1, false},
    {"uint16", "u16", CLEW_KIND_INTEGER, 2, false},
    {"uint32", "u32", CLEW_KIND_INTEGER, 4, false},
    {"uint64", "u64", CLEW_KIND_INTEGER, 8, false},
    {"float32", "f32", CLEW_KIND_FLOAT, 4, true},
    {"uintptr", NULL, CLEW_KIND_INTEGER, 8, false},
    {NULL, "i128", CLEW_KIND_INTEGER, 16, true},
    {NULL, "u128", CLEW_KIND_INTEGER, 16, false},
    {NULL, "char", CLEW_KIND_CHARACTER, 4, false},
};

static const char *name_of(const struct interpreter *run, const struct primitive *primitive)
{
    return run->language == CLEW_LANGUAGE_GO ? primitive->in_go : primitive->in_rust;
}

static struct type *primitive_type(struct interpreter *run, const struct primitive *primitive)
{
    struct type model = {.kind = primitive->kind, .name = name_of(run, primitive)};
    model.language = run->language == CLEW_LANGUAGE_GO ? &language_go : &language_rust;
    model.size = primitive->size;
    model.is_signed = primitive->is_signed;
    return type_make(run->target, model);
}

struct type *constant_type(struct interpreter *run, enum basic_type basic)
{
    if (follows_c(run))
        return type_basic(run->target, basic);
    bool is_go = run->language == CLEW_LANGUAGE_GO;
    switch (basic) {
    case BASIC_BOOL:
        return primitive_type(run, &primitives[PRIMITIVE_BOOL]);
    case BASIC_CHAR:
        return find_type(run, is_go ? "int32" : "char");
    case BASIC_INT:
        return primitive_type(run, &primitives[is_go ? PRIMITIVE_INT : PRIMITIVE_INT32]);
    case BASIC_UNSIGNED_LONG:
        return primitive_type(run, &primitives[PRIMITIVE_UINT]);
    default:
        return primitive_type(
            run, &primitives[basic >= BASIC_FLOAT ? PRIMITIVE_FLOAT64 : PRIMITIVE_INT]);
    }
}

clew_value *truth_value(struct interpreter *run, bool truth)
{
    enum basic_type basic = run->language == CLEW_LANGUAGE_C ? BASIC_INT : BASIC_BOOL;
    return value_from_integer(run->target, constant_type(run, basic), truth);
}

clew_value *count_value(struct interpreter *run, uint64_t count)
{
    enum basic_type basic = run->language == CLEW_LANGUAGE_GO ? BASIC_INT : BASIC_UNSIGNED_LONG;
    return value_from_integer(run->target, constant_type(run, basic), count);
}

clew_value *string_value(struct interpreter *run, struct span text)
{
    return clew_value_of_string(run->target, (const char *)text.data, text.size + follows_c(run));
}

const char *without_go_alias(struct interpreter *run, const char *name)
{
    const char *element = name + strspn(name, "[]*");
    const char *meant = strcmp(element, "byte") == 0   ? "uint8"
                        : strcmp(element, "rune") == 0 ? "int32"
                                                       : NULL;
    if (!meant)
        return name;
    struct arena *arena = value_arena(run->target);
    char *prefix =
        arena_string(arena, (struct span){(const uint8_t *)name, (size_t)(element - name)});
    return prefix ? ARENA_CONCAT(arena, prefix, meant) : NULL;
}

static void *find_program_type(struct interpreter *run, const char *name)
{
    const struct call *call = frame_call(run->frame);
    const char *full =
        call && call->language->global_name ? call->language->global_name(run->frame, name) : NULL;
    struct type *type = full ? type_find(run->target, run->frame, full) : NULL;
    return type ? type : type_find(run->target, run->frame, name);
}

struct type *find_type(struct interpreter *run, const char *name)
{
    if (name && run->language == CLEW_LANGUAGE_GO)
        name = without_go_alias(run, name);
    if (!name)
        return NULL;
    if (follows_c(run) && (strcmp(name, "bool") == 0 || strcmp(name, "_Bool") == 0))
        return type_basic(run->target, BASIC_BOOL);
    for (size_t i = 0; !follows_c(run) && i < COUNT_OF(primitives); i++) {
        const char *spelling = name_of(run, &primitives[i]);
        if (spelling && strcmp(spelling, name) == 0)
            return primitive_type(run, &primitives[i]);
    }
    return find_by_any_spelling(run, name, find_program_type);
}

struct type *array_type(struct interpreter *run, struct type *element, uint64_t length)
{
    uint64_t size;
    if (element && __builtin_mul_overflow(element->size, length, &size))
        return refuse(run, "The array is too large.");
    return type_array_of(run->target, element, length);
}

struct type *find_type_of_node(struct interpreter *run, const struct node *node)
{
    switch (node->kind) {
    case NODE_BASIC_TYPE:
        return type_basic(run->target, node->basic);
    case NODE_NAME:
    case NODE_STRING:
    case NODE_NAMED_TYPE:
        return find_type(run, node->text);
    case NODE_MEMBER:
        return find_type(run, name_in_package(run, node));
    case NODE_ARRAY_TYPE:
        return array_type(run, find_type_of_node(run, node->a), node->integer);
    default:
        return node->kind == NODE_POINTER_TYPE || node->operation == OP_DEREFERENCE
                   ? type_pointer_to(run->target, find_type_of_node(run, node->a))
                   : NULL;
    }
}

struct type *evaluate_type(struct interpreter *run, const struct node *node)
{
    struct type *type = find_type_of_node(run, node);
    if (type)
        return type;
    while (node->a)
        node = node->a;
    run->offset = node->offset;
    return REFUSE(run, "No type \"%\" in current context.", node->text);
}
