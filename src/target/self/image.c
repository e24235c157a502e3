#include "target/self/image.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <sys/auxv.h>

#include "base/table.h"
#include "object/elf.h"
#include "target/self/libraries.h"
#include "target/self/memory.h"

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

uint64_t image_identity(const struct image *image)
{
    struct span build_id = image_build_id(image);
    return hash_bytes(hash_bytes(0, span_of_string(image->path)),
                      build_id.size ? build_id : image_program_headers(image));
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

static NEVER_INLINE struct image find_main_program(void)
{
    struct image image = {.segments = (const ElfW(Phdr) *)getauxval(AT_PHDR),
                          .segment_count = getauxval(AT_PHNUM)};
    const ElfW(Phdr) *own = image_segment_of_type(&image, PT_PHDR);
    if (own)
        image.bias = (uintptr_t)image.segments - own->p_vaddr;
    else /* static; its headers are in its first page */
        image_from_header(align_down((uintptr_t)image.segments, PROBED_PAGE_SIZE), "", &image);
    return image;
}

/* Threads that race here store the same values. */
static struct image main_program(void)
{
    static _Atomic uint64_t bias;
    static _Atomic size_t segment_count;
    static _Atomic(const ElfW(Phdr) *) segments;
    if (!segments) {
        struct image image = find_main_program();
        bias = image.bias;
        segment_count = image.segment_count;
        segments = image.segments;
    }
    return (struct image){bias, segments, segment_count, "/proc/self/exe", true};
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
    struct link_map nearest = library_nearest(first, address);
    return self_can_read(nearest.l_addr, sizeof(ElfW(Ehdr))) &&
           image_from_header(nearest.l_addr, nearest.l_name, image);
}

/* When musl's loader is run as a command, the "main program" is the loader, and only this tells. */
extern const struct r_debug *_dl_debug_addr __attribute__((weak));

/* The list that the loader keeps for debuggers; NULL in a static program. */
static const struct link_map *first_library(const struct image *program)
{
    const ElfW(Phdr) *dynamic = image_segment_of_type(program, PT_DYNAMIC);
    const struct r_debug *debug =
        dynamic ? (const struct r_debug *)dynamic_value(
                      (const ElfW(Dyn) *)(program->bias + dynamic->p_vaddr), DT_DEBUG)
                : NULL;
    if (!debug && &_dl_debug_addr)
        debug = _dl_debug_addr;
    return debug ? debug->r_map : NULL;
}

static uint64_t vdso_address(void)
{
    int saved_errno = errno; /* which is set if there is none */
    uint64_t address = getauxval(AT_SYSINFO_EHDR);
    errno = saved_errno;
    return address;
}

bool self_image_at(uint64_t address, struct image *image)
{
    *image = main_program();
    if (image_segment_at(image, address))
        return true;
    const struct link_map *first = first_library(image);
    if (find_library(first, address, image) && image_segment_at(image, address)) {
        /* Our caches go away with our own code. */
        image->is_permanent = image_segment_at(image, (uintptr_t)&self_image_at) ||
                              library_is_permanent(first, image->bias);
        return true;
    }
    if (!image_from_header(vdso_address(), "", image))
        return false;
    image->is_permanent = true;
    return image_segment_at(image, address);
}

bool self_image_holds(uint64_t pc, uint64_t address, size_t size)
{
#ifdef DLFO_EH_SEGMENT_TYPE
    /* An image's first page holds its headers and notes, and is always readable. */
    struct dl_find_object found;
    if (_dl_find_object && _dl_find_object((void *)pc, &found) == 0 &&
        range_covers((struct range){0, PROBED_PAGE_SIZE}, address - (uintptr_t)found.dlfo_map_start,
                     size))
        return true;
#endif
    struct image image;
    return self_image_at(pc, &image) && image_bytes_at(&image, address).size >= size;
}
