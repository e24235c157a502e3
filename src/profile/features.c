#include "profile/features.h"

#include <elf.h>

#include "arch/host.h"
#include "module/module.h"
#include "profile/sample.h"

static struct noted_build_id *find_noted(const struct recording *recording, const char *path,
                                         uint64_t *key)
{
    struct noted_build_id *noted;
    for (*key = hash_bytes(0, span_of_string(path));
         (noted = table_get(&recording->build_ids_by_path, *key)) &&
         strcmp(noted->path, path) != 0;)
        ++*key;
    return noted;
}

const struct noted_build_id *recording_build_ids(const struct recording *recording,
                                                 const char *path)
{
    uint64_t key;
    return find_noted(recording, path, &key);
}

const char *recording_build_id(const struct recording *recording, const char *path)
{
    const struct noted_build_id *noted = recording_build_ids(recording, path);
    return noted && !noted->is_disputed ? noted->text : NULL;
}

static void take_build_id(struct recording *recording, const struct record *record)
{
    struct arena *arena = recording->arena;
    struct cursor body = record->body;
    cursor_u32(&body); /* the pid of a virtual machine */
    struct span id = cursor_bytes(&body, BUILD_ID_SIZE);
    uint8_t size = cursor_u8(&body);
    cursor_skip(&body, 3);
    const char *path = cursor_string(&body);
    if (body.failed || record_mode(record) == MODE_OTHER)
        return;
    if (record->misc & MISC_BUILD_ID_HAS_SIZE)
        id.size = min_u64(size, id.size);
    uint64_t key;
    struct noted_build_id noted = {.path = arena_strdup(arena, path),
                                   .text = build_id_text(id, arena),
                                   .earlier = find_noted(recording, path, &key)};
    noted.is_disputed = noted.earlier && (noted.earlier->is_disputed ||
                                          !is_same_text(noted.text, noted.earlier->text));
    void *kept = noted.path ? arena_copy(arena, &noted, sizeof noted) : NULL;
    if (kept)
        table_put(&recording->build_ids_by_path, key, kept, arena);
}

void features_take(struct recording *recording, uint64_t feature, struct cursor contents)
{
    switch (feature) {
    case FEATURE_BUILD_IDS:
        for (struct record record; record_take(&contents, &record);)
            take_build_id(recording, &record);
        break;
    case FEATURE_KERNEL_RELEASE:
        recording->kernel_release = arena_strdup(recording->arena, take_padded_string(&contents));
        break;
    case FEATURE_ARCH:
        recording->arch = arena_strdup(recording->arena, take_padded_string(&contents));
        break;
    case FEATURE_EVENT_NAMES:
        events_describe(&recording->events, contents);
        break;
    case FEATURE_SAMPLE_TIMES:
        recording->first_time = cursor_u64(&contents);
        recording->last_time = cursor_u64(&contents);
        break;
    default:
        break;
    }
}

static void take_attribute(struct recording *recording, struct cursor body)
{
    struct cursor start = body;
    cursor_u32(&start);
    struct cursor attribute = cursor_take(&body, cursor_u32(&start));
    if (!body.failed)
        events_add(&recording->events, attribute, body);
}

bool features_take_record(struct recording *recording, const struct record *record)
{
    struct cursor body = record->body;
    if (record->type == RECORD_ATTR) {
        take_attribute(recording, body);
    } else if (record->type == RECORD_BUILD_ID) {
        take_build_id(recording, record);
    } else if (record->type == RECORD_EVENT_UPDATE) {
        events_update(&recording->events, body);
    } else if (record->type == RECORD_FEATURE) {
        uint64_t feature = cursor_u64(&body);
        features_take(recording, feature, body);
    } else {
        return false;
    }
    return true;
}

uint16_t recording_machine(const struct recording *recording)
{
    const char *arch = recording->arch;
    if (arch && strcmp(arch, "x86_64") == 0)
        return EM_X86_64;
    if (arch)
        return string_starts_with(arch, "aarch64") || strcmp(arch, "arm64") == 0 ? EM_AARCH64
                                                                                 : EM_NONE;
    struct event *const *events = recording->events.list.items;
    for (size_t i = 0; i < recording->events.list.count; i++) {
        if (events[i]->fields & SAMPLE_STACK)
            return machine_of_registers(events[i]->register_mask);
    }
    return HOST_ARCH->machine;
}
