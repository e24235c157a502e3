#include "debugger/control/detours.h"

#include "base/file.h"

struct detour_area {
    struct range range;
    uint64_t next;
    uint8_t *original; /* read when it is first used */
    size_t capacity;   /* of `original`, which is kept for the next area when this one goes */
    bool is_used;
};

void detours_add_area(struct tracee *tracee, struct range padding)
{
    padding.start = align_up(padding.start, DETOUR_SIZE);
    if (padding.start >= padding.end)
        return;
    struct detour_area *areas = tracee->detour_areas.items;
    for (size_t i = 0; i < tracee->detour_areas.count; i++) {
        if (!areas[i].range.end) {
            areas[i].range = padding;
            areas[i].next = padding.start;
            return;
        }
    }
    struct detour_area area = {.range = padding, .next = padding.start};
    VECTOR_PUSH(&tracee->detour_areas, area);
}

static struct detour_area *nearest_area_with_room(struct tracee *tracee, uint64_t address)
{
    struct detour_area *nearest = NULL;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < tracee->detour_areas.count; i++) {
        struct detour_area *area = (struct detour_area *)tracee->detour_areas.items + i;
        uint64_t distance = max_u64(area->next, address) - min_u64(area->next, address);
        bool has_room = range_covers(area->range, area->next, DETOUR_SIZE);
        tracee->lacks_room |= !has_room && area->is_used;
        if (has_room && distance < least) {
            least = distance;
            nearest = area;
        }
    }
    return nearest;
}

static bool keep_original(struct tracee *tracee, struct detour_area *area)
{
    size_t size = area->range.end - area->range.start;
    if (area->capacity < size) {
        area->original = arena_alloc(&tracee->arena, size);
        area->capacity = area->original ? size : 0;
    }
    if (!area->is_used && area->original)
        area->is_used =
            file_read_at(tracee->memory, area->original, size, area->range.start) == size;
    return area->is_used;
}

static bool make_detour(struct tracee *tracee, uint64_t address, struct detour *detour)
{
    uint8_t code[CODE_WINDOW];
    uint8_t copy[DETOUR_SIZE] = {0};
    read_unpatched(tracee, address, code);
    struct detour_area *area = nearest_area_with_room(tracee, address);
    size_t size = area ? HOST_INSTRUCTIONS->write_detour(code, address, area->next, copy) : 0;
    if (!size || !keep_original(tracee, area) ||
        !write_memory(tracee->memory, area->next, copy, sizeof copy))
        return false;
    struct instruction instruction = HOST_INSTRUCTIONS->decode(code, address);
    *detour = (struct detour){{address, address + instruction.size},
                              {area->next, area->next + size},
                              instruction.kind == INSTRUCTION_SYSTEM_CALL};
    area->next += DETOUR_SIZE;
    return true;
}

const struct detour *detour_around(struct tracee *tracee, struct patch *patch)
{
    if (!patch->detour.copy.start && !patch->is_unmovable)
        patch->is_unmovable = !make_detour(tracee, patch->address, &patch->detour);
    return patch->is_unmovable ? NULL : &patch->detour;
}

bool leave_detour(struct traced_thread *thread)
{
    struct detour detour = thread->detour;
    thread->detour = (struct detour){0};
    uint64_t pc = thread_pc(thread);
    if (pc == detour.copy.end)
        thread_set_pc(thread, detour.original.end);
    else if (pc == detour.copy.start)
        thread_set_pc(thread, detour.original.start);
    return pc == detour.copy.start;
}

static void drop_detours_in(struct tracee *tracee, struct range code)
{
    const struct patch_entry *entries = tracee->patches.items;
    for (size_t i = 0; i < tracee->patches.count; i++) {
        struct patch *patch = entries[i].patch;
        patch->is_unmovable = false;
        if (range_holds(code, patch->detour.copy.start))
            patch->detour = (struct detour){0};
    }
}

void detours_make_room(struct tracee *tracee)
{
    if (!tracee->lacks_room)
        return;
    tracee->lacks_room = false;
    drop_detours_in(tracee, (struct range){0, UINT64_MAX});
    struct detour_area *areas = tracee->detour_areas.items;
    for (size_t i = 0; i < tracee->detour_areas.count; i++)
        areas[i].next = areas[i].range.start;
}

void detours_forget(struct tracee *tracee, struct range code)
{
    drop_detours_in(tracee, code);
    struct detour_area *areas = tracee->detour_areas.items;
    for (size_t i = 0; i < tracee->detour_areas.count; i++) {
        if (range_holds(code, areas[i].range.start))
            areas[i] =
                (struct detour_area){.original = areas[i].original, .capacity = areas[i].capacity};
    }
}

void detours_undo(const struct tracee *tracee, int memory)
{
    const struct detour_area *areas = tracee->detour_areas.items;
    for (const struct detour_area *area = areas; area < areas + tracee->detour_areas.count;
         area++) {
        if (area->is_used)
            write_memory(memory, area->range.start, area->original,
                         area->range.end - area->range.start);
    }
}
