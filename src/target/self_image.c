#include "target/self_image.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "object/elf.h"
#include "target/self_memory.h"

/* Ends the walk of a list that the loader is changing under us. */
#define MOST_LIBRARIES 100000

#ifdef DLFO_EH_SEGMENT_TYPE
/* Weak, so that a build against glibc 2.35 still links against an older one. */
#pragma weak _dl_find_object
#endif

const ElfW(Phdr) * image_segment_of_type(const struct image *image, uint32_t type)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        if (image->segments[i].p_type == type)
            return &image->segments[i];
    }
    return NULL;
}

const ElfW(Phdr) * image_segment_at(const struct image *image, uint64_t address)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD &&
            address - image->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

struct span image_bytes_at(const struct image *image, uint64_t address)
{
    const ElfW(Phdr) *segment = image_segment_at(image, address);
    if (!segment || !(segment->p_flags & PF_R))
        return (struct span){0};
    return (struct span){(const uint8_t *)address,
                         image->bias + segment->p_vaddr + segment->p_memsz - address};
}

struct span image_build_id(const struct image *image)
{
    struct span build_id = {0};
    for (size_t i = 0; i < image->segment_count && !build_id.size; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type != PT_NOTE)
            continue;
        struct span notes =
            span_slice(image_bytes_at(image, image->bias + segment->p_vaddr), 0, segment->p_filesz);
        build_id = elf_build_id_in(cursor_over(notes, HOST_IS_BIG_ENDIAN), segment->p_align);
    }
    return build_id;
}

/* For an image whose first page, with its ELF header, is at `start`. */
static bool image_from_header(uint64_t start, const char *path, struct image *image)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)start;
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    *image = (struct image){0, (const ElfW(Phdr) *)(start + header->e_phoff), header->e_phnum, path,
                            false};
    uint64_t size = image->segment_count * sizeof *image->segments;
    if (header->e_phoff + size > PROBED_PAGE_SIZE && !self_can_read(start + header->e_phoff, size))
        return false;
    const ElfW(Phdr) *first = image_segment_of_type(image, PT_LOAD);
    image->bias = first ? start - (first->p_vaddr - first->p_offset) : 0;
    return first != NULL;
}

static struct image main_program(void)
{
    struct image image = {0, (const ElfW(Phdr) *)getauxval(AT_PHDR), getauxval(AT_PHNUM),
                          "/proc/self/exe", true};
    const ElfW(Phdr) *own = image_segment_of_type(&image, PT_PHDR);
    if (own)
        image.bias = (uintptr_t)image.segments - own->p_vaddr;
    else /* static; its headers are in its first page */
        image_from_header(align_down((uintptr_t)image.segments, PROBED_PAGE_SIZE), image.path,
                          &image);
    image.is_permanent = true;
    return image;
}

/* The list that the loader keeps for debuggers; NULL in a static program. */
static const struct link_map *first_library(const struct image *program)
{
    const ElfW(Phdr) *dynamic = image_segment_of_type(program, PT_DYNAMIC);
    const ElfW(Dyn) *entry = dynamic ? (const ElfW(Dyn) *)(program->bias + dynamic->p_vaddr) : NULL;
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
            return ((const struct r_debug *)entry->d_un.d_ptr)->r_map;
    }
    return NULL;
}

/* dlopen appends, so all before the loader's own entry was there from the start, and stays. */
static bool was_loaded_at_start(const struct link_map *library, uint64_t bias)
{
    uint64_t loader = getauxval(AT_BASE);
    for (; library && loader; library = library->l_next) {
        if (library->l_addr == bias)
            return true;
        if (library->l_addr == loader)
            break;
    }
    return false;
}

/* Each entry is probed, since dlclose may be freeing it. */
static bool search_list(const struct link_map *library, uint64_t address, struct image *image)
{
    struct link_map nearest = {0};
    for (int i = 0; i < MOST_LIBRARIES && self_can_read((uintptr_t)library, sizeof *library); i++) {
        if (library->l_addr <= address && library->l_addr > nearest.l_addr)
            nearest = *library;
        library = library->l_next;
    }
    return self_can_read(nearest.l_addr, sizeof(ElfW(Ehdr))) &&
           image_from_header(nearest.l_addr, nearest.l_name, image);
}

static bool find_library(const struct link_map *first, uint64_t address, struct image *image)
{
#ifdef DLFO_EH_SEGMENT_TYPE
    struct dl_find_object found;
    if (_dl_find_object)
        return _dl_find_object((void *)address, &found) == 0 &&
               image_from_header((uintptr_t)found.dlfo_map_start, found.dlfo_link_map->l_name,
                                 image);
#endif
    return search_list(first, address, image);
}

bool self_image_at(uint64_t address, struct image *image)
{
    *image = main_program();
    if (image_segment_at(image, address))
        return true;
    const struct link_map *first = first_library(image);
    if (image_from_header(getauxval(AT_SYSINFO_EHDR), "", image) &&
        image_segment_at(image, address)) {
        image->is_permanent = true;
        return true;
    }
    if (!find_library(first, address, image) || !image_segment_at(image, address))
        return false;
    image->is_permanent = was_loaded_at_start(first, image->bias);
    return true;
}

bool self_image_can_read(uint64_t address, size_t size)
{
#ifdef DLFO_EH_SEGMENT_TYPE
    /* An image's first page holds its headers and notes, and is always readable. */
    struct dl_find_object found;
    if (_dl_find_object && _dl_find_object((void *)address, &found) == 0 &&
        address + size - (uintptr_t)found.dlfo_map_start <= PROBED_PAGE_SIZE)
        return true;
#endif
    struct image image;
    return self_image_at(address, &image) && image_bytes_at(&image, address).size >= size;
}
