#include "target/core/evidence.h"

#include <elf.h>

uint64_t bias_at(const struct evidence *evidence, const struct object *object)
{
    const struct object_segment *first = object_find_segment(object, PT_LOAD);
    return evidence->first->mapping->start - (first ? first->address - first->file_offset : 0);
}

/* Anonymous memory will do: some programs move their code to huge pages. */
static bool may_show(const struct evidence *evidence, uint64_t address, uint64_t file_offset)
{
    const struct mapping_use *use = core_mapping_at(evidence->core, address);
    return use && (!use->file ||
                   (use->file == evidence->first->file &&
                    address - use->mapping->start == file_offset - use->mapping->file_offset));
}

bool layout_fits(const struct evidence *evidence, const struct object *object)
{
    uint64_t bias = bias_at(evidence, object);
    for (size_t i = 0; evidence->core->lists_files && i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        uint64_t start = bias + segment->address;
        uint64_t last = segment->file_size - 1;
        if (segment->type == PT_LOAD && segment->file_size &&
            (!may_show(evidence, start, segment->file_offset) ||
             !may_show(evidence, start + last, segment->file_offset + last)))
            return false;
    }
    return object_find_segment(object, PT_LOAD) != NULL;
}

/* Stripping changes the ELF header. So a difference only there decides nothing. */
static enum match compare_first_page(const struct evidence *evidence, const struct object *object)
{
    const struct object_segment *first = object_find_segment(evidence->headers, PT_LOAD);
    size_t size = min_u64(evidence->page.size, first->file_offset + first->file_size);
    struct span saved = span_slice(evidence->page, 0, size);
    struct span stored = span_slice(object->bytes, 0, size);
    /* A small file with one segment has what the program has written there too. */
    if (first->is_writable)
        return MATCH_UNKNOWN;
    if (span_equal(saved, stored))
        return MATCH_YES;
    return span_equal(span_from(saved, sizeof(Elf64_Ehdr)), span_from(stored, sizeof(Elf64_Ehdr)))
               ? MATCH_UNKNOWN
               : MATCH_NO;
}

/* The loader writes near it, so it is saved when headers are not. It can only tell against. */
static bool dynamic_segment_differs(struct core *core, const struct object *object, uint64_t bias)
{
    const struct object_segment *segment = object_find_segment(object, PT_DYNAMIC);
    if (!segment)
        return false;
    struct address_space *space = &core->space->unwinding;
    struct cursor stored = cursor_over(
        span_slice(object->bytes, segment->file_offset, segment->file_size), core->big_endian);
    for (uint64_t at = bias + segment->address;; at += 2 * core->word) {
        uint64_t tag = cursor_uint(&stored, core->word);
        uint64_t value = cursor_uint(&stored, core->word);
        uint64_t saved_tag, saved_value;
        if (tag == DT_NULL || !space_read_word(space, at, &saved_tag) ||
            !space_read_word(space, at + core->word, &saved_value))
            return false;
        if (saved_tag != tag ||
            (tag != DT_DEBUG && saved_value != value && saved_value != value + bias))
            return true;
    }
}

enum match judge_file(const struct evidence *evidence, const struct object *object)
{
    struct core *core = evidence->core;
    const struct object *headers = evidence->headers;
    if (object->machine != core->space->unwinding.arch->machine ||
        object->address_size != core->word || object->big_endian != core->big_endian)
        return MATCH_NO;
    if (headers && headers->build_id.size)
        return span_equal(headers->build_id, object->build_id) ? MATCH_YES : MATCH_NO;
    uint64_t bias = bias_at(evidence, object);
    if (!layout_fits(evidence, object))
        return MATCH_NO;
    enum match match = compare_build_id(&core->source, object, bias);
    if (match == MATCH_UNKNOWN && dynamic_segment_differs(core, object, bias))
        return MATCH_NO;
    return match == MATCH_UNKNOWN && headers ? compare_first_page(evidence, object) : match;
}
