/* The input as files. The linker sends the library's calls here. */
#include <elf.h>
#include <errno.h>
#include <stdlib.h>

#include "harness.h"
#include "module/disclosure.h"

#define MOST_SECTIONS 32

__typeof__(file_map) __wrap_file_map;
__typeof__(file_unmap) __wrap_file_unmap;
__typeof__(may_disclose) __wrap_may_disclose;
__typeof__(module_open_object) __wrap_module_open_object, __real_module_open_object;

struct span take_until(struct cursor *cursor, const char *mark)
{
    struct span rest = cursor_rest(cursor);
    const uint8_t *found = rest.size ? memmem(rest.data, rest.size, mark, strlen(mark)) : NULL;
    struct span taken = cursor_bytes(cursor, found ? (size_t)(found - rest.data) : rest.size);
    cursor_skip(cursor, found ? strlen(mark) : 0);
    return taken;
}

static bool find_file(const char *path, struct span *bytes)
{
    struct cursor files = cursor_over(current_input(), false);
    *bytes = take_until(&files, FILE_MARK);
    if (strcmp(path, INPUT_PATH) == 0)
        return true;
    while (!cursor_at_end(&files)) {
        struct span ending = span_of_string(cursor_string(&files));
        *bytes = take_until(&files, FILE_MARK);
        if (span_equal(span_from(span_of_string(path), strlen(path) - ending.size), ending))
            return true;
    }
    return false;
}

/* On the heap, where the sanitizer sees a read past either end, a late read, or a leak. */
bool __wrap_file_map(struct mapped_file *file, const char *root, const char *path,
                     enum file_access access, clew_error *error)
{
    (void)root;
    (void)access;
    struct span bytes;
    if (!find_file(path, &bytes)) {
        errno = ENOENT;
        return fail_errno(error, "cannot open");
    }
    if (arena_is_refused())
        return fail_no_memory(error);
    *file = (struct mapped_file){0};
    if (bytes.size)
        file->bytes = (struct span){memcpy(malloc(bytes.size), bytes.data, bytes.size), bytes.size};
    return true;
}

void __wrap_file_unmap(struct mapped_file *file)
{
    free((void *)file->bytes.data);
    *file = (struct mapped_file){0};
}

/* It would open a real file at a path that the input gave. */
bool __wrap_may_disclose(const struct module_file *author, const struct module_file *named,
                         struct arena *scratch)
{
    (void)author, (void)named, (void)scratch;
    return true;
}

static void visit_no_symbols(const struct object *object, symbol_visitor *visit, void *context)
{
    (void)object;
    (void)visit;
    (void)context;
}

static const struct object_format sections_format = {.each_symbol = visit_no_symbols};

static void add_segment(struct object *object, uint32_t type, uint64_t address, struct span bytes)
{
    object->segments[object->segment_count++] = (struct object_segment){
        .type = type,
        .address = address,
        .memory_size = bytes.size,
        .file_offset = (uint64_t)(bytes.data - object->bytes.data),
        .file_size = bytes.size,
    };
}

/* Each section is copied, so that a read from one into the next is seen too. */
static void add_section(struct object *object, struct span record, struct arena *arena)
{
    struct cursor cursor = cursor_over(record, false);
    struct object_section section = {.name = cursor_string(&cursor)};
    section.address = cursor_u64(&cursor);
    section.size = cursor_u64(&cursor);
    struct span bytes = cursor_rest(&cursor);
    section.bytes = (struct span){arena_copy(arena, bytes.data, bytes.size), bytes.size};
    if (cursor.failed || !section.bytes.data)
        return;
    section.is_loaded = section.address != 0;
    section.is_code = strcmp(section.name, ".text") == 0;
    object->sections[object->section_count++] = section;
    if (section.is_loaded)
        add_segment(object, strcmp(section.name, ".eh_frame_hdr") ? PT_NULL : PT_GNU_EH_FRAME,
                    section.address, bytes);
    if (section.is_loaded)
        add_segment(object, PT_LOAD, section.address, bytes);
}

bool __wrap_module_open_object(struct object *object, struct span bytes, struct arena *arena,
                               clew_error *error)
{
    if (!span_starts_with(bytes, SECTIONS_MAGIC))
        return __real_module_open_object(object, bytes, arena, error);
    struct cursor cursor = cursor_at(bytes, strlen(SECTIONS_MAGIC), false);
    *object = (struct object){.format = &sections_format, .bytes = bytes};
    object->machine = cursor_u16(&cursor);
    object->address_size = cursor_u8(&cursor) == 4 ? 4 : 8;
    object->big_endian = cursor_u8(&cursor) == 1;
    object->sections = ARENA_ARRAY(arena, struct object_section, MOST_SECTIONS);
    object->segments = ARENA_ARRAY(arena, struct object_segment, 2 * MOST_SECTIONS);
    while (!arena->exhausted && !cursor_at_end(&cursor) && object->section_count < MOST_SECTIONS)
        add_section(object, take_until(&cursor, SECTION_MARK), arena);
    return !arena->exhausted || fail_no_memory(error);
}
