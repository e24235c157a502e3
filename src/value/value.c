/* Making values, and what can be told of one without reading it. */
#include "query/query.h"
#include "value/frame.h"
#include "value/language.h"
#include "value/pieces.h"

#define LARGEST_SNAPSHOT (16 * MIB)

static clew_value *keep(clew_value model)
{
    return model.type ? arena_copy(value_arena(model.target), &model, sizeof model) : NULL;
}

clew_value *value_at(clew_target *target, struct type *type, uint64_t address)
{
    return keep((clew_value){.target = target, .type = type, .address = address});
}

clew_value *value_of_pieces(clew_target *target, struct type *type, const struct piece *pieces,
                            size_t count)
{
    pieces = arena_copy(value_arena(target), pieces, count * sizeof *pieces);
    return pieces ? keep((clew_value){target, type, .pieces = pieces, .piece_count = count}) : NULL;
}

clew_value *value_in_pieces(clew_frame *frame, struct type *type, const struct piece *pieces,
                            size_t count)
{
    clew_value *value =
        frame ? value_of_pieces(frame->activation->target, type, pieces, count) : NULL;
    if (value)
        value->frame = frame;
    return value;
}

clew_value *value_missing(clew_target *target, struct type *type, clew_value_state state)
{
    struct piece piece = {PIECE_MISSING, state, .bit_size = UINT64_MAX};
    return value_of_pieces(target, type, &piece, 1);
}

static clew_value *value_in_bytes(clew_target *target, struct type *type, struct span kept)
{
    struct piece piece = {PIECE_BYTES, .bit_size = 8 * kept.size, .bytes = kept};
    return kept.data ? value_of_pieces(target, type, &piece, 1) : NULL;
}

clew_value *value_from_bytes(clew_target *target, struct type *type, struct span bytes)
{
    bytes.data = arena_copy(value_arena(target), bytes.data, bytes.size);
    return value_in_bytes(target, type, bytes);
}

clew_value *clew_value_of_string(clew_target *target, const char *bytes, size_t size)
{
    return value_from_bytes(target, type_array_of(target, type_basic(target, BASIC_CHAR), size),
                            (struct span){(const uint8_t *)bytes, size});
}

clew_value *value_snapshot(clew_value *value)
{
    if (!value || value->type->size > LARGEST_SNAPSHOT)
        return value;
    size_t size = value->type->size;
    uint8_t *bytes = arena_alloc(value_arena(value->target), size);
    if (bytes && value_read(value, 0, bytes, size))
        return value;
    return value_named(value_in_bytes(value->target, value->type, (struct span){bytes, size}),
                       value->name);
}

clew_value *value_part(clew_value *value, struct type *type, uint64_t offset)
{
    if (!value)
        return NULL;
    clew_value part = *value;
    part.type = type;
    part.name = NULL;
    if (part.pieces)
        part.bit_offset += 8 * offset;
    else
        part.address += offset;
    return keep(part);
}

clew_value *value_named(clew_value *value, const char *name)
{
    value = value ? keep(*value) : NULL;
    if (value)
        value->name = name;
    return value;
}

clew_value *value_address_of(clew_value *value)
{
    uint64_t address;
    if (!clew_value_address(value, &address))
        return NULL;
    return value_from_integer(value->target, type_pointer_to(value->target, value->type), address);
}

const char *clew_value_name(const clew_value *value)
{
    return value ? value->name : NULL;
}

clew_value_kind clew_value_kind_of(const clew_value *value)
{
    return !value              ? CLEW_KIND_VOID
           : value->type->view ? value->type->view->kind
                               : value->type->kind;
}

clew_die clew_value_type(const clew_value *value)
{
    return value ? value->type->die : (clew_die){0};
}

const char *clew_value_type_name(clew_value *value)
{
    if (!value)
        return NULL;
    char name[MOST_NAME_SIZE];
    struct writer writer = writer_to_string(name, sizeof name);
    write_type_name(&writer, value->type);
    return arena_strdup(value_arena(value->target), writer_string(&writer));
}

uint64_t clew_value_size(const clew_value *value)
{
    return value ? value->type->size : 0;
}
