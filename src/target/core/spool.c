#include "target/core/spool.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/sort.h"
#include "target/core/unpack.h"

#define PAGE (4 * KIB)
#define CHUNK (128 * KIB)

struct spool {
    struct arena arena;
    int fd;
    int64_t origin;
    int copy;
    const struct unpacker *unpacker;
    void *state;
    struct arena state_arena;
    struct vector passed_over; /* of struct range */
    bool has_holes;            /* where the stream had more than zeros */

    uint64_t taken; /* from the stream */
    struct span pending;
    uint64_t made;
    bool is_over;
    clew_error problem;
    uint8_t packed[CHUNK];
    uint8_t unpacked[CHUNK];
};

/* Not /tmp first, which is often memory. */
static int open_temporary(void)
{
    const char *folders[] = {secure_getenv("TMPDIR"), "/var/tmp", "/tmp"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        int fd = folders[i] ? open(folders[i], O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600) : -1;
        if (fd >= 0)
            return fd;
    }
    return memfd_create("core", MFD_CLOEXEC);
}

/* Adds to what is pending, which starts the buffer. False at the stream's end. */
static bool take_input(struct spool *spool)
{
    uint8_t *end = spool->packed + spool->pending.size;
    size_t room = CHUNK - spool->pending.size;
    for (;;) {
        ssize_t got = spool->origin < 0
                          ? read(spool->fd, end, room)
                          : pread(spool->fd, end, room, spool->origin + (off_t)spool->taken);
        if (got >= 0) {
            spool->taken += (size_t)got;
            spool->pending = (struct span){spool->packed, spool->pending.size + (size_t)got};
            return got > 0;
        }
        if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = spool->fd, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return fail_errno(&spool->problem, "cannot read");
    }
}

static void end_unpacking(struct spool *spool)
{
    if (spool->state && spool->unpacker->end)
        spool->unpacker->end(spool->state);
    spool->state = NULL;
    arena_release(&spool->state_arena);
}

static bool start(struct spool *spool)
{
    end_unpacking(spool);
    spool->taken = spool->made = 0;
    spool->pending = (struct span){spool->packed, 0};
    spool->problem = (clew_error){0};
    spool->is_over = true;
    while (spool->pending.size < LONGEST_MAGIC && take_input(spool))
        continue;
    const struct unpacker *unpacker = core_unpacker_for(spool->pending);
    spool->unpacker = unpacker ? unpacker : &copying_unpacker;
    if (spool->unpacker->lack)
        return fail(&spool->problem, CLEW_ERROR_UNSUPPORTED, spool->unpacker->lack);
    spool->state = spool->unpacker->begin(&spool->state_arena);
    spool->is_over = !spool->state;
    return spool->state || fail_no_memory(&spool->problem);
}

struct spool *spool_open(int fd, int64_t origin, clew_error *error)
{
    struct spool *spool = ARENA_NEW_OWNER(struct spool, arena);
    if (!spool) {
        fail_no_memory(error);
        return NULL;
    }
    spool->fd = fd;
    spool->origin = origin;
    spool->passed_over = vector_in(&spool->arena);
    spool->copy = open_temporary();
    if (spool->copy < 0)
        fail_errno(error, "cannot make a temporary file for it");
    else if (!start(spool))
        fail_with(error, spool->problem);
    else
        return spool;
    spool_close(spool);
    return NULL;
}

void spool_close(struct spool *spool)
{
    if (!spool)
        return;
    end_unpacking(spool);
    if (spool->copy >= 0)
        close(spool->copy);
    arena_release(&spool->arena);
}

void spool_pass_over(struct spool *spool, struct range offsets)
{
    const struct range *ranges = spool->passed_over.items;
    size_t count = spool->passed_over.count;
    /* Whole chunks only, so that reading a neighbour's edge does not start it over. */
    offsets = (struct range){align_up(offsets.start, CHUNK), align_down(offsets.end, CHUNK)};
    if (spool->origin >= 0 && offsets.start < offsets.end &&
        offsets.start >= (count ? ranges[count - 1].end : spool->made))
        VECTOR_PUSH(&spool->passed_over, offsets);
}

static bool is_passed_over(const struct spool *spool, uint64_t offset, size_t size)
{
    const struct range *ranges = spool->passed_over.items;
    size_t started =
        count_at_most(ranges, spool->passed_over.count, sizeof *ranges, offset + size - 1);
    return started && offset < ranges[started - 1].end;
}

/* Fills `unpacked`, unless the stream ends. */
static struct span unpack_chunk(struct spool *spool)
{
    struct flow flow = {.output = spool->unpacked, .room = CHUNK};
    while (flow.room && !spool->is_over) {
        size_t before = flow.room + spool->pending.size;
        flow.input = spool->pending;
        bool is_sound = spool->unpacker->step(spool->state, &flow);
        spool->pending = flow.input;
        bool is_stuck = flow.room + spool->pending.size == before;
        if (spool->state_arena.exhausted)
            spool->is_over = !fail_no_memory(&spool->problem);
        else if (!is_sound || (is_stuck && spool->pending.size))
            spool->is_over =
                !fail(&spool->problem, CLEW_ERROR_CORRUPT, "its compression is damaged");
        else if (is_stuck)
            spool->is_over = !take_input(spool);
    }
    return (struct span){spool->unpacked, CHUNK - flow.room};
}

static bool is_zero_page(struct span bytes, size_t offset)
{
    static const uint8_t zeros[PAGE];
    return span_equal(span_slice(bytes, offset, PAGE), (struct span){zeros, PAGE});
}

/* Returns how much of it is now in the copy. */
static size_t keep_chunk(struct spool *spool, struct span chunk)
{
    for (size_t start = 0, end; start < chunk.size; start = end + PAGE) {
        for (end = start; end < chunk.size && !is_zero_page(chunk, end);)
            end = min_u64(end + PAGE, chunk.size);
        while (start < end) {
            ssize_t written =
                pwrite(spool->copy, chunk.data + start, end - start, (off_t)(spool->made + start));
            if (written < 0 && errno != EINTR) {
                fail_errno(&spool->problem, "cannot copy it to a temporary file");
                spool->problem.remedy = "set TMPDIR to a folder with more room";
                spool->is_over = true;
                return start;
            }
            start += written > 0 ? (size_t)written : 0;
        }
    }
    return chunk.size;
}

size_t spool_read(struct spool *spool, uint64_t offset, void *buffer, size_t size)
{
    if (size && is_passed_over(spool, offset, size)) {
        spool->passed_over.count = 0;
        if (spool->has_holes)
            start(spool);
    }
    while (spool->made < offset + size && !spool->is_over) {
        struct span chunk = unpack_chunk(spool);
        bool is_wanted = !is_passed_over(spool, spool->made, 1);
        spool->has_holes |= !is_wanted;
        spool->made += is_wanted ? keep_chunk(spool, chunk) : chunk.size;
    }
    size = offset < spool->made ? min_u64(size, spool->made - offset) : 0;
    /* The file is as long as the stream so far only when it is told to be. */
    if (file_read_at(spool->copy, buffer, size, offset) == size)
        return size;
    return ftruncate(spool->copy, (off_t)spool->made) == 0
               ? file_read_at(spool->copy, buffer, size, offset)
               : 0;
}

const clew_error *spool_problem(const struct spool *spool)
{
    return spool->problem.status ? &spool->problem : NULL;
}
