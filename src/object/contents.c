#include "object/contents.h"

#include <elf.h>

#include "object/unlinked.h"

#define COMPRESSED_WITH_ZSTD 2 /* ELFCOMPRESS_ZSTD, which glibc names from 2.37 on */

static void set_up_unpacking(const struct object *object, const struct object_section *stored,
                             struct section *contents)
{
    struct cursor header = cursor_over(stored->bytes, object->big_endian);
    uint32_t method = ELFCOMPRESS_ZLIB;
    if (stored->packing == PACKING_ELF) {
        method = cursor_u32(&header);
        cursor_skip(&header, object->address_size - 4); /* reserved */
        contents->size = cursor_uint(&header, object->address_size);
        cursor_skip(&header, object->address_size); /* alignment */
    } else {
        header.big_endian = true;
        cursor_skip(&header, strlen("ZLIB"));
        contents->size = cursor_u64(&header);
    }
    contents->data = NULL;
    contents->ready = 0;
    contents->stored = cursor_rest(&header);
    if (header.failed || contents->size / MOST_EXPANSION > contents->stored.size) {
        contents->size = stored->bytes.size;
        contents->failure = "the compression header is damaged";
    } else if (method == ELFCOMPRESS_ZLIB) {
        contents->source = &zlib_source;
    } else if (method == COMPRESSED_WITH_ZSTD) {
        contents->source = &zstd_source;
    } else {
        contents->failure = "compressed by an unknown method";
    }
}

void object_unpack_section(const struct object *object, const struct object_section *stored,
                           const char *name, struct section *contents)
{
    section_init(contents, name, stored->bytes, object->big_endian);
    /* A .zdebug section that did not get smaller is stored as it was. */
    if (stored->packing == PACKING_ELF ||
        (stored->packing == PACKING_ZDEBUG && span_starts_with(stored->bytes, "ZLIB")))
        set_up_unpacking(object, stored, contents);
}

void object_load_section(const struct object *object, const char *name, struct section *contents)
{
    const struct object_section *stored = object_find_section(object, name);
    section_init(contents, name, (struct span){0}, object->big_endian);
    if (stored && !set_up_linking(object, stored, contents))
        object_unpack_section(object, stored, name, contents);
}

const char *object_read_section(const struct object *object, const char *name, struct arena *arena,
                                struct span *bytes)
{
    struct section contents;
    object_load_section(object, name, &contents);
    *bytes = section_whole(&contents);
    if (contents.source && bytes->size) {
        bytes->data = arena_copy(arena, bytes->data, bytes->size);
        *bytes = span_from(*bytes, 0);
    }
    arena->exhausted |= contents.arena.exhausted;
    section_release(&contents);
    return contents.failure;
}
