/* The walk over the tree, and assignment. */
#include "base/error.h"
#include "value/expression/interpreter.h"

void *refuse_with(struct interpreter *run, const char *message, const char *const *names)
{
    if (run->has_failed)
        return NULL;
    run->has_failed = true;
    fail(&run->error.cause, CLEW_ERROR_ARGUMENT, "the expression cannot be evaluated");
    run->error.offset = run->offset;
    word_error(&run->error, message, names);
    return NULL;
}

void *refuse_absent(struct interpreter *run, clew_value *value)
{
    uint64_t address;
    if (!value)
        return NULL;
    if (clew_value_address(value, &address)) {
        char buffer[24];
        struct writer writer = writer_to_string(buffer, sizeof buffer);
        write_hex(&writer, address, 1);
        return REFUSE(run, "Cannot access memory at address %", writer_string(&writer));
    }
    return refuse(run, clew_value_state_of(value) == CLEW_VALUE_OPTIMIZED_OUT
                           ? "The value has been optimized out."
                           : "The value is not available.");
}

static clew_value *evaluate_unary(struct interpreter *run, const struct node *node)
{
    clew_value *operand = evaluate_referent(run, node->a);
    uint64_t address;
    bool truth;
    if (!operand)
        return NULL;
    switch (node->operation) {
    case OP_DEREFERENCE:
        return dereference(run, operand);
    case OP_ADDRESS:
        if (clew_value_address(operand, &address) && !operand->bit_size)
            return value_address_of(operand);
        if (!run->wants_only_type)
            return refuse(run, "The value is not in memory, so it has no address.");
        return value_address_of(value_at(run->target, operand->type, 0));
    case OP_NOT:
        if (run->language == CLEW_LANGUAGE_RUST && operand->type->kind == CLEW_KIND_INTEGER)
            return apply_sign(run, OP_COMPLEMENT, operand);
        return read_truth(run, operand, &truth) ? truth_value(run, !truth) : NULL;
    default:
        return apply_sign(run, node->operation, operand);
    }
}

static bool evaluate_truth(struct interpreter *run, const struct node *node, bool *truth)
{
    return read_truth(run, evaluate_referent(run, node), truth);
}

static clew_value *evaluate_logic(struct interpreter *run, const struct node *node)
{
    bool truth;
    if (!evaluate_truth(run, node->a, &truth) ||
        (truth == (node->operation == OP_BOTH) && !evaluate_truth(run, node->b, &truth)))
        return NULL;
    return truth_value(run, truth);
}

static clew_value *evaluate_binary(struct interpreter *run, const struct node *node)
{
    if (node->operation == OP_BOTH || node->operation == OP_EITHER)
        return evaluate_logic(run, node);
    if (node->operation == OP_REPEAT)
        return evaluate_repeat(run, node);
    struct operands operands = {evaluate_referent(run, node->a), .node = node};
    if (!operands.left || !(operands.right = evaluate_referent(run, node->b)))
        return NULL;
    return node->operation >= OP_EQUAL ? apply_comparison(run, operands)
                                       : apply_arithmetic(run, operands);
}

/* `text`, with zeros to fill the type. */
static clew_value *padded(struct interpreter *run, struct span text, struct type *type)
{
    if (text.size > type->size || type->size > LONGEST_TEXT)
        return refuse(run, "The value does not fit.");
    uint8_t *bytes = ARENA_ARRAY(value_arena(run->target), uint8_t, type->size);
    if (!bytes)
        return NULL;
    memcpy(bytes, text.data, text.size);
    return value_from_bytes(run->target, type, (struct span){bytes, type->size});
}

/* `source` as it can be stored in `place`. */
static clew_value *fitted(struct interpreter *run, const struct node *source_node,
                          clew_value *source, clew_value *place)
{
    struct type *type = place->type;
    if (source_node->kind == NODE_NIL && type->language == &language_go)
        return padded(run, span_of_string(""), type);
    if (source_node->kind != NODE_STRING)
        return convert(run, source, type, CAST_STATIC);
    struct type *element = type->kind == CLEW_KIND_ARRAY ? type_target(run->target, type) : NULL;
    if (!element || element->size != 1)
        return refuse(run,
                      "A new string needs memory in the program, which clew does not allocate.");
    return padded(run, (struct span){(const uint8_t *)source_node->text, source_node->integer},
                  type);
}

clew_value *store(struct interpreter *run, clew_value *place, clew_value *source,
                  const struct node *source_node)
{
    if (!(source = value_snapshot(fitted(run, source_node, source, place))))
        return NULL;
    clew_error cause;
    if (!clew_value_assign(place, source, &cause)) {
        REFUSE(run, "Cannot assign: %.", cause.what);
        run->error.cause = cause;
        return NULL;
    }
    /* A bit field has kept only some of it. */
    return place->bit_size ? value_snapshot(place) : source;
}

