#include "profile/kernel.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "arch/host.h"
#include "base/number.h"
#include "base/sort.h"
#include "object/elf.h"

#define DEFAULT_LONGEST_CHAIN 127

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

/*
 * A recording does not state kernel.perf_event_max_stack. It is the default until a longer chain
 * shows otherwise, and then most likely what it is now.
 */
bool kernel_has_cut_chain(struct kernel *kernel, size_t length)
{
    if (length > DEFAULT_LONGEST_CHAIN && !kernel->raised_chain_limit) {
        const char *path = "/proc/sys/kernel/perf_event_max_stack";
        const char *text =
            kernel->is_running ? file_read_text(AT_FDCWD, path, &kernel->arena) : NULL;
        uint64_t limit = text ? parse_number(&text, 10) : 0;
        kernel->raised_chain_limit = limit >= length ? limit : UINT64_MAX;
    }
    return length ==
           (kernel->raised_chain_limit ? kernel->raised_chain_limit : DEFAULT_LONGEST_CHAIN);
}

static void open_listing(struct kernel *kernel, struct kernel_listing *listing, const char *path,
                         bool is_slow)
{
    listing->was_sought = true;
    listing->text = kallsyms_at(path, is_slow, &kernel->arena);
    const char *anchor = kernel->anchor_address ? kernel->anchor : NULL;
    uint64_t address = path ? kallsyms_address_of(&listing->text, anchor) : 0;
    listing->shift = anchor ? address - kernel->anchor_address : 0;
    listing->is_usable = address && !(listing->shift && kernel->is_assumed);
}

/* The kernel takes longer to write its listing than we take for a small recording. */
static struct kernel_listing *cached_listing(struct kernel *kernel,
                                             const struct sampled_files *files)
{
    /* A copy may be from another boot, so it is no use without an anchor. */
    if (!kernel->cached.was_sought && kernel->anchor_address)
        open_listing(kernel, &kernel->cached,
                     build_id_cache_path(files, kernel->build_id, "kallsyms", &kernel->arena),
                     false);
    return kernel->cached.is_usable ? &kernel->cached : NULL;
}

static struct kernel_listing *live_listing(struct kernel *kernel)
{
    if (!kernel->live.was_sought && kernel->is_running)
        open_listing(kernel, &kernel->live, "/proc/kallsyms", true);
    return kernel->live.is_usable ? &kernel->live : NULL;
}

/* The kernel moves as a whole from boot to boot, but its modules each go their own way. */
static struct kernel_listing *listing_for(struct kernel *kernel, const struct sampled_files *files,
                                          uint64_t address)
{
    struct kernel_listing *listing;
    if (range_holds(kernel->code, address))
        return (listing = cached_listing(kernel, files)) ? listing : live_listing(kernel);
    if ((listing = live_listing(kernel)) && listing->shift == 0)
        return listing;
    return (listing = cached_listing(kernel, files)) && listing->shift == 0 ? listing : NULL;
}

static void search_listing(struct kernel_listing *listing, struct vector *asked)
{
    struct kallsyms_query *queries = asked->items;
    if (!asked->count || !sort_by_key(queries, asked->count, sizeof *queries, asked->arena))
        return;
    kallsyms_search(&listing->text, queries, asked->count);
    for (size_t i = 0; i < asked->count; i++) {
        struct site *site = queries[i].context;
        site->symbol = queries[i].name;
        site->symbol_address = queries[i].start - listing->shift;
    }
}

void kernel_find_symbols(struct kernel *kernel, const struct sampled_files *files,
                         struct site *const *sites, size_t count)
{
    struct arena scratch = {0};
    struct vector of_cached = vector_in(&scratch);
    struct vector of_live = vector_in(&scratch);
    for (size_t i = 0; i < count; i++) {
        struct site *site = sites[i];
        site->symbol = site->file->lone_name;
        site->symbol_address = site->file->lone_start;
        const struct kernel_listing *listing =
            site->symbol ? NULL : listing_for(kernel, files, site->address);
        if (!listing)
            continue;
        struct kallsyms_query query = {.address = site->address + listing->shift, .context = site};
        VECTOR_PUSH(listing == &kernel->cached ? &of_cached : &of_live, query);
    }
    search_listing(&kernel->cached, &of_cached);
    search_listing(&kernel->live, &of_live);
    kernel->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
}
