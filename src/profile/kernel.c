#include "profile/kernel.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "arch/host.h"
#include "base/number.h"
#include "base/sort.h"
#include "object/elf.h"

/* A listing has no sizes, so the last symbol of a module would reach to the next module. */
#define LONGEST_FUNCTION (64 * KIB)

#define USUAL_LINE_SIZE 40
#define BLOCK_SIZE (64 * KIB)

struct listed_symbol {
    uint64_t address;
    const char *line; /* from the letter of its type on */
};

static const char *running_build_id(struct arena *arena)
{
    uint8_t notes[4 * KIB];
    int fd = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct span bytes = {notes, file_read_at(fd, notes, sizeof notes, 0)};
    close(fd);
    return build_id_text(elf_build_id_in(cursor_over(bytes, HOST_IS_BIG_ENDIAN), 4), arena);
}

static bool is_since_boot(struct timespec time)
{
    struct timespec now, up;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &up);
    return time.tv_sec == 0 || time.tv_sec >= now.tv_sec - up.tv_sec;
}

void kernel_identify(struct kernel *kernel, const struct recording *recording)
{
    const char *running = running_build_id(&kernel->arena);
    struct utsname host;
    if (!kernel->build_id)
        kernel->build_id = recording_build_id(recording, KERNEL_NAME);
    if (recording_machine(recording) != HOST_ARCH->machine)
        kernel->is_running = false;
    else if (kernel->build_id && running)
        kernel->is_running = is_recorded_build_id(kernel->build_id, running);
    else if (recording->kernel_release)
        kernel->is_running =
            uname(&host) == 0 && strcmp(host.release, recording->kernel_release) == 0;
    else
        kernel->is_running = kernel->is_assumed = is_since_boot(recording->written);
    if (kernel->is_running && !kernel->build_id)
        kernel->build_id = running;
}

struct parser {
    const struct kernel *kernel;
    struct vector symbols;
    uint64_t anchor_address; /* in the listing, once it is found */
    bool is_unsorted;
};

static struct span name_in(const char *line)
{
    return (struct span){(const uint8_t *)line + 2, strcspn(line + 2, "\t\n")};
}

/* There are some 100,000 lines, so sixteen digits are taken eight at a time. */
static uint64_t parse_address(const char **text, const char *end)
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

/*
 * Takes whole lines of "ADDRESS TYPE NAME", some with "\t[MODULE]" after, and returns the rest.
 * Without the right to read addresses, they are all 0.
 */
static struct span parse_lines(struct parser *parser, struct span text)
{
    const struct kernel *kernel = parser->kernel;
    for (const char *end; text.size && (end = memchr(text.data, '\n', text.size));) {
        const char *line = (const char *)text.data;
        text = span_from(text, (size_t)(end + 1 - line));
        struct listed_symbol symbol = {.address = parse_address(&line, end)};
        /* On Arm, $x and $d only mark where code and data begin. */
        if (!symbol.address || end - line <= 3 || line[3] == '$')
            continue;
        symbol.line = line + 1;
        if (!parser->anchor_address && kernel->anchor &&
            span_equal(name_in(symbol.line), span_of_string(kernel->anchor)))
            parser->anchor_address = symbol.address;
        const struct listed_symbol *symbols = parser->symbols.items;
        size_t count = parser->symbols.count;
        parser->is_unsorted |= count && symbol.address < symbols[count - 1].address;
        VECTOR_PUSH(&parser->symbols, symbol);
    }
    return text;
}

static struct parser begin_listing(struct kernel *kernel, size_t text_size)
{
    struct parser parser = {.kernel = kernel, .symbols = vector_in(&kernel->arena)};
    vector_reserve(&parser.symbols, text_size / USUAL_LINE_SIZE, sizeof(struct listed_symbol));
    return parser;
}

