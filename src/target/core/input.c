#include "target/core/input.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/table.h"
#include "target/core/unpack.h"

static bool begin(struct core_input *input, clew_error *error)
{
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return fail_errno(error, "cannot open");
    input->owner = status.st_uid;
    input->size = UINT64_MAX;
    off_t origin = S_ISREG(status.st_mode) ? lseek(input->fd, 0, SEEK_CUR) : -1;
    uint8_t magic[LONGEST_MAGIC];
    size_t size = origin < 0 ? 0 : file_read_at(input->fd, magic, sizeof magic, (uint64_t)origin);
    if (size && !core_unpacker_for((struct span){magic, size})) {
        input->origin = (uint64_t)origin;
        input->size = (uint64_t)(status.st_size - origin);
        return true;
    }
    input->spool = spool_open(input->fd, origin, error);
    return input->spool != NULL;
}

struct core_input *input_open(const clew_core_request *request, clew_error *error)
{
    struct core_input *input = ARENA_NEW_OWNER(struct core_input, arena);
    if (!input) {
        fail_no_memory(error);
        return NULL;
    }
    input->blocks = arena_alloc(&input->arena, INPUT_BLOCK_COUNT * INPUT_BLOCK);
    input->fd = request->path ? open(request->path, O_RDONLY | O_CLOEXEC | O_NOCTTY)
                              : fcntl(request->fd, F_DUPFD_CLOEXEC, 0);
    if (input->blocks ? begin(input, error) : fail_no_memory(error))
        return input;
    input_close(input);
    return NULL;
}

void input_close(struct core_input *input)
{
    spool_close(input->spool);
    if (input->fd >= 0)
        close(input->fd);
    arena_release(&input->arena);
}

static size_t read_uncached(struct core_input *input, uint64_t offset, void *buffer, size_t size)
{
    return input->spool ? spool_read(input->spool, offset, buffer, size)
                        : file_read_at(input->fd, buffer, size, input->origin + offset);
}

size_t input_read(struct core_input *input, uint64_t offset, void *buffer, size_t size)
{
    if (offset > INT64_MAX / 2 || size > INT64_MAX / 2)
        return 0;
    uint64_t start = align_down(offset, INPUT_BLOCK);
    if (offset + size > start + INPUT_BLOCK)
        return read_uncached(input, offset, buffer, size);
    /* Threads' stacks are a power of two apart, and must not all want one place. */
    size_t place = hash_word(0, start) >> 32 & (INPUT_BLOCK_COUNT - 1);
    struct range *cached = &input->cached[place];
    uint8_t *block = input->blocks + place * INPUT_BLOCK;
    if (!range_holds(*cached, offset))
        *cached = (struct range){start, start + read_uncached(input, start, block, INPUT_BLOCK)};
    size = range_holds(*cached, offset) ? min_u64(size, cached->end - offset) : 0;
    memcpy(buffer, block + (offset - start), size);
    return size;
}

const clew_error *input_problem(const struct core_input *input)
{
    return input->spool ? spool_problem(input->spool) : NULL;
}
