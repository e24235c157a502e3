/* Finding FDEs, and registering those of code that no loader knows. */
#include "target/self/tables.h"
#include "base/cursor.h"
#include "dropin/eh/abi.h"
#include "dwarf/dwarf.h"
#include "target/self/jit.h"

const void *_Unwind_Find_FDE(uint64_t address, struct unwind_bases *bases)
{
    clew_procedure procedure;
    if (!clew_procedure_at(address, &procedure))
        return NULL;
    *bases = (struct unwind_bases){.function = procedure.start};
    return procedure.fde;
}

struct record {
    const uint8_t *cie; /* its own start if it is one; NULL for the terminator */
    const uint8_t *end;
};

/* These interfaces give no size, so the records' own lengths are all there is to go by. */
static struct record read_record(const uint8_t *start)
{
    const size_t longest_header = 16;
    struct cursor cursor = cursor_over((struct span){start, longest_header}, HOST_IS_BIG_ENDIAN);
    uint8_t offset_size;
    uint64_t length = read_initial_length(&cursor, &offset_size);
    const uint8_t *body = cursor.at;
    if (length == 0)
        return (struct record){NULL, start};
    uint32_t distance = cursor_u32(&cursor);
    return (struct record){distance ? body - distance : start, body + length};
}

enum extent {
    ONE_RECORD,
    UP_TO_TERMINATOR,
};

static void register_records(const void *key, const uint8_t *first, enum extent extent, void *token)
{
    const uint8_t *start = first;
    const uint8_t *end = first;
    for (struct record record; (record = read_record(end)).cie;) {
        start = record.cie < start ? record.cie : start;
        end = record.end;
        if (extent == ONE_RECORD)
            break;
    }
    if (end != first)
        jit_register_tables(key, (struct span){start, (size_t)(end - start)},
                            (uint64_t)(first - start), token);
}

/* libgcc takes a section, which starts with a CIE. LLVM's libunwind takes one FDE. */
void __register_frame(const void *first)
{
    if (first)
        register_records(first, first,
                         read_record(first).cie == first ? UP_TO_TERMINATOR : ONE_RECORD, NULL);
}

/* A static program's start-up code registers all of its tables. They are indexed on first need. */
static bool is_own_section(const void *first)
{
    struct image image;
    return self_image_at((uintptr_t)first, &image) && !image_segment_of_type(&image, PT_DYNAMIC) &&
           image_note_eh_frame(first);
}

void __register_frame_info(const void *first, void *object)
{
    if (first && !is_own_section(first))
        register_records(first, first, UP_TO_TERMINATOR, object);
}

/* Neither CPU's ABI has pointers relative to these bases. */
void __register_frame_info_bases(const void *first, void *object, void *text, void *data)
{
    (void)text;
    (void)data;
    __register_frame_info(first, object);
}

/* Its address is the token of a registration that has another of the same call under it. */
static char more_to_remove;

void __register_frame_info_table(const void *const *sections, void *object)
{
    for (size_t i = 0; sections[i]; i++)
        register_records(sections, sections[i], UP_TO_TERMINATOR, i ? &more_to_remove : object);
}

void __register_frame_info_table_bases(const void *const *sections, void *object, void *text,
                                       void *data)
{
    (void)text;
    (void)data;
    __register_frame_info_table(sections, object);
}

void __register_frame_table(const void *const *sections)
{
    __register_frame_info_table(sections, NULL);
}

void *__deregister_frame_info(const void *key)
{
    void *token;
    while ((token = jit_remove_tables(key)) == &more_to_remove)
        continue;
    return token;
}

void *__deregister_frame_info_bases(const void *key)
{
    return __deregister_frame_info(key);
}

void __deregister_frame(const void *key)
{
    __deregister_frame_info(key);
}