static struct kernel_listing end_listing(struct kernel *kernel, struct parser *parser)
{
    struct kernel_listing listing = {.was_sought = true};
    struct vector *symbols = &parser->symbols;
    struct arena scratch = {0};
    if (parser->is_unsorted)
        sort_by_key(symbols->items, symbols->count, sizeof(struct listed_symbol), &scratch);
    kernel->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
    if (kernel->anchor_address && !parser->anchor_address)
        return listing;
    listing.symbols = symbols->items;
    listing.count = symbols->count;
    listing.shift = kernel->anchor_address ? parser->anchor_address - kernel->anchor_address : 0;
    return listing;
}

/* The kernel takes longer to write its listing than we take for a small recording. */
static const struct kernel_listing *cached_listing(struct kernel *kernel,
                                                   const struct sampled_files *files)
{
    /* A copy may be from another boot, so it is no use without an anchor. */
    if (!kernel->cached.was_sought && kernel->anchor_address) {
        const char *path = build_id_cache_path(files, kernel->build_id, "kallsyms", &kernel->arena);
        if (path)
            file_map(&kernel->cached_file, NULL, path, FILE_MAP, NULL);
        struct parser parser = begin_listing(kernel, kernel->cached_file.bytes.size);
        parse_lines(&parser, kernel->cached_file.bytes);
        kernel->cached = end_listing(kernel, &parser);
    }
    return kernel->cached.count ? &kernel->cached : NULL;
}

static struct kernel_listing read_live_listing(struct kernel *kernel)
{
    struct parser parser = begin_listing(kernel, 4 * MIB);
    int fd = open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
    uint64_t offset = 0;
    struct span rest = span_of_string("");
    for (uint8_t *block; fd >= 0 && (block = arena_alloc(&kernel->arena, BLOCK_SIZE));) {
        memcpy(block, rest.data, rest.size);
        size_t size = file_read_at(fd, block + rest.size, BLOCK_SIZE - rest.size, offset);
        offset += size;
        size += rest.size;
        rest = parse_lines(&parser, (struct span){block, size});
        if (size < BLOCK_SIZE || parser.symbols.count == 0)
            break;
    }
    if (fd >= 0)
        close(fd);
    return end_listing(kernel, &parser);
}

static const struct kernel_listing *live_listing(struct kernel *kernel)
{
    if (!kernel->live.was_sought && kernel->is_running)
        kernel->live = read_live_listing(kernel);
    return kernel->live.count ? &kernel->live : NULL;
}

/* The kernel moves as a whole from boot to boot, but its modules each go their own way. */
static const struct kernel_listing *listing_for(struct kernel *kernel,
                                                const struct sampled_files *files, uint64_t address)
{
    const struct kernel_listing *listing;
    if (range_holds(kernel->code, address))
        return (listing = cached_listing(kernel, files)) ? listing : live_listing(kernel);
    if ((listing = live_listing(kernel)) && listing->shift == 0)
        return listing;
    return (listing = cached_listing(kernel, files)) && listing->shift == 0 ? listing : NULL;
}

const char *kernel_symbol_at(struct kernel *kernel, const struct sampled_files *files,
                             uint64_t address, uint64_t *start)
{
    const struct kernel_listing *listing = listing_for(kernel, files, address);
    if (!listing || (listing->shift && kernel->is_assumed))
        return NULL;
    address += listing->shift;
    size_t started =
        count_at_most(listing->symbols, listing->count, sizeof *listing->symbols, address);
    const struct listed_symbol *symbol = started ? &listing->symbols[started - 1] : NULL;
    if (!symbol || address - symbol->address > LONGEST_FUNCTION || !strchr("tTwW", *symbol->line))
        return NULL;
    *start = symbol->address - listing->shift;
    char *name = table_get(&kernel->names, (uintptr_t)symbol);
    if (!name && (name = arena_string(&kernel->arena, name_in(symbol->line))))
        table_put(&kernel->names, (uintptr_t)symbol, name, &kernel->arena);
    return name;
}

void kernel_release(struct kernel *kernel)
{
    file_unmap(&kernel->cached_file);
    arena_release(&kernel->arena);
}
