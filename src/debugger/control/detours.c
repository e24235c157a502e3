#include "debugger/control/detours.h"

#include "base/file.h"

struct detour_area {
    struct range range;
    uint64_t next;
    const uint8_t *original; /* read when it is first used */
};

void detours_add_area(struct tracee *tracee, struct range padding)
{
    padding.start = align_up(padding.start, DETOUR_SIZE);
    struct detour_area area = {padding, padding.start, NULL};
    if (padding.start < padding.end)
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
        tracee->lacks_room |= !has_room;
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
    uint8_t *bytes = area->original ? NULL : arena_alloc(&tracee->arena, size);
    if (bytes && file_read_at(tracee->memory, bytes, size, area->range.start) == size)
        area->original = bytes;
    return area->original != NULL;
}

static struct detour *make_detour(struct tracee *tracee, uint64_t address)
{
    uint8_t code[CODE_WINDOW];
    uint8_t copy[DETOUR_SIZE] = {0};
    read_unpatched(tracee, address, code);
    struct detour_area *area = nearest_area_with_room(tracee, address);
    size_t size = area ? HOST_INSTRUCTIONS->write_detour(code, address, area->next, copy) : 0;
    struct detour *detour = size ? ARENA_NEW(&tracee->arena, struct detour) : NULL;
    if (!detour || !keep_original(tracee, area) ||
        !write_memory(tracee->memory, area->next, copy, sizeof copy))
        return NULL;
    detour->original =
        (struct range){address, address + HOST_INSTRUCTIONS->decode(code, address).size};
    detour->copy = (struct range){area->next, area->next + size};
    area->next += DETOUR_SIZE;
    return detour;
}

struct detour *detour_around(struct tracee *tracee, struct patch *patch)
{
    if (!patch->detour && !patch->is_unmovable) {
        patch->detour = make_detour(tracee, patch->address);
        patch->is_unmovable = !patch->detour;
    }
    return patch->detour;
}

bool leave_detour(struct traced_thread *thread)
{
    const struct detour *detour = thread->detour;
    thread->detour = NULL;
    uint64_t pc = thread_pc(thread);
    if (pc == detour->copy.end)
        thread_set_pc(thread, detour->original.end);
    else if (pc == detour->copy.start)
        thread_set_pc(thread, detour->original.start);
    return pc == detour->copy.start;
}

static void drop_detours_in(struct tracee *tracee, struct range code)
{
    const struct patch_entry *entries = tracee->patches.items;
    for (size_t i = 0; i < tracee->patches.count; i++) {
        struct patch *patch = entries[i].patch;
        patch->is_unmovable = false;
        if (patch->detour && range_holds(code, patch->detour->copy.start))
            patch->detour = NULL;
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
    const struct detour_area *areas = tracee->detour_areas.items;
    for (size_t i = tracee->detour_areas.count; i-- > 0;) {
        if (range_holds(code, areas[i].range.start))
            vector_remove(&tracee->detour_areas, i, 1, sizeof *areas);
    }
}

void detours_undo(const struct tracee *tracee, int memory)
{
    const struct detour_area *areas = tracee->detour_areas.items;
    for (const struct detour_area *area = areas; area < areas + tracee->detour_areas.count;
         area++) {
        if (area->original)
            write_memory(memory, area->range.start, area->original,
                         area->range.end - area->range.start);
    }
}
