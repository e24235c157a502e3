#include "target/process_space.h"

#include <sys/auxv.h>
#include <unistd.h>

#include "base/path.h"
#include "base/sort.h"
#include "target/proc.h"
#include "target/self/image.h"
#include "target/self/jit.h"
#include "target/self/memory.h"
#include "target/self/space.h"

#define LONGEST_JIT_NAME KIB

struct process_source {
    struct space_source source;
    int pid;
    int tid;
    bool is_self;
    struct vector mappings;
    struct remote_memory *remote; /* of another process */
    struct self_space self;
    struct arena *visit;
    struct perf_map *perf_map; /* read on first need */
    char jit_name[LONGEST_JIT_NAME];
};

static struct process_source *process_of(struct space_source *source)
{
    return CONTAINER_OF(source, struct process_source, source);
}

static bool read_other(struct space_source *source, uint64_t address, void *buffer, size_t size)
{
    return remote_read(process_of(source)->remote, address, buffer, size);
}

static bool read_own(struct space_source *source, uint64_t address, void *buffer, size_t size)
{
    struct address_space *self = &process_of(source)->self.space;
    return self->read(self, address, buffer, size);
}

/* With no /proc or no descriptor to read it with, the loader still knows our own files. */
static bool find_loaded_segment(uint64_t address, clew_mapping *mapping)
{
    struct image image;
    if (!self_image_at(address, &image) || !image.path[0])
        return false;
    const ElfW(Phdr) *segment = image_segment_at(&image, address);
    bool is_program = (uintptr_t)image.segments == getauxval(AT_PHDR);
    *mapping = (clew_mapping){
        .start = image.bias + segment->p_vaddr,
        .end = image.bias + segment->p_vaddr + segment->p_memsz,
        .file_offset = segment->p_offset,
        .path = is_program ? (const char *)getauxval(AT_EXECFN) : image.path,
        .is_executable = segment->p_flags & PF_X,
    };
    return true;
}

static struct proc_path path_in(const struct process_source *process, const char *name)
{
    if (!process->is_self)
        return proc_path(process->pid, process->tid, name);
    /* Our own pid may mean another process, or none, in the /proc that is mounted. */
    struct proc_path path;
    stpcpy(stpcpy(path.text, "/proc/thread-self/"), name);
    return path;
}

/* The kernel gives a chrooted process's paths from our root, or from that of its namespace. */
static void make_paths_its_own(struct process_source *process, struct arena *arena)
{
    const char *root = file_read_link(AT_FDCWD, process->source.root, arena);
    clew_mapping *mappings = process->mappings.items;
    for (size_t i = 0; root && i < process->mappings.count; i++) {
        const char *rest = mappings[i].path ? path_within(mappings[i].path, root) : NULL;
        if (rest)
            mappings[i].path = rest - 1;
    }
}

static bool read_mappings(struct process_source *process)
{
    struct arena *arena = process->visit;
    /* qemu-user shows its guest's mappings only here, which is empty once the main thread ends. */
    char *maps = process->is_self ? file_read_text(AT_FDCWD, "/proc/self/maps", arena) : NULL;
    if (!maps || !maps[0])
        maps = file_read_text(AT_FDCWD, path_in(process, "maps").text, arena);
    process->mappings = vector_in(arena);
    process->source.mappings = &process->mappings;
    if (!maps)
        return false;
    proc_parse_maps(maps, &process->mappings);
    if (process->source.root)
        make_paths_its_own(process, arena);
    return true;
}

static bool find_listed_mapping(struct space_source *source, uint64_t address,
                                clew_mapping *mapping)
{
    const struct vector *all = source->mappings;
    const clew_mapping *mappings = all->items;
    size_t started = count_at_most(mappings, all->count, sizeof *mappings, address);
    if (started == 0 || address >= mappings[started - 1].end)
        return false;
    *mapping = mappings[started - 1];
    return true;
}

static uint64_t identify_own_code(uint64_t address, uint64_t *bias)
{
    struct image image;
    if (!self_image_at(address, &image) || (!image.is_permanent && !image_build_id(&image).size))
        return 0;
    *bias = image.bias;
    return hash_word(image_identity(&image), image_segment_at(&image, address)->p_vaddr) | 1;
}

