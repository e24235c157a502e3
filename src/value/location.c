#include "value/location.h"

#include "dwarf/operations.h"
#include "value/pieces.h"

/* Entry values and bounds lead to other expressions, and those may lead back. */
#define MOST_EXPRESSIONS 100

/* Stands for what could not be had. It must be safe to divide by. */
#define PLACEHOLDER 1

struct setting setting_of(clew_frame *frame)
{
    const struct activation *activation = frame->activation;
    return (struct setting){activation->target, frame, &activation->thread->public,
                            .bias = activation->bias};
}

static bool read_register(struct evaluator *evaluator, uint64_t number, uint64_t *word)
{
    struct run *run = CONTAINER_OF(evaluator, struct run, evaluator);
    *word = PLACEHOLDER;
    run_note(run, frame_get_word(run->setting.frame, number, word));
    return true;
}

static bool read_memory(struct evaluator *evaluator, uint64_t address, size_t size, uint64_t *word)
{
    struct run *run = CONTAINER_OF(evaluator, struct run, evaluator);
    if (run->state ||
        !space_read_number(&run->setting.target->space->unwinding, address, size, word)) {
        run_note(run, CLEW_VALUE_UNREADABLE);
        *word = PLACEHOLDER;
    }
    return true;
}

static clew_die referenced_die(const struct run *run, enum value_class class, uint64_t offset)
{
    struct query query;
    struct die die;
    clew_die owner = run->expression.owner;
    clew_die found = {0};
    if (!query_begin(&query, owner.dwarf))
        return found;
    if (value_die(owner.unit, (struct value){.class = class, .number = offset}, query.work, &die))
        found = public_die(owner.dwarf, &die);
    query_end(&query);
    return found;
}

clew_die run_die_at(const struct run *run, uint64_t offset)
{
    return referenced_die(run, VALUE_UNIT_REFERENCE, offset);
}

static clew_die read_file_die(struct machine *machine)
{
    const struct run *run = run_of(machine);
    struct encoding encoding = ((const struct unit *)run->expression.owner.unit)->encoding;
    size_t size = encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    return referenced_die(run, VALUE_FILE_REFERENCE, cursor_uint(&machine->cursor, size));
}

static void place(struct run *run, struct piece piece)
{
    run->piece = piece;
    run->is_placed = true;
}

/* Of a number, a piece takes the least bits. */
static void place_number(struct run *run, struct operand operand)
{
    uint8_t *bytes = arena_alloc(value_arena(run->setting.target), WIDEST_NUMBER);
    if (bytes)
        store_integer(run->setting.target, bytes, WIDEST_NUMBER,
                      operand.typed ? operand.typed->bits : operand.word);
    place(run,
          (struct piece){PIECE_BYTES, .number = true, .bytes = {bytes, bytes ? WIDEST_NUMBER : 0}});
}

/* The register's own bits are not those of a float or a double in it. */
static struct piece copy_of_x87(const struct run *run, struct piece piece, uint64_t size)
{
    clew_target *target = run->setting.target;
    struct register_bytes bytes;
    if (frame_get_register(run->setting.frame, piece.number, &bytes) ||
        !narrow_if_x87(target, piece.number, size, &bytes))
        return piece;
    const uint8_t *copy = arena_copy(value_arena(target), bytes.data, size);
    return (struct piece){PIECE_BYTES, .bytes = {copy, copy ? size : 0}};
}

static void end_piece(struct machine *machine, uint64_t bit_size, uint64_t bit_offset)
{
    struct run *run = run_of(machine);
    struct piece piece = run->piece;
    if (!run->is_placed && machine->depth)
        piece = (struct piece){PIECE_MEMORY, .number = machine_pop(machine).word};
    else if (!run->is_placed)
        run_note(run, CLEW_VALUE_OPTIMIZED_OUT);
    else if (piece.kind == PIECE_REGISTER && is_x87(target_arch(run->setting.target), piece.number))
        piece = copy_of_x87(run, piece, bit_size / 8);
    if (run->state)
        piece = (struct piece){.kind = PIECE_MISSING, .state = run->state};
    piece.bit_size = bit_size;
    piece.bit_offset = bit_offset;
    bool is_number = piece.kind == PIECE_BYTES && piece.number;
    if (is_number && target_is_big_endian(run->setting.target))
        piece.bit_offset = 8 * WIDEST_NUMBER - bit_offset - bit_size;
    VECTOR_PUSH(&run->pieces, piece);
    run->state = CLEW_VALUE_PRESENT;
    run->is_placed = false;
}

