/* What the functions of an index share: the header, and the tables of addresses, files and names.
 */
#include "gsym/encode.h"
#include "gsym/format.h"

/* Offset 0 is the empty string, but LLVM refuses it as a function's name. So is offset 1. */
#define NAMELESS_OFFSET 1

static uint32_t place_string(struct gsym_output *output, struct numbered_string string)
{
    uint32_t number = string_set_add(&output->strings, string);
    if (number < output->string_offsets.count)
        return ((const uint32_t *)output->string_offsets.items)[number];
    uint32_t offset = (uint32_t)output->strings_size;
    VECTOR_PUSH(&output->string_offsets, offset);
    output->strings_size += string.text.size + 1;
    return offset;
}

/* A path that a reader would not put together again as it was is left whole. */
static struct span folder_of(struct span path)
{
    const uint8_t *slash = memrchr(path.data, '/', path.size);
    struct span folder = {path.data, slash ? (size_t)(slash - path.data) : 0};
    bool splits = folder.size > 1 && folder.size + 1 < path.size;
    return splits && gsym_separator_after(folder) == '/' ? folder : (struct span){0};
}

static uint32_t place_path(struct gsym_output *output, struct numbered_string path)
{
    uint32_t file = string_set_add(&output->paths, path);
    if (file < output->files.count)
        return file;
    struct span folder = folder_of(path.text);
    struct span name = span_from(path.text, folder.size ? folder.size + 1 : 0);
    uint32_t entry[2] = {0};
    if (folder.size)
        entry[0] = place_string(output, string_hashed(folder));
    if (name.size)
        entry[1] = place_string(output, string_hashed(name));
    VECTOR_PUSH(&output->files, entry);
    return file;
}

bool gsym_join(struct gsym_output *output, struct arena *arena)
{
    output->strings = output->paths = string_set_in(arena);
    output->string_offsets = output->files = vector_in(arena);
    output->strings_size = NAMELESS_OFFSET;
    struct numbered_string empty = string_hashed(span_of_string(""));
    place_string(output, empty);
    place_path(output, empty); /* GSYM_NO_FILE */

    /* Paths go first, so that their places do not depend on where one draft ends. */
    struct draft *end = output->drafts + output->draft_count;
    for (struct draft *draft = output->drafts; draft < end; draft++) {
        for (size_t i = 0; i < draft->paths.count; i++)
            draft->paths.in_index[i] = place_path(output, draft->paths.strings[i]);
    }
    for (struct draft *draft = output->drafts; draft < end; draft++) {
        for (size_t i = 0; i < draft->names.count; i++)
            draft->names.in_index[i] = place_string(output, draft->names.strings[i]);
        if (draft->function_count == 0)
            continue;
        if (output->function_count == 0)
            output->addresses.start = draft->functions[0].range.start;
        output->addresses.end = draft->functions[draft->function_count - 1].range.start;
        output->function_count += draft->function_count;
    }
    return !arena->exhausted;
}

struct layout {
    uint8_t distance_size;
    uint64_t strings_offset;
    uint64_t records_offset;
};

static struct layout lay_out(const struct gsym_output *output)
{
    struct layout layout = {.distance_size = 1};
    while (output->addresses.end - output->addresses.start > all_ones(layout.distance_size))
        layout.distance_size *= 2;
    layout.strings_offset = GSYM_HEADER_SIZE +
                            align_up(output->function_count * layout.distance_size, 4) +
                            output->function_count * 4 + 4 + output->files.count * 8;
    layout.records_offset = layout.strings_offset + align_up(output->strings_size, 4);
    return layout;
}

uint64_t gsym_size(const struct gsym_output *output)
{
    uint64_t size = lay_out(output).records_offset;
    for (size_t i = 0; i < output->draft_count; i++)
        size += output->drafts[i].records.size;
    return size;
}

static void write_uint(struct writer *writer, uint64_t value, size_t size)
{
    uint8_t bytes[sizeof value];
    put_uint(bytes, value, size);
    write_bytes(writer, bytes, size);
}

static void write_header(const struct gsym_output *output, struct layout layout,
                         struct writer *writer)
{
    write_uint(writer, GSYM_MAGIC, 4);
    write_uint(writer, GSYM_VERSION, 2);
    write_uint(writer, layout.distance_size, 1);
    write_uint(writer, output->uuid.size, 1);
    write_uint(writer, output->addresses.start, 8);
    write_uint(writer, output->function_count, 4);
    write_uint(writer, layout.strings_offset, 4);
    write_uint(writer, output->strings_size, 4);
    write_bytes(writer, output->uuid.data, output->uuid.size);
    write_repeated(writer, 0, GSYM_UUID_CAPACITY - output->uuid.size);
}

static void write_function_tables(const struct gsym_output *output, struct layout layout,
                                  struct writer *writer)
{
    const struct draft *end = output->drafts + output->draft_count;
    for (const struct draft *draft = output->drafts; draft < end; draft++) {
        for (size_t i = 0; i < draft->function_count; i++)
            write_uint(writer, draft->functions[i].range.start - output->addresses.start,
                       layout.distance_size);
    }
    write_repeated(writer, 0, -(output->function_count * layout.distance_size) % 4);

    uint64_t offset = layout.records_offset;
    for (const struct draft *draft = output->drafts; draft < end; draft++) {
        for (size_t i = 0; i < draft->function_count; i++)
            write_uint(writer, offset + draft->functions[i].record_offset, 4);
        offset += draft->records.size;
    }
}

static void write_files_and_strings(const struct gsym_output *output, struct writer *writer)
{
    const uint32_t *file_words = output->files.items;
    write_uint(writer, output->files.count, 4);
    for (size_t i = 0; i < 2 * output->files.count; i++)
        write_uint(writer, file_words[i], 4);

    const struct numbered_string *strings = output->strings.strings.items;
    write_repeated(writer, 0, NAMELESS_OFFSET);
    for (size_t i = 0; i < output->strings.strings.count; i++) {
        write_bytes(writer, strings[i].text.data, strings[i].text.size);
        write_char(writer, 0);
    }
    write_repeated(writer, 0, -output->strings_size % 4);
}

void gsym_write(const struct gsym_output *output, struct writer *writer)
{
    struct layout layout = lay_out(output);
    write_header(output, layout, writer);
    write_function_tables(output, layout, writer);
    write_files_and_strings(output, writer);
    for (size_t i = 0; i < output->draft_count; i++)
        write_bytes(writer, output->drafts[i].records.data, output->drafts[i].records.size);
}
