#include "pclntab/pclntab.h"

static const uint32_t magic_numbers[] = {
    [GO_LAYOUT_1_2] = 0xfffffffb,
    [GO_LAYOUT_1_16] = 0xfffffffa,
    [GO_LAYOUT_1_18] = 0xfffffff0,
    [GO_LAYOUT_1_20] = 0xfffffff1,
};

/* Of what is a pointer in the older layouts and an offset in the newer. */
static size_t reference_size(const struct go_table *table)
{
    return table->layout >= GO_LAYOUT_1_18 ? 4 : table->image->word_size;
}

static uint64_t functions_size(const struct go_table *table)
{
    return (2 * (uint64_t)table->function_count + 1) * reference_size(table);
}

static bool read_prefix(struct go_table *table, struct cursor *header)
{
    uint32_t magic = cursor_u32(header);
    uint16_t padding = cursor_u16(header);
    table->instruction_size = cursor_u8(header);
    if (padding || table->instruction_size - 1U >= 4 ||
        cursor_u8(header) != table->image->word_size)
        return false;
    for (table->layout = 0; table->layout < COUNT_OF(magic_numbers); table->layout++) {
        if (magic == magic_numbers[table->layout])
            return true;
    }
    return false;
}

/* In the first layout, every offset is from the start of the table. */
static void read_single_table(struct go_table *table, struct span bytes, struct cursor *header)
{
    table->records = table->names = table->file_names = table->pc_tables = bytes;
    table->functions = cursor_bytes(header, functions_size(table));
    struct cursor files = go_cursor(table, bytes, cursor_u32(header));
    struct cursor count = files; /* which stands in the place of file 0 */
    table->file_offsets = cursor_bytes(&files, (uint64_t)cursor_u32(&count) * 4);
}

static void read_subtables(struct go_table *table, struct span bytes, struct cursor *header)
{
    size_t word = table->image->word_size;
    cursor_skip(header, word); /* the number of files */
    if (table->layout >= GO_LAYOUT_1_18)
        table->text_address = cursor_uint(header, word); /* 0 from 1.26 on */
    struct span *in_order[] = {&table->names, &table->file_offsets, &table->file_names,
                               &table->pc_tables};
    uint64_t start = cursor_uint(header, word);
    for (size_t i = 0; i < COUNT_OF(in_order); i++) {
        uint64_t end = cursor_uint(header, word);
        *in_order[i] = span_slice(bytes, start, end - start);
        start = end;
    }
    table->records = span_from(bytes, start);
    table->functions = span_slice(table->records, 0, functions_size(table));
}

bool go_table_open(struct go_table *table, const struct go_image *image, struct span bytes)
{
    *table = (struct go_table){.image = image};
    struct cursor header = go_cursor(table, bytes, 0);
    if (!read_prefix(table, &header))
        return false;
    uint64_t function_count = cursor_uint(&header, image->word_size);
    if (function_count == 0 || function_count >= UINT32_MAX)
        return false;
    table->function_count = (uint32_t)function_count;
    if (table->layout == GO_LAYOUT_1_2)
        read_single_table(table, bytes, &header);
    else
        read_subtables(table, bytes, &header);
    return !header.failed && table->functions.size && table->names.size;
}

static uint64_t text_address_of(const struct go_table *table, uint64_t offset)
{
    uint64_t address = table->text_address + offset;
    size_t word = table->image->word_size;
    struct cursor sections = go_cursor(table, table->text_sections, 0);
    while (cursor_left(&sections) >= 3 * word) {
        uint64_t start = cursor_uint(&sections, word);
        cursor_skip(&sections, word); /* its end */
        uint64_t section_address = cursor_uint(&sections, word);
        if (offset >= start)
            address = section_address + (offset - start);
    }
    return address;
}

static ALWAYS_INLINE uint64_t functions_word(const struct go_table *table, uint64_t index)
{
    struct cursor cursor = go_cursor(table, table->functions, index * reference_size(table));
    return cursor_uint(&cursor, reference_size(table));
}

