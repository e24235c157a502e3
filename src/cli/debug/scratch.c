#include "cli/debug/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/grow_array.h"

static struct adopted {
    void *thing;
    void (*release)(void *);
} * adopted;
static size_t adopted_count, adopted_capacity;

size_t scratch_mark(void)
{
    return adopted_count;
}

void scratch_release(size_t mark)
{
    while (adopted_count > mark) {
        adopted_count--;
        adopted[adopted_count].release(adopted[adopted_count].thing);
    }
}

void *scratch_adopt(void *thing, void (*release)(void *))
{
    if (adopted_count == adopted_capacity)
        adopted = grow_array(adopted, adopted_capacity++, sizeof *adopted);
    adopted[adopted_count++] = (struct adopted){thing, release};
    return thing;
}

char *scratch_copy(const char *bytes, size_t size)
{
    char *copy = memcpy(resize_array(NULL, size + 1, 1), bytes, size);
    copy[size] = '\0';
    return scratch_adopt(copy, free);
}

char *scratch_format_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        text = lasting_copy("<out of memory>");
    return scratch_adopt(text, free);
}

char *scratch_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = scratch_format_list(format, arguments);
    va_end(arguments);
    return text;
}

bool to_scratch(void *context, const char *bytes, size_t size)
{
    const char **text = context;
    const char *head = *text;
    bool is_newest = adopted_count && adopted[adopted_count - 1].thing == head;
    adopted_count -= is_newest;
    *text = scratch_format("%s%.*s", head, (int)size, bytes);
    if (is_newest)
        free((char *)head);
    return true;
}

char *lasting_copy(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(resize_array(NULL, size, 1), text, size);
}

void replace_text(char **slot, const char *text)
{
    char *copy = text ? lasting_copy(text) : NULL;
    free(*slot);
    *slot = copy;
}

void texts_add(struct texts *texts, const char *text)
{
    texts->items = grow_array(texts->items, texts->count + 1, sizeof *texts->items);
    texts->items[texts->count++] = lasting_copy(text);
    texts->items[texts->count] = NULL;
}

void texts_add_all(struct texts *texts, const struct texts *more)
{
    for (size_t i = 0; i < more->count; i++)
        texts_add(texts, more->items[i]);
}

void texts_read(struct texts *texts, FILE *file)
{
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size; (size = getline(&line, &capacity, file)) > 0;) {
        size -= line[size - 1] == '\n';
        size -= size && line[size - 1] == '\r';
        line[size] = '\0';
        texts_add(texts, line);
    }
    free(line);
}

void texts_clear(struct texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        free(texts->items[i]);
    free(texts->items);
    *texts = (struct texts){0};
}

static void free_texts(void *texts)
{
    texts_clear(texts);
    free(texts);
}

struct texts *scratch_texts(void)
{
    struct texts *texts = resize_array(NULL, 1, sizeof *texts);
    *texts = (struct texts){0};
    return scratch_adopt(texts, free_texts);
}

void remove_item(void *array, size_t *count, size_t index, size_t item_size)
{
    char *item = (char *)array + index * item_size;
    memmove(item, item + item_size, (--*count - index) * item_size);
}
