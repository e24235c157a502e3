#include "value/frame.h"

#include "target/snapshot.h"
#include "unwind/step.h"
#include "value/language.h"

static clew_frame *new_frame(struct activation *activation, size_t index)
{
    clew_frame *frame = ARENA_NEW(value_arena(activation->target), clew_frame);
    if (frame)
        *frame = (clew_frame){.activation = activation, .index = index};
    return frame;
}

static clew_frame *activate(clew_target *target, struct target_thread *thread,
                            const struct frame *state, struct activation *callee)
{
    struct activation *activation = arena_alloc(value_arena(target), sizeof *activation);
    if (!activation)
        return NULL;
    uint64_t address = lookup_address(state->pc, state->pc_is_exact);
    struct region region = space_region_at(target->space, address);
    *activation = (struct activation){
        .target = target,
        .thread = thread,
        .state = *state,
        .spot = spot_at(values_of_module(target, region.module), address - region.bias),
        .bias = region.bias,
        .callee = callee,
        .depth = callee ? callee->depth + 1 : 0,
    };
    return new_frame(activation, 0);
}

clew_frame *clew_thread_frame(clew_target *target, const clew_thread *thread)
{
    struct target_thread *own = thread ? CONTAINER_OF(thread, struct target_thread, public) : NULL;
    struct target_values *values = own && own->has_frame ? values_of_target(target) : NULL;
    if (!values)
        return NULL;
    clew_frame **slot = table_get(&values->innermost, (uintptr_t)own);
    if (!slot && (!(slot = ARENA_NEW(&target->arena, clew_frame *)) ||
                  !table_put(&values->innermost, (uintptr_t)own, slot, &target->arena)))
        return NULL;
    if (!*slot)
        link_until_release(target, slot, activate(target, own, &own->frame, NULL));
    return *slot;
}

static struct frame step(struct activation *activation)
{
    if (!activation->callee)
        load_preserved_vectors(activation);
    struct frame next = activation->state;
    clew_stack_frame found;
    clew_end end = step_past(&activation->target->space->unwinding, &next, &found);
    if (!activation->is_stepped)
        activation->described = found;
    activation->is_stepped = true;
    activation->end = !end && activation->depth + 1 == CLEW_MOST_FRAMES ? CLEW_END_TOO_DEEP : end;
    return next;
}

clew_frame *frame_outer(clew_frame *frame)
{
    struct activation *activation = frame->activation;
    clew_target *target = activation->target;
    if (activation->outer || activation->end)
        return activation->outer;
    struct frame next = step(activation);
    if (!activation->end)
        link_until_release(target, &activation->outer,
                           activate(target, activation->thread, &next, activation));
    return activation->outer;
}

/* Go's table and indexes know inlined calls too, so the symbolizer has the last word. */
static bool is_inlined(const clew_frame *frame)
{
    struct spot *spot = frame->activation->spot;
    const clew_location *location = spot ? spot_location(spot) : NULL;
    return location && frame->index + 1 < location->frame_count;
}

clew_frame *frame_inlined_caller(clew_frame *frame)
{
    if (!frame->caller)
        link_until_release(frame->activation->target, &frame->caller,
                           new_frame(frame->activation, frame->index + 1));
    return frame->caller;
}

clew_frame *clew_frame_caller(clew_frame *frame)
{
    return !frame ? NULL : is_inlined(frame) ? frame_inlined_caller(frame) : frame_outer(frame);
}

clew_end clew_frame_end(clew_frame *frame)
{
    if (!frame || clew_frame_caller(frame))
        return CLEW_END_NONE;
    return frame->activation->end ? frame->activation->end : CLEW_END_TOO_DEEP;
}

clew_target *clew_frame_target(const clew_frame *frame)
{
    return frame ? frame->activation->target : NULL;
}

const clew_thread *clew_frame_thread(const clew_frame *frame)
{
    return frame ? &frame->activation->thread->public : NULL;
}