uint64_t go_function_address(const struct go_table *table, uint32_t index)
{
    uint64_t entry = functions_word(table, 2 * (uint64_t)index);
    return table->layout >= GO_LAYOUT_1_18 ? text_address_of(table, entry) : entry;
}

uint32_t go_functions_started(const struct go_table *table, uint64_t address)
{
    uint32_t last = 0;
    for (uint32_t count = table->function_count + 1, half; (half = count / 2) > 0; count -= half)
        last = go_function_address(table, last + half) <= address ? last + half : last;
    return last + (go_function_address(table, last) <= address);
}

/* Until 1.11 the count had all four bytes. Since then it has had the last. */
static uint8_t read_funcdata_count(const struct go_table *table, struct cursor *record)
{
    uint32_t word = cursor_u32(record);
    bool is_whole_word = table->layout == GO_LAYOUT_1_2 && word <= UINT8_MAX;
    return (uint8_t)(is_whole_word || record->big_endian ? word : word >> 24);
}

bool go_function(const struct go_table *table, uint32_t index, struct go_function *function)
{
    *function = (struct go_function){
        .range = {go_function_address(table, index), go_function_address(table, index + 1)}};
    size_t size = reference_size(table);
    struct cursor record =
        go_cursor(table, table->records, functions_word(table, 2 * (uint64_t)index + 1));
    if (cursor_uint(&record, size) != functions_word(table, 2 * (uint64_t)index))
        return false;
    function->name = go_name(table, cursor_u32(&record));
    cursor_skip(&record, 8); /* the size of its arguments, and a word whose meaning has varied */
    function->sp_table = cursor_u32(&record);
    function->file_table = cursor_u32(&record);
    function->line_table = cursor_u32(&record);
    uint64_t pcdata_count = cursor_u32(&record);
    if (table->layout >= GO_LAYOUT_1_16)
        function->first_file = cursor_u32(&record);
    if (table->layout >= GO_LAYOUT_1_20)
        cursor_skip(&record, 4); /* its first line */
    struct cursor marks = record;
    if (table->layout >= GO_LAYOUT_1_16 && cursor_skip(&marks, 1))
        function->flags = cursor_u8(&marks);
    uint64_t funcdata_count = read_funcdata_count(table, &record);
    function->pcdata = cursor_bytes(&record, pcdata_count * 4);
    if (funcdata_count && !record.failed) {
        cursor_skip(&record, (size_t)(record.at - table->records.data) % size);
        function->funcdata = cursor_bytes(&record, funcdata_count * size);
    }
    return !record.failed;
}

uint32_t go_pcdata_table(const struct go_table *table, const struct go_function *function,
                         unsigned index)
{
    struct cursor cursor = go_cursor(table, function->pcdata, (uint64_t)index * 4);
    return cursor_u32(&cursor);
}

struct span go_funcdata(const struct go_table *table, const struct go_function *function,
                        unsigned index)
{
    size_t size = reference_size(table);
    struct cursor cursor = go_cursor(table, function->funcdata, index * size);
    uint64_t reference = cursor_uint(&cursor, size);
    bool is_absent = table->layout >= GO_LAYOUT_1_18
                         ? reference == UINT32_MAX || table->funcdata_address == 0
                         : reference == 0;
    if (cursor.failed || is_absent)
        return (struct span){0};
    return go_image_at(table->image, table->funcdata_address + reference);
}

const char *go_name(const struct go_table *table, uint32_t offset)
{
    const char *name = span_string(table->names, offset);
    return name && name[0] ? name : NULL;
}

const char *go_file_name(const struct go_table *table, const struct go_function *function,
                         int32_t number)
{
    if (number < (table->layout == GO_LAYOUT_1_2 ? 1 : 0))
        return NULL;
    uint64_t index = (uint64_t)function->first_file + (uint64_t)number;
    struct cursor cursor = go_cursor(table, table->file_offsets, index * 4);
    uint32_t offset = cursor_u32(&cursor);
    return cursor.failed ? NULL : span_string(table->file_names, offset);
}
