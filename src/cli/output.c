#include "cli/output.h"

#include <endian.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"

/* A turn's text should fit the buffer, so that its thread need not wait before the end. */
#define BYTES_PER_TURN (48 << 10)
#define SAMPLED_ITEMS 32
#define LEAST_ITEMS_FOR_THREADS 2048
#define MOST_THREADS 4

struct turns {
    item_printer *print;
    const void *context;
    size_t first_item;
    size_t item_count;
    size_t items_per_turn;
    atomic_size_t taken;
    atomic_size_t written;
};

static void write_all(const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(STDOUT_FILENO, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            if (errno != EPIPE)
                complain("cannot write the output: %s", strerror(errno));
            _exit(EXIT_FAILURE);
        }
    }
}

void output_flush(struct output *output)
{
    for (unsigned tries = 0; output->turns && output->turns->written != output->turn; tries++) {
        if (tries < 1000)
            sched_yield();
        else /* the reader is slow */
            usleep(1000);
    }
    write_all(output->buffer, output->used);
    output->used = 0;
}

void output_large(struct output *output, const char *bytes, size_t size)
{
    output_flush(output);
    if (size > sizeof output->buffer) {
        write_all(bytes, size);
        return;
    }
    memcpy(output->buffer, bytes, size);
    output->used = size;
}

static bool take_text(void *output, const char *bytes, size_t size)
{
    output_bytes(output, bytes, size);
    return true;
}

void output_text(struct output *output, const char *text, clew_quoting quoting)
{
    size_t size = clew_copy_text(output->buffer + output->used,
                                 sizeof output->buffer - output->used, text, quoting);
    if (size != SIZE_MAX)
        output->used += size;
    else
        clew_write_text(text, quoting, take_text, output);
}

/* Room for `size` bytes at the end of the buffer, counted as used. */
static char *claim(struct output *output, size_t size)
{
    if (size > sizeof output->buffer - output->used)
        output_flush(output);
    output->used += size;
    return output->buffer + output->used - size;
}

void output_decimal(struct output *output, uint64_t value)
{
    /* Most numbers are lines, whose lengths no branch could predict. */
    if (value < 10000) {
        unsigned zeros = 0U + (value < 1000) + (value < 100) + (value < 10);
        uint64_t digits =
            value / 1000 | value / 100 % 10 << 8 | value / 10 % 10 << 16 | value % 10 << 24;
        uint32_t text = htole32((uint32_t)(digits | 0x30303030) >> 8 * zeros);
        memcpy(claim(output, sizeof text), &text, sizeof text);
        output->used -= zeros;
        return;
    }
    output_decimal(output, value / 10);
    *claim(output, 1) = (char)('0' + value % 10);
}

void output_hex(struct output *output, uint64_t value, unsigned digits)
{
    size_t count = 16 - (size_t)__builtin_clzll(value | 1) / 4;
    count = count < digits ? digits : count;
    output_string(output, "0x");
    for (char *text = claim(output, count); count; value >>= 4)
        text[--count] = "0123456789abcdef"[value & 15];
}

static void take_turns(struct output *output, struct turns *turns)
{
    output->turns = turns;
    for (;;) {
        output->turn = turns->taken++;
        size_t first = turns->first_item + output->turn * turns->items_per_turn;
        if (first >= turns->item_count)
            break;
        for (size_t i = first; i < first + turns->items_per_turn && i < turns->item_count; i++)
            turns->print(turns->context, output, i);
        output_flush(output);
        turns->written++;
    }
    output->turns = NULL;
}

static void *take_turns_in_thread(void *turns)
{
    struct output *output = resize_array(NULL, 1, sizeof *output);
    output->used = 0;
    take_turns(output, turns);
    free(output);
    return NULL;
}

void output_items(struct output *output, size_t count, item_printer *print, const void *context)
{
    cpu_set_t cores;
    bool has_threads =
        count >= LEAST_ITEMS_FOR_THREADS && sched_getaffinity(0, sizeof cores, &cores) == 0;
    if (has_threads)
        output_flush(output);
    for (size_t i = 0; i < (has_threads ? SAMPLED_ITEMS : count); i++)
        print(context, output, i);
    if (!has_threads)
        return;
    struct turns turns = {.print = print,
                          .context = context,
                          .first_item = SAMPLED_ITEMS,
                          .item_count = count,
                          .items_per_turn =
                              1 + BYTES_PER_TURN / (1 + output->used / SAMPLED_ITEMS)};
    output_flush(output);
    pthread_t threads[MOST_THREADS];
    int started = 0;
    while (started + 1 < CPU_COUNT(&cores) && started + 1 < MOST_THREADS &&
           pthread_create(&threads[started], NULL, take_turns_in_thread, &turns) == 0)
        started++;
    take_turns(output, &turns);
    while (started)
        pthread_join(threads[--started], NULL);
}
