/* What looks like a call and needs none: built-in functions, conversions, a container's methods. */
#include "value/expression/interpreter.h"

struct builtin {
    const char *name;
    enum node_kind callee; /* a name, a `$name`, or a member, whose object is the argument */
    clew_value *(*apply)(struct interpreter *run, struct operands arguments);
    bool takes_two;
};

static clew_value *length_of(struct interpreter *run, struct operands arguments)
{
    uint64_t length;
    return read_length(run, arguments.left, &length) ? count_value(run, length) : NULL;
}

static clew_value *is_empty(struct interpreter *run, struct operands arguments)
{
    uint64_t length;
    return read_length(run, arguments.left, &length) ? truth_value(run, length == 0) : NULL;
}

static clew_value *end_of(struct interpreter *run, clew_value *container, bool is_last)
{
    uint64_t length;
    if (!read_length(run, container, &length))
        return NULL;
    clew_value *end =
        length ? clew_value_element(container, is_last ? (int64_t)(length - 1) : 0) : NULL;
    return end ? end : REFUSE(run, "The % has no such element.", clew_value_type_name(container));
}

static clew_value *first_of(struct interpreter *run, struct operands arguments)
{
    return end_of(run, arguments.left, false);
}

static clew_value *last_of(struct interpreter *run, struct operands arguments)
{
    return end_of(run, arguments.left, true);
}

static clew_value *start_of(struct interpreter *run, struct operands arguments)
{
    clew_value *array = as_array(arguments.left);
    return array ? decay(array)
                 : REFUSE(run, "A value of type % is not in one piece.",
                          clew_value_type_name(arguments.left));
}

static clew_value *capacity_of(struct interpreter *run, struct operands arguments)
{
    clew_value *value = arguments.left;
    if (clew_value_kind_of(value) == CLEW_KIND_ARRAY)
        return length_of(run, arguments);
    /* A channel is a pointer to the runtime's record of it. */
    bool is_channel = value->type->kind == CLEW_KIND_POINTER;
    clew_value *field =
        is_channel ? value_field(value_dereference(value), "dataqsiz") : value_field(value, "cap");
    if (!field || value->type->language != &language_go)
        return REFUSE(run, "A value of type % has no capacity.", clew_value_type_name(value));
    bool exists = true;
    struct number number = {0};
    if ((is_channel && !read_truth(run, value, &exists)) ||
        (exists && !read_number(run, field, &number)))
        return NULL;
    return count_value(run, (uint64_t)number.bits);
}

static clew_value *complex_part(struct interpreter *run, clew_value *value, uint64_t index)
{
    if (value->type->kind != CLEW_KIND_COMPLEX)
        return REFUSE(run, "A value of type % is not complex.", clew_value_type_name(value));
    return value_part(value, type_target(run->target, value->type), index * value->type->size / 2);
}

static clew_value *real_part(struct interpreter *run, struct operands arguments)
{
    return complex_part(run, arguments.left, 0);
}

static clew_value *imaginary_part(struct interpreter *run, struct operands arguments)
{
    return complex_part(run, arguments.left, 1);
}

static clew_value *text_length(struct interpreter *run, struct operands arguments)
{
    struct span text;
    return read_text(run, arguments.left, LONGEST_TEXT, &text)
               ? value_from_integer(run->target, constant_type(run, BASIC_INT), text.size)
               : NULL;
}

static clew_value *texts_are_equal(struct interpreter *run, struct operands arguments)
{
    int order;
    return compare_texts(run, arguments, &order) ? truth_value(run, order == 0) : NULL;
}

static clew_value *string_of(struct interpreter *run, struct operands arguments)
{
    struct span text;
    return read_text(run, arguments.left, LONGEST_TEXT, &text) ? string_value(run, text) : NULL;
}

static clew_value *plain_pointer(struct interpreter *run, struct operands arguments)
{
    clew_value *pointer = arguments.left->type->view->pointer(arguments.left);
    return pointer ? pointer : refuse_absent(run, arguments.left);
}

static const struct builtin builtins[] = {
    {"len", NODE_NAME, length_of, false},           {"cap", NODE_NAME, capacity_of, false},
    {"real", NODE_NAME, real_part, false},          {"imag", NODE_NAME, imaginary_part, false},
    {"string", NODE_NAME, string_of, false},        {"_strlen", NODE_DOLLAR, text_length, false},
    {"_streq", NODE_DOLLAR, texts_are_equal, true}, {"size", NODE_MEMBER, length_of, false},
    {"length", NODE_MEMBER, length_of, false},      {"len", NODE_MEMBER, length_of, false},
    {"empty", NODE_MEMBER, is_empty, false},        {"is_empty", NODE_MEMBER, is_empty, false},
    {"front", NODE_MEMBER, first_of, false},        {"back", NODE_MEMBER, last_of, false},
    {"data", NODE_MEMBER, start_of, false},         {"c_str", NODE_MEMBER, start_of, false},
    {"get", NODE_MEMBER, plain_pointer, false},
};

static const struct builtin *find_builtin(const struct node *callee)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (builtins[i].callee == callee->kind && strcmp(builtins[i].name, callee->text) == 0)
            return &builtins[i];
    }
    return NULL;
}

static void *refuse_call(struct interpreter *run)
{
    return refuse(run, "clew does not call functions in the program.");
}

static clew_value *call_method(struct interpreter *run, const struct builtin *builtin,
                               const struct node *node)
{
    clew_value *object = evaluate_referent(run, node->a->a);
    if (!object)
        return NULL;
    bool has_method;
    if (builtin->apply == plain_pointer) {
        /* `owner->get()` would be a method of what it owns. */
        const struct view *view = object->type->view;
        has_method = view && view->pointer && node->a->operation != OP_DEREFERENCE;
    } else {
        object = container_behind(object);
        has_method = is_container(object);
    }
    return has_method && !node->b ? builtin->apply(run, (struct operands){.left = object})
                                  : refuse_call(run);
}

static clew_value *call_builtin(struct interpreter *run, const struct builtin *builtin,
                                const struct node *node)
{
    if (builtin->callee == NODE_MEMBER)
        return call_method(run, builtin, node);
    if (!node->b || builtin->takes_two != (node->c != NULL) ||
        (node->c && node->c->kind == NODE_SEQUENCE))
        return REFUSE(run, "% takes %.", builtin->name,
                      builtin->takes_two ? "two arguments" : "one argument");
    struct operands arguments = {.left = evaluate_referent(run, node->b)};
    if (!arguments.left || (node->c && !(arguments.right = evaluate_referent(run, node->c))))
        return NULL;
    return builtin->apply(run, arguments);
}

clew_value *evaluate_call(struct interpreter *run, const struct node *node)
{
    const struct builtin *builtin = find_builtin(node->a);
    if (builtin)
        return call_builtin(run, builtin, node);
    if (node->a->kind == NODE_DOLLAR)
        return REFUSE(run, "There is no function $%.", node->a->text);
    struct type *type = node_is_type(node->a) ? evaluate_type(run, node->a)
                        : node->b && !node->c ? find_type_of_node(run, node->a)
                                              : NULL;
    if (type && node->b && !node->c)
        return convert(run, evaluate_referent(run, node->b), type, CAST_STATIC);
    if (node->a->kind == NODE_NAME && !evaluate(run, node->a))
        return NULL;
    return refuse_call(run);
}
