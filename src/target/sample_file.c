#include "target/sample_file.h"

#include <elf.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_status.h"
#include "module/debug_info.h"
#include "module/search.h"
#include "target/deleted_mark.h"

#define RECORDED_DIGITS 40

static bool is_same_identity(const struct sampled_file *a, const struct sampled_file *b)
{
    return a->inode == b->inode && a->generation == b->generation &&
           is_same_text(a->path, b->path) && is_same_text(a->build_id, b->build_id);
}

struct sampled_file *sampled_file_intern(struct sampled_files *files,
                                         const struct sampled_file *identity, size_t size,
                                         struct arena *arena)
{
    uint64_t key = hash_word(identity->inode, identity->generation);
    key = hash_bytes(key, span_of_string(identity->path ? identity->path : ""));
    key = hash_bytes(key, span_of_string(identity->build_id ? identity->build_id : ""));
    struct sampled_file *file;
    while ((file = table_get(&files->by_identity, key)) && !is_same_identity(file, identity))
        key++;
    if (file || !(file = arena_alloc_zeroed(arena, 1, size)))
        return file;
    *file = *identity;
    file->path = arena_strdup(arena, identity->path);
    file->build_id = arena_strdup(arena, identity->build_id);
    return !arena->exhausted && table_put(&files->by_identity, key, file, arena) ? file : NULL;
}

bool is_recorded_build_id(const char *recorded, const char *actual)
{
    if (!recorded || !actual)
        return false;
    size_t size = strnlen(actual, strlen(recorded) == RECORDED_DIGITS ? RECORDED_DIGITS : KIB);
    return strncmp(recorded, actual, size) == 0 && !recorded[size + strspn(recorded + size, "0")];
}

const char *build_id_cache_path(const struct sampled_files *files, const char *build_id,
                                const char *name, struct arena *arena)
{
    if (!files->build_id_cache || !build_id || strlen(build_id) <= 2)
        return NULL;
    const char folder[] = {build_id[0], build_id[1], '/', '\0'};
    return ARENA_CONCAT(arena, files->build_id_cache, "/.build-id/", folder, build_id + 2, "/",
                        name);
}

struct attempt {
    struct sampled_file *wanted;
    const struct sampled_files *files;
    struct clew_module *module;
    struct arena scratch;
};

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* A linker makes a new file, often under the old number. `cp` keeps the inode, and writes in it. */
static bool is_same_inode(const struct attempt *attempt, const char *path)
{
    const struct sampled_file *wanted = attempt->wanted;
    struct timespec until = attempt->files->sampled_until;
    struct stat status;
    return stat(path, &status) == 0 && status.st_ino == wanted->inode &&
           !(until.tv_sec && is_later(status.st_mtim, until)) &&
           file_may_have_generation(path, wanted->generation);
}

static enum sampled_file_state judge(struct attempt *attempt, const struct module_file *file)
{
    const struct sampled_file *wanted = attempt->wanted;
    bool is_same;
    if (wanted->sought_build_id)
        is_same = is_recorded_build_id(wanted->sought_build_id,
                                       build_id_text(file->object.build_id, &attempt->scratch));
    else if (!file->path)
        return attempt->files->is_this_kernel ? SAMPLED_FILE_FOUND : SAMPLED_FILE_ABSENT;
    else if (wanted->inode && !file->root)
        is_same = is_same_inode(attempt, file->path);
    else
        return SAMPLED_FILE_UNCHECKED;
    return is_same ? SAMPLED_FILE_FOUND : SAMPLED_FILE_REBUILT;
}

static bool accept_file(struct attempt *attempt, struct module_file *file)
{
    enum sampled_file_state state = attempt->wanted->state = judge(attempt, file);
    if (state != SAMPLED_FILE_FOUND && state != SAMPLED_FILE_UNCHECKED) {
        file_unmap(&file->mapping);
        return false;
    }
    file->root = attempt->module->root;
    file->path = attempt->module->path;
    return module_set_program(attempt->module, file);
}

static bool try_path(struct attempt *attempt, const char *root, const char *path)
{
    struct module_file file = {.root = root, .path = path};
    return path && module_read_file(attempt->module, &file, &attempt->module->arena, NULL) &&
           accept_file(attempt, &file);
}

static bool try_own_vdso(struct attempt *attempt)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return false;
    struct span image = {(const uint8_t *)header,
                         header->e_shoff + (size_t)header->e_shnum * header->e_shentsize};
    struct module_file file = {0};
    return object_open(&file.object, image, &attempt->module->arena, NULL) &&
           accept_file(attempt, &file);
}

static const char *cached(struct attempt *attempt, const char *name)
{
    return build_id_cache_path(attempt->files, attempt->wanted->sought_build_id, name,
                               &attempt->scratch);
}

static bool find_program(struct attempt *attempt)
{
    const char *path = attempt->wanted->path;
    const char *sysroot = attempt->module->root;
    if (path[0] == '[')
        return try_path(attempt, NULL, cached(attempt, "vdso")) ||
               (strcmp(path, "[vdso]") == 0 && try_own_vdso(attempt));
    size_t size = size_before_deleted_mark(path);
    /* What has taken a deleted file's place may have its inode too, so only a build id will do. */
    bool may_be_in_place = !path[size] || attempt->wanted->sought_build_id;
    path = arena_string(&attempt->scratch, (struct span){(const uint8_t *)path, size});
    return (sysroot && try_path(attempt, sysroot, path)) ||
           (may_be_in_place && try_path(attempt, NULL, path)) ||
           try_path(attempt, NULL, cached(attempt, "elf"));
}

static enum verdict judge_debug_file(struct search *search, const struct module_file *file)
{
    return span_equal(search->module->program->object.build_id, file->object.build_id)
               ? FILE_IS_WANTED
               : FILE_IS_OF_OTHER_BUILD;
}

/* The cache keeps the debug file too, which outlives an upgrade and travels in `perf archive`. */
static void adopt_cached_debug_file(struct attempt *attempt)
{
    struct clew_module *module = attempt->module;
    const char *path = cached(attempt, "debug");
    struct workspace *work =
        path && access(path, R_OK) == 0 ? module_borrow_workspace(module) : NULL;
    if (!work)
        return;
    struct search search = {.module = module, .work = work, .judge = judge_debug_file};
    if (!module_local_debug_file(module, work)) {
        search_path(&search, path);
        module->local_file = search.found;
    }
    module_return_workspace(module, work);
}

void sampled_file_open(struct sampled_file *file, const struct sampled_files *files,
                       struct clew_space *space)
{
    file->state = file->path ? SAMPLED_FILE_ABSENT : SAMPLED_FILE_NONE;
    if (!file->path)
        return;
    file->sought_build_id = file->build_id || !files->find_build_id
                                ? file->build_id
                                : files->find_build_id(files->context, file->path);
    struct clew_module *module = module_new(files->sysroot, file->path, &space->options);
    struct attempt attempt = {.wanted = file, .files = files, .module = module};
    if (module && find_program(&attempt) && VECTOR_PUSH(&space->modules, module)) {
        adopt_cached_debug_file(&attempt);
        file->module = module;
    }
    space->visit.exhausted |= !module || module->arena.exhausted || attempt.scratch.exhausted;
    arena_release(&attempt.scratch);
    if (!file->module)
        clew_module_close(module);
}
