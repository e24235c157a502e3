/* Memory that lasts until the command under way has ended, so that commands free nothing. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "cli/cli.h"

size_t scratch_mark(void);
void scratch_release(size_t mark);

/* Returns `thing`, on which `release` is called later. */
void *scratch_adopt(void *thing, void (*release)(void *));

char *scratch_copy(const char *bytes, size_t size);
char *scratch_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *scratch_format_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));

/* A clew_write_function that makes a scratch string in `*context`, which starts as "". */
bool to_scratch(void *context, const char *bytes, size_t size);

/* A copy that lasts until it is freed. */
char *lasting_copy(const char *text);

/* Frees what `*slot` held, and puts a lasting copy of `text`, or NULL, there. */
void replace_text(char **slot, const char *text);

/* A list of lasting copies, which ends with NULL unless it is empty. */
struct texts {
    char **items;
    size_t count;
};

void texts_add(struct texts *texts, const char *text);
void texts_add_all(struct texts *texts, const struct texts *more);
void texts_read(struct texts *texts, FILE *file); /* each line, without its LF or CRLF */
void texts_clear(struct texts *texts);

/* An empty list that is cleared with the scratch. */
struct texts *scratch_texts(void);

/* Closes the gap that item `index` leaves in an array. */
void remove_item(void *array, size_t *count, size_t index, size_t item_size);