static bool run_placement(struct machine *machine, uint8_t operation)
{
    struct run *run = run_of(machine);
    struct cursor *cursor = &machine->cursor;
    if (operation >= DW_OP_reg0 && operation <= DW_OP_reg31) {
        place(run, (struct piece){PIECE_REGISTER, .number = operation - DW_OP_reg0});
    } else if (operation == DW_OP_regx) {
        place(run, (struct piece){PIECE_REGISTER, .number = cursor_uleb(cursor)});
    } else if (operation == DW_OP_stack_value) {
        place_number(run, machine_pop(machine));
    } else if (operation == DW_OP_implicit_value) {
        place(run, (struct piece){PIECE_BYTES, .bytes = cursor_bytes(cursor, cursor_uleb(cursor))});
    } else if (operation == DW_OP_implicit_pointer || operation == DW_OP_GNU_implicit_pointer) {
        clew_die pointee = read_file_die(machine);
        place(run, (struct piece){PIECE_POINTER, .number = (uint64_t)cursor_sleb(cursor),
                                  .pointee = pointee});
    } else if (operation == DW_OP_piece) {
        end_piece(machine, 8 * cursor_uleb(cursor), 0);
    } else if (operation == DW_OP_bit_piece) {
        uint64_t size = cursor_uleb(cursor);
        end_piece(machine, size, cursor_uleb(cursor));
    } else {
        return false;
    }
    return true;
}

static void push_entry_value(struct machine *machine)
{
    struct run *run = run_of(machine);
    struct cursor block = cursor_take(&machine->cursor, cursor_uleb(&machine->cursor));
    uint8_t operation = cursor_u8(&block);
    bool is_typed = operation == DW_OP_regval_type || operation == DW_OP_GNU_regval_type;
    struct passed passed = {.register_number = UINT64_MAX};
    if (operation >= DW_OP_reg0 && operation <= DW_OP_reg31)
        passed.register_number = operation - DW_OP_reg0;
    else if (operation == DW_OP_regx || is_typed)
        passed.register_number = cursor_uleb(&block);
    else if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31 && !cursor_sleb(&block))
        passed = (struct passed){operation - DW_OP_breg0, .is_pointee = !cursor_at_end(&block)};
    struct operand result;
    run_note(run, entry_value(run->setting, passed, &result));
    machine_push(machine, run->state ? (struct operand){.word = PLACEHOLDER} : result);
    if (is_typed) {
        struct cursor rest = machine->cursor;
        machine->cursor = block;
        retype_top(machine, false);
        machine->cursor = rest;
    }
}

static clew_value_state frame_base(const struct run *run, struct operand *result)
{
    const struct spot *spot = run->setting.frame ? run->setting.frame->activation->spot : NULL;
    return spot ? evaluate_operand(run->setting, spot->frame_base, NULL, result)
                : CLEW_VALUE_UNAVAILABLE;
}

static clew_value_state unless(bool is_found, clew_value_state otherwise)
{
    return is_found ? CLEW_VALUE_PRESENT : otherwise;
}

static bool is_thread_local_offset(const struct cursor *rest)
{
    return !cursor_at_end(rest) &&
           (*rest->at == DW_OP_form_tls_address || *rest->at == DW_OP_GNU_push_tls_address);
}

