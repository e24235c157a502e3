#include "gsym/gsym.h"

#include "base/error.h"

static bool has_magic(struct span bytes, bool big_endian)
{
    struct cursor cursor = cursor_over(bytes, big_endian);
    return cursor_u32(&cursor) == GSYM_MAGIC;
}

bool gsym_recognizes(struct span bytes)
{
    return has_magic(bytes, false) || has_magic(bytes, true);
}

bool gsym_open(struct gsym *gsym, struct span bytes, clew_error *error)
{
    *gsym = (struct gsym){.bytes = bytes, .big_endian = has_magic(bytes, true)};
    struct cursor cursor = cursor_at(bytes, sizeof(uint32_t), gsym->big_endian);
    if (cursor_u16(&cursor) != GSYM_VERSION && !cursor.failed)
        return fail(error, CLEW_ERROR_UNSUPPORTED, "the index's GSYM version is not 1");
    gsym->distance_size = cursor_u8(&cursor);
    uint8_t uuid_size = cursor_u8(&cursor);
    gsym->base_address = cursor_u64(&cursor);
    gsym->function_count = cursor_u32(&cursor);
    uint32_t strings_offset = cursor_u32(&cursor);
    uint32_t strings_size = cursor_u32(&cursor);
    gsym->uuid = span_slice(cursor_bytes(&cursor, GSYM_UUID_CAPACITY), 0, uuid_size);
    if (cursor.failed || uuid_size > GSYM_UUID_CAPACITY || gsym->distance_size - 1U >= 8)
        return fail(error, CLEW_ERROR_CORRUPT, "the GSYM header is damaged");

    uint64_t count = gsym->function_count;
    gsym->distances = cursor_bytes(&cursor, align_up(count * gsym->distance_size, 4));
    gsym->record_offsets = cursor_bytes(&cursor, count * 4);
    gsym->file_count = cursor_u32(&cursor);
    gsym->files = cursor_bytes(&cursor, (uint64_t)gsym->file_count * 8);
    gsym->strings = span_slice(bytes, strings_offset, strings_size);
    if (cursor.failed || gsym->strings.size != strings_size)
        return fail(error, CLEW_ERROR_CORRUPT,
                    "the index's tables lie outside the file, which may have been cut short");
    return true;
}

const char *gsym_string(const struct gsym *gsym, uint32_t offset)
{
    const char *string = span_string(gsym->strings, offset);
    return string && string[0] ? string : NULL;
}

const char *gsym_file_path(const struct gsym *gsym, uint32_t file, struct arena *arena)
{
    struct cursor entry = cursor_at(gsym->files, (uint64_t)file * 8, gsym->big_endian);
    const char *folder = gsym_string(gsym, cursor_u32(&entry));
    const char *name = gsym_string(gsym, cursor_u32(&entry));
    if (entry.failed || !name || !folder)
        return entry.failed ? NULL : name;
    const char separator[] = {gsym_separator_after(span_of_string(folder)), '\0'};
    return ARENA_CONCAT(arena, strcmp(folder, "/") == 0 ? "" : folder, separator, name);
}

static ALWAYS_INLINE uint64_t function_address(const struct gsym *gsym, uint32_t index)
{
    struct cursor entry =
        cursor_at(gsym->distances, (uint64_t)index * gsym->distance_size, gsym->big_endian);
    return gsym->base_address + cursor_uint(&entry, gsym->distance_size);
}

struct gsym_function gsym_function(const struct gsym *gsym, uint32_t index)
{
    struct cursor entry = cursor_at(gsym->record_offsets, (uint64_t)index * 4, gsym->big_endian);
    struct gsym_function function = {.record_offset = cursor_u32(&entry)};
    struct cursor record = cursor_at(gsym->bytes, function.record_offset, gsym->big_endian);
    uint64_t start = function_address(gsym, index);
    uint64_t size = cursor_u32(&record);
    if (size == 0)
        size = index + 1 < gsym->function_count ? function_address(gsym, index + 1) - start : 1;
    function.range = (struct range){start, start + size};
    function.name = gsym_string(gsym, cursor_u32(&record));

    for (uint32_t type; (type = cursor_u32(&record)) != GSYM_CHUNK_END;) {
        struct span chunk = cursor_bytes(&record, cursor_u32(&record));
        if (type == GSYM_CHUNK_LINES)
            function.lines = chunk;
        else if (type == GSYM_CHUNK_CALLS)
            function.calls = chunk;
    }
    function.is_damaged = record.failed;
    return function;
}

bool gsym_find_function(const struct gsym *gsym, uint64_t address, struct gsym_function *function,
                        struct range *served)
{
    if (gsym->function_count == 0)
        return false;
    uint32_t last = 0;
    for (uint32_t count = gsym->function_count, half; (half = count / 2) > 0; count -= half)
        last = function_address(gsym, last + half) <= address ? last + half : last;
    uint64_t start = function_address(gsym, last);

    /* LLVM keeps functions that start together but differ in size, the best described first. */
    uint32_t first = last;
    while (first > 0 && function_address(gsym, first - 1) == start)
        first--;
    uint64_t next = last + 1 < gsym->function_count ? function_address(gsym, last + 1) : UINT64_MAX;
    for (uint32_t i = first; start <= address && i <= last; i++) {
        *function = gsym_function(gsym, i);
        if (function->is_damaged || range_holds(function->range, address)) {
            *served = (struct range){start, min_u64(function->range.end, next)};
            return true;
        }
        start = max_u64(start, function->range.end);
    }
    return false;
}
