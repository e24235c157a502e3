#include "target/self/tables.h"

#include <errno.h>
#include <stdatomic.h>

#include "base/file.h"
#include "module/cfi.h"
#include "object/elf.h"

static ALWAYS_INLINE struct cfi_section loaded_section(const struct image *image, uint64_t address)
{
    return (struct cfi_section){
        .bytes = image_bytes_at(image, address),
        .address = address,
        .address_size = sizeof(void *),
        .big_endian = HOST_IS_BIG_ENDIAN,
    };
}

static bool find_in_memory(const struct image *image, uint64_t address, struct fde *fde)
{
    const ElfW(Phdr) *header = image_segment_of_type(image, PT_GNU_EH_FRAME);
    if (!header)
        return false;
    struct cfi_table table;
    table.index.count = table.search_count = 0;
    uint64_t frames =
        cfi_table_read_header(&table, loaded_section(image, image->bias + header->p_vaddr));
    table.frames = loaded_section(image, frames);
    return cfi_table_find(&table, address, fde);
}

/*
 * What only the image's file tells: where .eh_frame is when no header points to it, as in static
 * programs, and .debug_frame. Read once for each file and never freed, so that readers need no
 * lock.
 */
struct file_tables {
    struct arena arena;
    uint64_t identity;
    struct cfi_table eh_frame;
    struct cfi_table debug_frame;
    struct file_tables *next;
};

static _Atomic(struct file_tables *) all_file_tables;

/* The path may have come to name another build. */
static bool is_file_of(const struct object *object, const struct image *image)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)(const void *)object->bytes.data;
    struct span loaded = image_program_headers(image);
    return object->address_size == sizeof(void *) &&
           span_equal(loaded, span_slice(object->bytes, header->e_phoff, loaded.size)) &&
           span_equal(object->build_id, image_build_id(image));
}

static void read_tables(struct file_tables *tables, struct mapped_file *file,
                        const struct image *image)
{
    struct workspace work = {.keep = tables->arena};
    struct object object;
    if (elf_format.open(&object, file->bytes, &work.scratch, NULL) && is_file_of(&object, image)) {
        object_eh_frame(&object, &tables->eh_frame, &work);
        tables->eh_frame.search_count = 0; /* the copy in memory has been searched */
        const struct object_section *section = object_find_section(&object, ".debug_frame");
        if (section && section->packing == PACKING_NONE)
            object_debug_frame(&object, section->bytes, &tables->debug_frame, &work);
    }
    tables->arena = work.keep;
    arena_release(&work.scratch);
    if (!tables->eh_frame.index.count && !tables->debug_frame.index.count)
        file_unmap(file);
}

static _Atomic uint64_t noted_eh_frame;

bool image_note_eh_frame(const void *first_entry)
{
    uint64_t none = 0;
    return atomic_compare_exchange_strong(&noted_eh_frame, &none, (uintptr_t)first_entry);
}

/* The section is taken to be the whole segment, since CIEs may come before the first entry. */
static void index_noted_frames(struct file_tables *tables, const struct image *image)
{
    const ElfW(Phdr) *segment = image_segment_at(image, noted_eh_frame);
    uint64_t start = image->bias + segment->p_vaddr;
    tables->eh_frame.frames = loaded_section(image, start);
    tables->eh_frame.frames.address = segment->p_vaddr;
    tables->eh_frame.first_entry = noted_eh_frame - start;
    struct range_map all_code = {.widest = {1, UINT64_MAX}};
    struct workspace work = {.keep = tables->arena};
    cfi_table_build_index(&tables->eh_frame, &all_code, &work);
    tables->arena = work.keep;
    arena_release(&work.scratch);
}

static NEVER_INLINE const struct file_tables *load_tables(const struct image *image)
{
    struct mapped_file file;
    clew_error error;
    bool is_mapped = file_map(&file, NULL, image->path, FILE_MAP, &error);
    bool is_noted = noted_eh_frame && image_segment_at(image, noted_eh_frame);
    /* A lack of descriptors or memory passes, so it is not remembered. */
    if (!is_mapped && !is_noted &&
        (error.system_error == EMFILE || error.system_error == ENFILE ||
         error.status == CLEW_ERROR_NO_MEMORY))
        return NULL;
    struct file_tables *tables = ARENA_NEW_OWNER(struct file_tables, arena);
    if (is_mapped && tables)
        read_tables(tables, &file, image);
    else if (is_mapped)
        file_unmap(&file);
    if (!tables)
        return NULL;
    if (is_noted && !tables->eh_frame.index.count)
        index_noted_frames(tables, image);
    /* Threads that race here each add a copy, which is harmless. */
    tables->identity = image_identity(image);
    tables->next = all_file_tables;
    while (!atomic_compare_exchange_weak(&all_file_tables, &tables->next, tables))
        continue;
    return tables;
}

static const struct file_tables *tables_of(const struct image *image)
{
    uint64_t identity = image_identity(image);
    for (const struct file_tables *tables = all_file_tables; tables; tables = tables->next) {
        if (tables->identity == identity)
            return tables;
    }
    int saved_errno = errno;
    const struct file_tables *tables = load_tables(image);
    errno = saved_errno;
    return tables;
}

bool image_find_fde(const struct image *image, uint64_t address, struct unwind_info *info)
{
    info->bias = 0;
    if (find_in_memory(image, address, &info->fde))
        return true;
    const struct file_tables *tables = tables_of(image);
    info->bias = image->bias;
    return tables && (cfi_table_find(&tables->eh_frame, address - image->bias, &info->fde) ||
                      cfi_table_find(&tables->debug_frame, address - image->bias, &info->fde));
}
