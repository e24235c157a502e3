/* The peer of unwind_samples.c: libunwind on a sample, with its files mapped and its cache on. */
#include <fcntl.h>
#include <libunwind.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* In no header, though perf and other profilers rely on it. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
                                       unw_proc_info_t *, int, void *);

#define EH_FRAME_HDR_SIZE 12

/* The segment of a mapping's file that has its unwind tables. */
static struct tables {
    uint64_t address, size;
    const char *bytes;
    uint64_t header; /* the address of .eh_frame_hdr */
} tables[MOST_MAPPINGS], *recent = tables;

static unw_addr_space_t space;

static const char *image_of(const char *path)
{
    if (strcmp(path, "[vdso]") == 0)
        return (const char *)getauxval(AT_SYSINFO_EHDR);
    int fd = open(path, O_RDONLY);
    const char *image = mmap(NULL, (size_t)lseek(fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    return image == MAP_FAILED ? NULL : image;
}

static struct tables find_tables(const struct mapping *mapping)
{
    const char *image = image_of(mapping->path);
    if (!image)
        return (struct tables){0};
    const Elf64_Ehdr *file = (const Elf64_Ehdr *)image;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(image + file->e_phoff);
    uint64_t bias = 0, header = 0;
    for (const Elf64_Phdr *segment = segments; segment < segments + file->e_phnum; segment++) {
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            bias = mapping->start - mapping->offset + segment->p_offset - segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            header = segment->p_vaddr;
    }
    for (const Elf64_Phdr *segment = segments; segment < segments + file->e_phnum; segment++) {
        if (header && segment->p_type == PT_LOAD && header - segment->p_vaddr < segment->p_filesz)
            return (struct tables){bias + segment->p_vaddr, segment->p_filesz,
                                   image + segment->p_offset, bias + header};
    }
    return (struct tables){0};
}

static int find_procedure(unw_addr_space_t unused, unw_word_t pc, unw_proc_info_t *found,
                          int needs_tables, void *sample)
{
    for (size_t i = mapping_count; i-- > 0;) {
        if (pc < mappings[i].start || pc >= mappings[i].end)
            continue;
        recent = &tables[i];
        if (!recent->bytes && !(*recent = find_tables(&mappings[i])).bytes)
            break;
        uint32_t count;
        memcpy(&count, recent->bytes + (recent->header - recent->address) + 8, sizeof count);
        unw_dyn_info_t table = {.format = UNW_INFO_FORMAT_REMOTE_TABLE,
                                .start_ip = mappings[i].start,
                                .end_ip = mappings[i].end,
                                .u.rti = {.segbase = recent->header,
                                          .table_data = recent->header + EH_FRAME_HDR_SIZE,
                                          .table_len = count}};
        return UNW_OBJ(dwarf_search_unwind_table)(space, pc, &table, found, needs_tables, sample);
    }
    return -UNW_ENOINFO;
}

static int read_word(unw_addr_space_t unused, unw_word_t address, unw_word_t *word, int writes,
                     void *context)
{
    const struct sample *sample = context;
    uint64_t on_stack = address - sample->registers[SP];
    if (on_stack < sample->size && on_stack + sizeof *word <= sample->size)
        memcpy(word, sample->stack + on_stack, sizeof *word);
    else if (address - recent->address < recent->size)
        memcpy(word, recent->bytes + (address - recent->address), sizeof *word);
    else
        return -UNW_EINVAL;
    return 0;
}

static int read_register(unw_addr_space_t unused, unw_regnum_t number, unw_word_t *word, int writes,
                         void *sample)
{
    if (number > PC)
        return -UNW_EBADREG;
    *word = ((const struct sample *)sample)->registers[number];
    return 0;
}

static void release_procedure(unw_addr_space_t unused, unw_proc_info_t *found, void *sample)
{
}

static int find_dynamic_code(unw_addr_space_t unused, unw_word_t *list, void *sample)
{
    return -UNW_ENOINFO;
}

static void begin(void)
{
    unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                 .put_unwind_info = release_procedure,
                                 .get_dyn_info_list_addr = find_dynamic_code,
                                 .access_mem = read_word,
                                 .access_reg = read_register};
    space = unw_create_addr_space(&accessors, 0);
    unw_set_caching_policy(space, UNW_CACHE_GLOBAL);
    unw_set_cache_size(space, 4096, 0);
}

static void unwind(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        unw_cursor_t cursor;
        unw_init_remote(&cursor, space, &samples[i]);
        size_t depth = 0;
        do {
            unw_word_t pc;
            unw_get_reg(&cursor, UNW_REG_IP, &pc);
            take_frame(pc, depth++ == 0);
        } while (depth < 1000 && unw_step(&cursor) > 0);
    }
}