static bool is_own_variable(struct interpreter *run, const struct node *node)
{
    return node->kind == NODE_DOLLAR && !clew_frame_register(run->frame, node->text);
}

static clew_value *store_own(struct interpreter *run, const char *name, clew_value *source)
{
    const clew_context *context = run->context;
    if (!(source = value_snapshot(source)))
        return NULL;
    return context->set && context->set(context->user, name, source)
               ? source
               : REFUSE(run, "$% cannot be assigned.", name);
}

static clew_value *evaluate_assignment(struct interpreter *run, const struct node *node)
{
    if (run->wants_only_type)
        return evaluate(run, node->a);
    if (run->context->flags & CLEW_FORBID_ASSIGNMENT)
        return refuse(run, "Assignment is not allowed here.");
    clew_value *source = evaluate_referent(run, node->b);
    bool is_own = is_own_variable(run, node->a);
    if (source && is_own && !node->operation)
        return store_own(run, node->a->text, source);

    clew_value *place = source ? evaluate_referent(run, node->a) : NULL;
    if (!place)
        return NULL;
    clew_value *before = node->kind == NODE_ASSIGN_AFTER ? value_snapshot(place) : NULL;
    if (node->operation &&
        !(source = apply_arithmetic(run, (struct operands){place, source, node})))
        return NULL;
    clew_value *after =
        is_own ? store_own(run, node->a->text, source) : store(run, place, source, node->b);
    return after && before ? before : after;
}

static clew_value *evaluate_size(struct interpreter *run, const struct node *node)
{
    bool wanted_only_type = run->wants_only_type;
    run->wants_only_type = true;
    clew_value *measured = evaluate_referent(run, node->a);
    run->wants_only_type = wanted_only_type;
    if (!measured)
        return NULL;
    if (!type_has_size(measured->type))
        return REFUSE(run, "The size of % is not known.", clew_value_type_name(measured));
    bool has_size =
        measured->type->kind != CLEW_KIND_VOID && measured->type->kind != CLEW_KIND_FUNCTION;
    return value_from_integer(run->target, type_basic(run->target, BASIC_UNSIGNED_LONG),
                              has_size ? measured->type->size : 1);
}

static clew_value *evaluate_cast(struct interpreter *run, const struct node *node)
{
    struct type *type = evaluate_type(run, node->b);
    return type ? convert(run, evaluate_referent(run, node->a), type, node->cast) : NULL;
}

static clew_value *evaluate_node(struct interpreter *run, const struct node *node)
{
    clew_target *target = run->target;
    bool truth;
    switch (node->kind) {
    case NODE_INTEGER:
        return value_from_integer(target, constant_type(run, node->basic), node->integer);
    case NODE_REAL:
        return value_from_real(target, constant_type(run, node->basic), node->real);
    case NODE_STRING:
        return string_value(run, (struct span){(const uint8_t *)node->text, node->integer});
    case NODE_NIL:
        return value_from_integer(target, type_pointer_to(target, type_basic(target, BASIC_VOID)),
                                  0);
    case NODE_NAME:
        return evaluate_name(run, node->text);
    case NODE_NAME_IN_FILE:
        return evaluate_name_in_file(run, node->a->text, node->text);
    case NODE_DOLLAR:
        return evaluate_dollar(run, node->text);
    case NODE_UNARY:
        return evaluate_unary(run, node);
    case NODE_BINARY:
        return evaluate_binary(run, node);
    case NODE_ASSIGN:
    case NODE_ASSIGN_AFTER:
        return evaluate_assignment(run, node);
    case NODE_CHOICE:
        return evaluate_truth(run, node->a, &truth) ? evaluate(run, truth ? node->b : node->c)
                                                    : NULL;
    case NODE_SEQUENCE:
        return evaluate(run, node->a) ? evaluate(run, node->b) : NULL;
    case NODE_MEMBER:
        return evaluate_member(run, node);
    case NODE_INDEX:
        return evaluate_subscript(run, node);
    case NODE_SLICE:
        return evaluate_slice(run, node);
    case NODE_ASSERTION:
        return evaluate_assertion(run, node);
    case NODE_CALL:
        return evaluate_call(run, node);
    case NODE_CAST:
        return evaluate_cast(run, node);
    case NODE_SIZE:
        return evaluate_size(run, node);
    default:
        return run->wants_only_type
                   ? value_missing(target, evaluate_type(run, node), CLEW_VALUE_UNAVAILABLE)
                   : refuse(run, "A type is not a value.");
    }
}

clew_value *evaluate(struct interpreter *run, const struct node *node)
{
    size_t outer = run->offset;
    run->offset = node->offset;
    clew_value *value = evaluate_node(run, node);
    run->offset = outer;
    return run->has_failed ? NULL : value;
}

clew_value *evaluate_referent(struct interpreter *run, const struct node *node)
{
    return value_referent(evaluate(run, node));
}
