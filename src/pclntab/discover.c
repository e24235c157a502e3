#include "pclntab/discover.h"

#include "pclntab/inlines.h"

/* Places in the moduledata, in words. */
enum {
    MODULEDATA_NAMES = 1,
    MODULEDATA_FUNCTIONS_1_2 = 3,
    MODULEDATA_LEAST_PC = 20,
    MODULEDATA_TEXT = 22,
    MODULEDATA_FUNCDATA_1_18 = 38,
    MODULEDATA_FUNCDATA_1_20 = 40,
    /* Releases add fields without a new magic number, so later words are found by what they hold.
     */
    MODULEDATA_MOST_ADDED = 8,
    MODULEDATA_WORDS = 64,
};

#define TREES_TO_CHECK 8
#define MOST_TEXT_SECTIONS 256

/* Each try costs a pass over the relocations, and a real program needs one or two. */
#define MOST_TRIES 64

struct discovery {
    struct go_table *table;
    uint64_t address;
    struct span bytes;
    struct workspace *work;
    struct span moduledata;
    unsigned tries;
};

static uint64_t word_of(const struct go_table *table, struct span words, size_t index)
{
    struct cursor cursor = go_cursor(table, words, index * table->image->word_size);
    return cursor_uint(&cursor, table->image->word_size);
}

static uint64_t moduledata_word(const struct discovery *discovery, size_t index)
{
    return word_of(discovery->table, discovery->moduledata, index);
}

static bool points_to(const struct discovery *discovery, size_t index, struct span part)
{
    return moduledata_word(discovery, index) - discovery->address ==
           (uint64_t)(part.data - discovery->bytes.data);
}

static bool accept_moduledata(void *context, uint64_t address)
{
    struct discovery *discovery = context;
    const struct go_table *table = discovery->table;
    if (++discovery->tries > MOST_TRIES)
        return false;
    discovery->moduledata =
        go_image_relocated(table->image, address, MODULEDATA_WORDS * table->image->word_size,
                           &discovery->work->scratch);
    return table->layout == GO_LAYOUT_1_2
               ? points_to(discovery, MODULEDATA_FUNCTIONS_1_2, table->functions)
               : points_to(discovery, MODULEDATA_NAMES, table->names);
}

static bool find_moduledata(struct discovery *discovery)
{
    return ++discovery->tries <= MOST_TRIES &&
           go_image_find_pointer(discovery->table->image, discovery->address, accept_moduledata,
                                 discovery);
}

static bool first_trees_are_sound(const struct go_table *table)
{
    for (uint32_t i = 0, checked = 0; i < table->function_count && checked < TREES_TO_CHECK; i++) {
        struct go_function function;
        if (!go_function(table, i, &function))
            continue;
        struct go_inline_tree tree = go_inline_tree(table, &function);
        struct go_call first;
        if (tree.call_table && !go_inlined_call(table, &function, &tree, 0, &first))
            return false;
        checked += tree.call_table != 0;
    }
    return true;
}

/* Returns the index of the word that held it, or of the first that might have. */
static size_t find_funcdata(struct discovery *discovery)
{
    struct go_table *table = discovery->table;
    size_t first =
        table->layout == GO_LAYOUT_1_18 ? MODULEDATA_FUNCDATA_1_18 : MODULEDATA_FUNCDATA_1_20;
    for (size_t i = first; i <= first + MODULEDATA_MOST_ADDED; i++) {
        table->funcdata_address = moduledata_word(discovery, i);
        if (first_trees_are_sound(table))
            return i;
    }
    table->funcdata_address = 0;
    return first;
}

/* A slice of (start, end, address), whose first starts at offset 0 and at the text's address. */
static void find_text_sections(struct discovery *discovery, size_t first)
{
    struct go_table *table = discovery->table;
    for (size_t i = first; i <= first + MODULEDATA_MOST_ADDED; i++) {
        uint64_t count = moduledata_word(discovery, i + 1);
        if (count == 0 || count > MOST_TEXT_SECTIONS || count != moduledata_word(discovery, i + 2))
            continue;
        if (count == 1)
            return;
        struct span sections =
            go_image_relocated(table->image, moduledata_word(discovery, i),
                               count * 3 * table->image->word_size, &discovery->work->keep);
        if (word_of(table, sections, 0) == 0 &&
            word_of(table, sections, 2) == table->text_address) {
            table->text_sections = sections;
            return;
        }
    }
}

static void read_moduledata(struct discovery *discovery)
{
    struct go_table *table = discovery->table;
    uint64_t stated = table->text_address;
    table->text_address = moduledata_word(discovery, MODULEDATA_TEXT);
    if (go_function_address(table, 0) != moduledata_word(discovery, MODULEDATA_LEAST_PC))
        table->text_address = stated;
    find_text_sections(discovery, find_funcdata(discovery) + 1);
}

/* The older layouts are full of pointers, which the loader of a PIE may have to fill in. */
static bool relocate_table(struct discovery *discovery)
{
    struct go_table *table = discovery->table;
    return go_function_address(table, 0) != 0 ||
           go_table_open(table, table->image,
                         go_image_relocated(table->image, discovery->address, UINT64_MAX,
                                            &discovery->work->keep));
}

static bool open_table(struct discovery *discovery, const struct go_image *image, bool needs_proof)
{
    struct go_table *table = discovery->table;
    discovery->bytes = go_image_at(image, discovery->address);
    if (!go_table_open(table, image, discovery->bytes))
        return false;
    bool has_offsets = table->layout >= GO_LAYOUT_1_18;
    struct arena_mark mark = arena_mark(&discovery->work->scratch);
    bool is_proved = (needs_proof || has_offsets) && find_moduledata(discovery);
    if (is_proved && has_offsets)
        read_moduledata(discovery);
    arena_rewind(&discovery->work->scratch, mark);
    if (needs_proof && !is_proved)
        return false;
    return has_offsets ? table->text_address != 0 : relocate_table(discovery);
}

bool go_table_at(struct go_table *table, const struct go_image *image, uint64_t address,
                 struct workspace *work)
{
    struct discovery discovery = {.table = table, .address = address, .work = work};
    return open_table(&discovery, image, false);
}

static bool search_area(struct discovery *discovery, const struct go_image *image,
                        const struct go_area *area)
{
    uint64_t address = align_up(area->address, 4);
    struct cursor words = cursor_at(area->bytes, address - area->address, image->big_endian);
    for (; cursor_left(&words) >= 4; address += 4) {
        if (UNLIKELY(go_may_be_magic(cursor_u32(&words)))) {
            discovery->address = address;
            if (open_table(discovery, image, true))
                return true;
        }
    }
    return false;
}

bool go_table_search(struct go_table *table, const struct go_image *image, struct workspace *work)
{
    struct discovery discovery = {.table = table, .work = work};
    for (size_t i = 0; i < image->area_count; i++) {
        if (search_area(&discovery, image, &image->areas[i]))
            return true;
    }
    return false;
}