static bool find_own_mapping(struct space_source *source, uint64_t address, clew_mapping *mapping)
{
    struct process_source *process = process_of(source);
    if (!source->mappings)
        read_mappings(process);
    return process->mappings.count ? find_listed_mapping(source, address, mapping)
                                   : find_loaded_segment(address, mapping);
}

static bool begin_visit(struct space_source *source, struct arena *arena, clew_error *error)
{
    struct process_source *process = process_of(source);
    process->visit = arena;
    process->perf_map = NULL;
    source->mappings = NULL;
    if (process->is_self) {
        self_space_init(&process->self, (uintptr_t)__builtin_frame_address(0));
        return true;
    }
    remote_forget(process->remote, process->tid);
    if (!read_mappings(process))
        return fail_errno(error, "cannot read the mappings in /proc");
    return !arena->exhausted || fail_no_memory(error);
}

static const char *direct_path(struct space_source *source, const clew_mapping *mapping,
                               size_t attempt, struct arena *arena)
{
    const struct process_source *process = process_of(source);
    if (attempt > 1)
        return NULL;
    if (attempt == 0)
        return arena_strdup(arena, path_in(process, "exe").text);
    /* Only privileged users may open these. */
    char name[64];
    struct writer writer = writer_to_string(name, sizeof name);
    write_string(&writer, "map_files/");
    write_hex_digits(&writer, mapping->start, 1);
    write_char(&writer, '-');
    write_hex_digits(&writer, mapping->end, 1);
    int tid = process->is_self ? getpid() : process->tid;
    return arena_strdup(arena, proc_path(tid, 0, writer_string(&writer)).text);
}

static struct perf_map *read_perf_map(struct process_source *process)
{
    const char *status = file_read_text(AT_FDCWD, path_in(process, "status").text, process->visit);
    return status ? perf_map_of_process(process->source.root, status, process->visit)
                  : ARENA_NEW(process->visit, struct perf_map);
}

static struct jit_function find_jit_function(struct space_source *source, uint64_t address)
{
    struct process_source *process = process_of(source);
    struct range code;
    if (process->is_self && jit_find_name(address, process->jit_name, LONGEST_JIT_NAME, &code))
        return (struct jit_function){span_of_string(process->jit_name), code.start};
    if (!process->perf_map)
        process->perf_map = read_perf_map(process);
    return perf_map_find(process->perf_map, address);
}

static struct clew_space *new_space(struct process_source process, const struct arch *arch,
                                    const clew_options *options, clew_error *error)
{
    struct clew_space *space =
        space_new(arch, HOST_IS_BIG_ENDIAN, USUAL_CACHED_RULES, options, error);
    if (!space)
        return NULL;
    process.source = (struct space_source){
        .read = process.is_self ? read_own : read_other,
        .find_mapping = process.is_self ? find_own_mapping : find_listed_mapping,
        .begin_visit = begin_visit,
        .direct_path = direct_path,
        .identify_code = process.is_self ? identify_own_code : NULL,
        .find_jit_fde = process.is_self ? jit_find_fde : NULL,
        .find_jit_function = find_jit_function,
    };
    struct proc_path root = path_in(&process, "root");
    if (!process.is_self && (!file_is_same(root.text, "/") ||
                             !file_is_same(path_in(&process, "ns/mnt").text, "/proc/self/ns/mnt")))
        process.source.root = arena_strdup(&space->arena, root.text);
    process.remote = process.is_self ? NULL : remote_new(&space->arena);
    space->source = arena_copy(&space->arena, &process, sizeof process);
    space->unwinding.address_mask &= host_address_mask();
    if (!space->arena.exhausted)
        return space;
    clew_space_free(space);
    fail_no_memory(error);
    return NULL;
}

struct clew_space *process_space_new(int pid, int tid, const struct arch *arch,
                                     const clew_options *options, clew_error *error)
{
    return new_space((struct process_source){.pid = pid, .tid = tid}, arch, options, error);
}

struct remote_memory *process_space_move_on(struct clew_space *space, int tid)
{
    struct process_source *process = process_of(space->source);
    process->tid = tid;
    remote_forget(process->remote, tid);
    return process->remote;
}

clew_space *clew_space_self(const clew_options *options, clew_error *error)
{
    struct clew_space *space =
        new_space((struct process_source){.is_self = true}, HOST_ARCH, options, error);
    if (space) {
        space->unwinding.entry = getauxval(AT_ENTRY);
        space->unwinding.loader = getauxval(AT_BASE);
    }
    return space;
}
