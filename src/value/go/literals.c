/* Strings and floats, as Go's strconv writes them. */
#include <math.h>
#include <stdlib.h>

#include "base/escape.h"
#include "value/go/go.h"
#include "value/print.h"

#define BYTES_PER_READ 256
#define LONGEST_CHARACTER 4

void go_print_rest(struct printer *printer, uint64_t count)
{
    write_string(printer->writer, "...+");
    write_decimal(printer->writer, count);
    write_string(printer->writer, " more");
}

static void write_quoted(struct writer *writer, struct span text)
{
    static const char special[] = "\a\b\f\n\r\t\v\\\"";
    static const char letters[] = "abfnrtv\\\"";
    size_t start = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *found = memchr(special, text.data[i], sizeof special - 1);
        if (!found)
            continue;
        write_escaped_span(writer, span_slice(text, start, i - start));
        write_char(writer, '\\');
        write_char(writer, letters[found - special]);
        start = i + 1;
    }
    write_escaped_span(writer, span_from(text, start));
}

static bool is_continuation(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

void go_print_string(struct printer *printer, clew_value *bytes)
{
    uint64_t length = bytes->type->length;
    uint64_t shown = min_u64(length, printer->options.most_elements);
    uint64_t done = 0;
    while (done < shown && (done == 0 || !printer_is_full(printer))) {
        /* A little more is read, so that no character is cut in two. */
        uint8_t text[BYTES_PER_READ + LONGEST_CHARACTER - 1];
        size_t size = min_u64(shown - done, BYTES_PER_READ);
        size_t read = min_u64(length - done, size + LONGEST_CHARACTER - 1);
        clew_value_state state = value_read(bytes, done, text, read);
        if (state && done == 0) {
            print_absence(printer, bytes, state);
            return;
        }
        if (state)
            break;
        while (size < read && is_continuation(text[size]))
            size++;
        write_string(printer->writer, done ? "" : "\"");
        write_quoted(printer->writer, (struct span){text, size});
        done += size;
    }
    write_string(printer->writer, done ? "" : "\"");
    if (done < length)
        go_print_rest(printer, length - done);
    write_char(printer->writer, '"');
}

/* `text` is as %g writes it, with an exponent. */
static void write_without_exponent(struct writer *writer, const char *text, const char *exponent)
{
    char digits[32];
    long count = 0;
    for (; text < exponent; text++) {
        if (*text == '-')
            write_char(writer, '-');
        else if (*text != '.')
            digits[count++] = *text;
    }
    long point = strtol(exponent + 1, NULL, 10) + 1;
    for (long i = point > 0 ? 0 : point - 1; i < point || i < count; i++) {
        if (i == point)
            write_char(writer, '.');
        write_bytes(writer, i >= 0 && i < count ? &digits[i] : "0", 1);
    }
}

void go_print_real(struct printer *printer, long double real, uint64_t size)
{
    if (!isfinite(real)) {
        write_string(printer->writer, isnan(real) ? "NaN" : real > 0 ? "+Inf" : "-Inf");
        return;
    }
    char text[32];
    struct writer writer = writer_to_string(text, sizeof text);
    print_shortest_real(&(struct printer){.writer = &writer}, real, size);
    const char *exponent = strchr(writer_string(&writer), 'e');
    if (exponent)
        write_without_exponent(printer->writer, text, exponent);
    else
        write_string(printer->writer, text);
}
