#include "dwarf/cfi_table.h"

#define USUAL_SEARCH_ENCODING (DW_EH_PE_datarel | DW_EH_PE_sdata4)

/* 0 for the formats whose size varies. */
static uint8_t field_size(uint8_t encoding, uint8_t address_size)
{
    static const uint8_t sizes[DW_EH_PE_signed] = {
        [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8};
    unsigned format = encoding % DW_EH_PE_signed;
    return format == DW_EH_PE_absptr ? address_size : sizes[format];
}

uint64_t cfi_table_read_header(struct cfi_table *table, struct cfi_section header)
{
    header.data_base = header.address;
    table->header = header;
    struct cursor cursor = cursor_over(header.bytes, header.big_endian);
    if (cursor_u8(&cursor) != 1)
        return 0;
    uint8_t frames_encoding = cursor_u8(&cursor);
    uint8_t count_encoding = cursor_u8(&cursor);
    table->search_encoding = cursor_u8(&cursor);
    uint64_t frames_address = cfi_read_pointer(&header, &cursor, frames_encoding, 0);
    uint64_t count = cfi_read_pointer(&header, &cursor, count_encoding, 0);

    table->search_field_size = field_size(table->search_encoding, header.address_size);
    table->search_entries = cursor.at;
    if (table->search_field_size && count <= cursor_left(&cursor) / 2 / table->search_field_size)
        table->search_count = count;
    return frames_address;
}

/* Each entry is two fields: where a function starts, and where its FDE is. */
static ALWAYS_INLINE uint64_t search_field(const struct cfi_table *table, size_t field,
                                           bool is_usual)
{
    const struct cfi_section *header = &table->header;
    if (is_usual) {
        int32_t distance;
        memcpy(&distance, table->search_entries + field * sizeof distance, sizeof distance);
        return header->address + (uint64_t)(int64_t)distance;
    }
    size_t size = table->search_field_size;
    struct cursor cursor =
        cursor_over((struct span){table->search_entries + field * size, size}, header->big_endian);
    return cfi_read_pointer(header, &cursor, table->search_encoding, 0);
}

static ALWAYS_INLINE uint64_t search_as(const struct cfi_table *table, uint64_t address,
                                        bool is_usual)
{
    size_t first = 0;
    for (size_t count = table->search_count; count > 1; count -= count / 2) {
        size_t middle = first + count / 2;
        if (is_usual) {
            __builtin_prefetch(table->search_entries + 2 * sizeof(int32_t) * (first + count / 4));
            __builtin_prefetch(table->search_entries + 2 * sizeof(int32_t) * (middle + count / 4));
        }
        first = search_field(table, 2 * middle, is_usual) <= address ? middle : first;
    }
    return search_field(table, 2 * first + 1, is_usual) - table->frames.address;
}

static uint64_t search(const struct cfi_table *table, uint64_t address)
{
    return LIKELY(table->search_encoding == USUAL_SEARCH_ENCODING &&
                  table->header.big_endian == HOST_IS_BIG_ENDIAN)
               ? search_as(table, address, true)
               : search_as(table, address, false);
}

void cfi_table_build_index(struct cfi_table *table, const struct range_map *code,
                           struct workspace *work)
{
    struct arena_mark mark = arena_mark(&work->scratch);
    struct vector ranges = vector_in(&work->scratch);
    struct fde fde;
    for (uint64_t next = table->first_entry; next <= UINT32_MAX;) {
        uint64_t offset = next;
        enum cfi_entry entry = cfi_read_entry(&table->frames, &next, &fde);
        if (entry == CFI_END)
            break;
        /* A signal trampoline's FDE starts a byte early, which may be outside its section. */
        if (entry == CFI_FDE && (range_map_holds(code, fde.start) || fde.cie.is_signal_frame))
            range_map_add(&ranges, (struct range){fde.start, fde.end}, offset);
    }
    table->index = range_map_build(&ranges, FIRST_ADDED_WINS, work);
    arena_rewind(&work->scratch, mark);
}

bool cfi_table_find(const struct cfi_table *table, uint64_t address, struct fde *fde)
{
    const struct range_entry *indexed =
        table->index.count ? range_map_find(&table->index, address) : NULL;
    if (!indexed && !table->search_count)
        return false;
    uint64_t offset = indexed ? indexed->value : search(table, address);
    return cfi_read_entry(&table->frames, &offset, fde) == CFI_FDE &&
           range_holds((struct range){fde->start, fde->end}, address);
}
