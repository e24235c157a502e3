#include "target/remote_memory.h"

#include <sys/uio.h>

/* A walk moves up its stack, and a list along the heap, so a miss after the page before reads on.
 */
#define PAGES_AHEAD 4

struct remote_memory *remote_new(struct arena *arena)
{
    struct remote_memory *memory = ARENA_NEW(arena, struct remote_memory);
    if (memory)
        memory->pages = arena_alloc(arena, REMOTE_PAGE_COUNT * REMOTE_PAGE);
    return memory && memory->pages ? memory : NULL;
}

/* Returns how much it read: it stops at the first page that it cannot. */
static size_t read_directly(const struct remote_memory *memory, uint64_t address, void *buffer,
                            size_t size)
{
    struct iovec local = {buffer, size};
    struct iovec remote = {(void *)address, size};
    ssize_t got = process_vm_readv(memory->tid, &local, 1, &remote, 1, 0);
    if (got <= 0)
        return 0;
    if (memory->restore)
        memory->restore(memory->context, address, buffer, (size_t)got);
    return (size_t)got;
}

static bool has_page(const struct remote_memory *memory, uint64_t number)
{
    size_t place = number % REMOTE_PAGE_COUNT;
    return (memory->present >> place & 1) && memory->page_numbers[place] == number;
}

static bool fetch_page(struct remote_memory *memory, uint64_t number)
{
    size_t place = number % REMOTE_PAGE_COUNT;
    size_t count =
        has_page(memory, number - 1) ? min_u64(PAGES_AHEAD, REMOTE_PAGE_COUNT - place) : 1;
    count = read_directly(memory, number * REMOTE_PAGE, memory->pages[place], count * REMOTE_PAGE) /
            REMOTE_PAGE;
    for (size_t i = 0; i < count; i++) {
        memory->present |= (uint64_t)1 << (place + i);
        memory->page_numbers[place + i] = number + i;
    }
    return count > 0;
}

bool remote_read(struct remote_memory *memory, uint64_t address, void *buffer, size_t size)
{
    if (size > REMOTE_PAGE)
        return read_directly(memory, address, buffer, size) == size;
    for (size_t done = 0; done < size;) {
        uint64_t number = (address + done) / REMOTE_PAGE;
        size_t offset = (address + done) % REMOTE_PAGE;
        size_t part = min_u64(size - done, REMOTE_PAGE - offset);
        if (!has_page(memory, number) && !fetch_page(memory, number))
            return false;
        memcpy((uint8_t *)buffer + done, memory->pages[number % REMOTE_PAGE_COUNT] + offset, part);
        done += part;
    }
    return true;
}