/* The operations that push what only the unit, the frame or its callers know. */
static bool run_enquiry(struct machine *machine, uint8_t operation)
{
    struct run *run = run_of(machine);
    struct cursor *cursor = &machine->cursor;
    struct operand result = {0};
    clew_value_state state;
    switch (operation) {
    case DW_OP_fbreg:
        state = frame_base(run, &result);
        result.word += (uint64_t)cursor_sleb(cursor);
        break;
    case DW_OP_call_frame_cfa:
        state = unless(clew_frame_cfa(run->setting.frame, &result.word), CLEW_VALUE_UNAVAILABLE);
        break;
    case DW_OP_addr:
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        result.word =
            read_list_address(run->expression.owner.unit, cursor, operation != DW_OP_addr);
        if (is_thread_local_offset(cursor)) {
            state = CLEW_VALUE_PRESENT;
            break;
        }
        /* Linkers leave 0 or all ones for what they dropped. */
        state = unless(result.word - 1 < all_ones(machine->evaluator->address_size) - 2,
                       CLEW_VALUE_OPTIMIZED_OUT);
        result.word += run->setting.bias;
        break;
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        result.word = read_list_address(run->expression.owner.unit, cursor, true);
        state = CLEW_VALUE_PRESENT;
        break;
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address:
        state = unless(thread_local_address(run->setting, run->expression.owner,
                                            machine_pop(machine).word, &result.word),
                       CLEW_VALUE_UNAVAILABLE);
        break;
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        push_entry_value(machine);
        return true;
    case DW_OP_GNU_parameter_ref:
        state = entry_value(run->setting,
                            (struct passed){.register_number = UINT64_MAX,
                                            .parameter = run_die_at(run, cursor_u32(cursor))},
                            &result);
        break;
    case DW_OP_GNU_variable_value:
        state = unless(value_word(value_of_die(run->setting, read_file_die(machine)), &result.word),
                       CLEW_VALUE_OPTIMIZED_OUT);
        break;
    default:
        return false;
    }
    run_note(run, state);
    machine_push(machine, state ? (struct operand){.word = PLACEHOLDER} : result);
    return true;
}

static bool intercept(struct machine *machine, uint8_t operation)
{
    return (run_of(machine)->wants_location && run_placement(machine, operation)) ||
           operation == DW_OP_stack_value || operation == DW_OP_GNU_uninit ||
           run_enquiry(machine, operation) || run_typed_operation(machine, operation);
}

static void perform(struct run *run, struct machine *machine, const uint64_t *pushed)
{
    unsigned fuel = MOST_EXPRESSIONS;
    unsigned *own_fuel = run->setting.fuel;
    const struct address_space *space = &run->setting.target->space->unwinding;
    run->setting.fuel = own_fuel ? own_fuel : &fuel;
    run->evaluator = (struct evaluator){.address_size = space->arch->address_size,
                                        .big_endian = space->big_endian,
                                        .read_register = read_register,
                                        .read_memory = read_memory,
                                        .intercept = intercept};
    bool may_run = *run->setting.fuel > 0;
    *run->setting.fuel -= may_run;
    machine_run(machine, &run->evaluator, may_run ? run->expression.bytes : (struct span){0},
                pushed);
    run->setting.fuel = own_fuel;
    if (machine->outcome != EVALUATED)
        run_note(run, CLEW_VALUE_UNAVAILABLE);
}

clew_value_state evaluate_operand(struct setting setting, struct expression expression,
                                  const uint64_t *pushed, struct operand *result)
{
    struct run run = {.setting = setting, .expression = expression};
    struct machine machine;
    perform(&run, &machine, pushed);
    run_note(&run, unless(machine.depth > 0, CLEW_VALUE_OPTIMIZED_OUT));
    *result = machine_pop(&machine);
    return run.state;
}

clew_value *value_at_location(struct setting setting, struct type *type, struct expression location)
{
    struct run run = {.setting = setting,
                      .expression = location,
                      .wants_location = true,
                      .pieces = vector_in(value_arena(setting.target))};
    struct machine machine;
    perform(&run, &machine, NULL);
    clew_value *value;
    if (!run.pieces.count && !run.state && !run.is_placed && machine.depth) {
        value = value_at(setting.target, type, machine_pop(&machine).word);
    } else {
        if (type && (!run.pieces.count || run.state)) {
            vector_reserve(&run.pieces, run.pieces.count + 1, sizeof run.piece);
            end_piece(&machine, 8 * max_u64(min_u64(type->size, UINT32_MAX), 1), 0);
        }
        value = value_of_pieces(setting.target, type, run.pieces.items, run.pieces.count);
    }
    if (value)
        value->frame = setting.frame;
    return value;
}