uint64_t clew_frame_pc(const clew_frame *frame)
{
    return frame ? frame->activation->state.pc : 0;
}

/* Not the next frame's stack pointer, which after a switch is on another stack. */
static bool find_cfa(struct activation *activation)
{
    struct address_space *space = &activation->target->space->unwinding;
    const struct arch *arch = space->arch;
    struct frame next = activation->state;
    if (!(next.registers.known & slot_bit(arch->stack_pointer)))
        return false;
    if (!frame_step(space, &next, MAY_GUESS)) {
        activation->cfa = frame_sp(arch, &next);
        return true;
    }
    /* A frame whose return address was overwritten still has its variables. */
    struct rule rule;
    if (!frame_cached_rule(space, &next, &rule) || !(rule.core.flags & RULE_IS_BLOCK))
        return false;
    bool uses_frame_pointer = rule.core.flags & RULE_FROM_FRAME_POINTER;
    clew_end end = register_get(space, &next.registers,
                                uses_frame_pointer ? arch->frame_pointer : arch->stack_pointer,
                                &activation->cfa);
    activation->cfa += rule.core.cfa_offset;
    return !end;
}

bool clew_frame_cfa(clew_frame *frame, uint64_t *cfa)
{
    if (!frame)
        return false;
    struct activation *activation = frame->activation;
    activation->has_cfa = activation->has_cfa || find_cfa(activation);
    *cfa = activation->cfa;
    return activation->has_cfa;
}

/* Code outside modules is rare, so what is found of it lasts only for this stop. */
static const clew_location *locate_elsewhere(clew_target *target, uint64_t address)
{
    clew_locations *found = clew_target_symbolize(target, &address, 1, CLEW_DEMANGLE, NULL);
    const clew_location *location = found ? location_copy(found->items, &target->arena) : NULL;
    clew_locations_free(found);
    return location;
}

const clew_stack_frame *clew_frame_describe(clew_frame *frame, size_t *index)
{
    if (index)
        *index = frame ? frame->index : 0;
    if (!frame)
        return NULL;
    struct activation *activation = frame->activation;
    clew_target *target = activation->target;
    clew_stack_frame *described = &activation->described;
    if (!activation->is_stepped)
        step(activation);
    if (described->location)
        return described;
    uint64_t address = address_to_locate(described);
    struct region region = space_region_at(target->space, address);
    struct spot *spot = spot_at(values_of_module(target, region.module), address - region.bias);
    described->location = spot ? spot_location(spot) : locate_elsewhere(target, address);
    described->module_path = region.module ? region.module->path : region.path;
    described->module_address = described->pc - region.bias;
    described->build_id = region.module ? region.module->build_id : NULL;
    return described->location ? described : NULL;
}

void frame_set_line(clew_frame *frame, const char *file, uint32_t line)
{
    const clew_stack_frame *described = clew_frame_describe(frame, NULL);
    if (!described || frame->index >= described->location->frame_count)
        return;
    struct arena *arena = &frame->activation->target->arena;
    const clew_location *copy = location_copy(described->location, arena);
    if (!copy)
        return;
    clew_source_frame *own = (clew_source_frame *)&copy->frames[frame->index];
    own->column = own->line == line ? own->column : 0;
    own->line = line;
    own->file = arena_strdup(arena, file);
    frame->activation->described.location = copy;
}

void frames_forget(clew_target *target)
{
    if (target->values)
        target->values->innermost = (struct table){0};
}

clew_die clew_frame_scope(clew_frame *frame)
{
    const struct call *call = frame_call(frame);
    return call ? call->scope : (clew_die){0};
}

clew_die clew_frame_function(clew_frame *frame)
{
    const struct call *call = frame_call(frame);
    return call ? call->function : (clew_die){0};
}

clew_language clew_frame_language(clew_frame *frame)
{
    const struct call *call = frame_call(frame);
    return call ? call->language->id : CLEW_LANGUAGE_C;
}
