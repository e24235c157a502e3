#include "profile/kallsyms.h"

#include <unistd.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/number.h"
#include "base/range_map.h"
#include "base/sort.h"

/* A listing has no sizes, so the last symbol of a module would reach to the next module. */
#define LONGEST_FUNCTION (64 * KIB)

#define BLOCK_SIZE (32 * KIB)

struct reader {
    struct kallsyms *listing;
    bool keeps;
    int fd; /* or -1 if the blocks were kept */
    uint64_t offset;
    size_t next_kept;
    struct span rest; /* the start of a line that the last block cut */
    uint8_t *buffer;
    struct arena scratch;
};

static struct reader reader_open(struct kallsyms *listing, bool keeps)
{
    int fd = listing->kept.count ? -1 : file_open(NULL, listing->path, NULL);
    return (struct reader){.listing = listing, .keeps = keeps, .fd = fd};
}

static void reader_close(struct reader *reader)
{
    if (reader->fd >= 0)
        close(reader->fd);
    reader->listing->arena->exhausted |= reader->scratch.exhausted;
    arena_release(&reader->scratch);
}

/* Whole lines, which last until the next call. Empty at the end. */
static struct span next_block(struct reader *reader)
{
    struct vector *kept = &reader->listing->kept;
    if (reader->fd < 0)
        return reader->next_kept < kept->count ? ((struct span *)kept->items)[reader->next_kept++]
                                               : (struct span){0};
    if (reader->keeps || !reader->buffer)
        reader->buffer = arena_alloc(reader->keeps ? kept->arena : &reader->scratch, BLOCK_SIZE);
    uint8_t *start = reader->buffer;
    if (!start)
        return (struct span){0};
    size_t size = reader->rest.size;
    if (size)
        memmove(start, reader->rest.data, size);
    size_t got = file_read_at(reader->fd, start + size, BLOCK_SIZE - size, reader->offset);
    reader->offset += got;
    const uint8_t *newline = memrchr(start, '\n', size + got);
    struct span block = {start, newline ? (size_t)(newline + 1 - start) : 0};
    reader->rest = span_from((struct span){start, size + got}, block.size);
    if (reader->keeps)
        VECTOR_PUSH(kept, block);
    return block;
}

/* There are some 100,000 lines, so sixteen digits are taken eight at a time. */
static ALWAYS_INLINE uint64_t parse_address(const char **text, const char *end)
{
    uint64_t address = 0;
    if (end - *text <= 16 || (*text)[16] != ' ' || (*text)[8] == ' ')
        return parse_number(text, 16);
    for (int half = 0; half < 2; half++, *text += 8) {
        struct cursor digits = cursor_over((struct span){(const uint8_t *)*text, 8}, true);
        uint64_t word = cursor_u64(&digits);
        word = (word & 0x0f0f0f0f0f0f0f0f) + (word >> 6 & 0x0101010101010101) * 9;
        word = (word | word >> 4) & 0x00ff00ff00ff00ff;
        word = (word | word >> 8) & 0x0000ffff0000ffff;
        address = address << 32 | (uint32_t)(word | word >> 16);
    }
    return address;
}

struct listed_symbol {
    uint64_t address;
    const char *line; /* from the letter of its type on */
};

/* A line is "ADDRESS TYPE NAME", perhaps with "\t[MODULE]" after. False at the end of the block. */
static ALWAYS_INLINE bool take_symbol(struct span *block, struct listed_symbol *symbol)
{
    for (const char *end; block->size && (end = memchr(block->data, '\n', block->size));) {
        const char *line = (const char *)block->data;
        *block = span_from(*block, (size_t)(end + 1 - line));
        symbol->address = parse_address(&line, end);
        symbol->line = line + 1;
        /* On Arm, $x and $d only mark where code and data begin. */
        if (symbol->address && end - line > 3 && line[3] != '$')
            return true;
    }
    return false;
}

static struct span name_in(const char *line)
{
    return (struct span){(const uint8_t *)line + 2, strcspn(line + 2, "\t\r\n")};
}

uint64_t kallsyms_address_of(struct kallsyms *listing, const char *name)
{
    struct reader reader = reader_open(listing, false);
    uint64_t address = 0;
    /* Without the right to read addresses they are all 0, which one block shows. */
    for (bool has_symbols = true; has_symbols && !address;) {
        struct span block = next_block(&reader);
        has_symbols = false;
        for (struct listed_symbol symbol; !address && take_symbol(&block, &symbol);) {
            has_symbols = true;
            if (!name || span_equal(name_in(symbol.line), span_of_string(name)))
                address = symbol.address;
        }
    }
    reader_close(&reader);
    return address;
}

/* Most lines are outdone by the next, so a name is copied only when the search moves on. */
static void keep_name(struct kallsyms_query *query, const char *line, struct arena *arena)
{
    if (line)
        query->name = strchr("tTwW", *line) ? arena_string(arena, name_in(line)) : NULL;
}

/* Offers each symbol to the first query at or after it, which takes the nearest. */
static void search_block(struct span block, struct kallsyms_query *queries, size_t count,
                         struct arena *arena)
{
    struct range served = {0}; /* by `query` */
    struct kallsyms_query *query = NULL;
    const char *best = NULL;
    for (struct listed_symbol symbol; take_symbol(&block, &symbol);) {
        if (!range_holds(served, symbol.address)) {
            keep_name(query, best, arena);
            best = NULL;
            size_t before = count_at_most(queries, count, sizeof *queries, symbol.address - 1);
            query = before < count ? &queries[before] : NULL;
            served = (struct range){before ? queries[before - 1].address + 1 : 0,
                                    query ? query->address + 1 : UINT64_MAX};
        }
        if (query && symbol.address >= query->start &&
            query->address - symbol.address <= LONGEST_FUNCTION) {
            query->start = symbol.address;
            best = symbol.line;
        }
    }
    keep_name(query, best, arena);
}

void kallsyms_search(struct kallsyms *listing, struct kallsyms_query *queries, size_t count)
{
    struct reader reader = reader_open(listing, listing->is_slow && listing->was_searched);
    listing->was_searched = true;
    for (struct span block; (block = next_block(&reader)).size;)
        search_block(block, queries, count, listing->arena);
    reader_close(&reader);
    for (size_t i = 1; i < count; i++) {
        if (!queries[i].start && queries[i].address - queries[i - 1].start <= LONGEST_FUNCTION) {
            queries[i].name = queries[i - 1].name;
            queries[i].start = queries[i - 1].start;
        }
    }
}
