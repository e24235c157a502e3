#include "value/print.h"

#include "base/escape.h"
#include "query/types.h"
#include "symbolize/demangle.h"
#include "value/memory.h"
#include "value/number.h"
#include "value/pieces.h"
#include "value/symbols.h"

#define MOST_COMPARED (8 * MIB)
#define DEEPEST 200

struct trail {
    const struct trail *outer;
    uint64_t address;
    const struct type *type;
};

const struct punctuation c_punctuation = {"{", "}", " = ", "[", "] = ", false, false};

bool printer_is_full(const struct printer *printer)
{
    return printer->writer->failed ||
           printer->flushed + printer->writer->used >= printer->options.most_bytes;
}

void print_type_name(struct printer *printer, const struct type *type)
{
    struct sink_writer escaper;
    write_type_name(escaping_writer(&escaper, printer->writer), type);
    writer_flush(&escaper.writer);
}

void print_symbol_at(struct printer *printer, clew_target *target, uint64_t address)
{
    struct symbol symbol;
    if (!target_symbol_at(target, address, &symbol) ||
        (!symbol.size && symbol.kind != SYMBOL_FUNCTION && symbol.address != address))
        return;
    const char *name = demangle(symbol.name, value_arena(target), DEMANGLE_WITHOUT_MALLOC);
    write_string(printer->writer, " <");
    struct span shown = span_of_string(name);
    /* gcc numbers a function's statics: `calls.0`. */
    const char *dot = symbol.kind == SYMBOL_DATA ? strrchr(name, '.') : NULL;
    if (dot && dot != name && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")])
        shown.size = (size_t)(dot - name);
    write_escaped_span(printer->writer, shown);
    if (address != symbol.address) {
        write_char(printer->writer, '+');
        write_decimal(printer->writer, address - symbol.address);
    }
    write_char(printer->writer, '>');
}

void print_absence(struct printer *printer, clew_value *value, clew_value_state state)
{
    static const char *const reasons[] = {
        [CLEW_VALUE_OPTIMIZED_OUT] = "<optimized out",
        [CLEW_VALUE_UNREADABLE] = "<error: Cannot access memory",
        [CLEW_VALUE_UNAVAILABLE] = "<unavailable",
        [CLEW_VALUE_SYNTHETIC] = "<synthetic pointer",
    };
    write_string(printer->writer, reasons[state]);
    struct piece first = piece_at(value, 0, 1);
    if (state == CLEW_VALUE_UNREADABLE && first.kind == PIECE_MEMORY) {
        write_string(printer->writer, " at address ");
        write_hex(printer->writer, first.number, 1);
    }
    write_char(printer->writer, '>');
}

/* The array equals itself, moved by one element, for as long as the run lasts. */
uint64_t count_repeats(struct printer *printer, clew_value *array, uint64_t index)
{
    uint64_t width = array->type->bare->target->size;
    uint64_t most = array->type->length - index;
    if (!width)
        return most;
    uint64_t size = min_u64(most - 1, MOST_COMPARED) * width;
    uint64_t same = 0;
    for (size_t step = 8; same < size && printer->compared < MOST_COMPARED; step *= 2) {
        uint8_t own[4 * KIB], next[4 * KIB];
        step = min_u64(min_u64(step, sizeof own), size - same);
        if (value_read(array, index * width + same, own, step) ||
            value_read(array, (index + 1) * width + same, next, step))
            break;
        printer->compared += step;
        if (memcmp(own, next, step) != 0) {
            for (size_t i = 0; own[i] == next[i]; i++)
                same++;
            break;
        }
        same += step;
    }
    return 1 + same / width;
}

void print_repeats(struct printer *printer, uint64_t count)
{
    write_string(printer->writer, " <repeats ");
    write_decimal(printer->writer, count);
    write_string(printer->writer, " times>");
}

struct listing {
    struct printer *printer;
    const struct punctuation *marks;
    uint64_t count;
    bool has_lines;
    const struct members *members; /* if they are what is listed */
};

static void start_line(struct printer *printer)
{
    write_char(printer->writer, '\n');
    write_repeated(printer->writer, ' ', 2 * (size_t)printer->indent);
}

static bool start_item(struct listing *listing, bool is_named)
{
    struct printer *printer = listing->printer;
    if (printer_is_full(printer) ||
        (listing->count >= printer->options.most_elements && !listing->members)) {
        write_string(printer->writer, "...");
        return false;
    }
    if (is_named && (printer->options.flags & CLEW_PRINT_PRETTY) && !listing->has_lines) {
        listing->has_lines = true;
        printer->indent++;
    }
    write_string(printer->writer, !listing->count ? "" : listing->has_lines ? "," : ", ");
    if (listing->has_lines)
        start_line(printer);
    listing->count++;
    return true;
}

/* After one element that cannot be read, the rest would only say the same. */
static bool goes_on_after(struct printer *printer, clew_value *element)
{
    bool is_readable = clew_value_state_of(element) != CLEW_VALUE_UNREADABLE;
    write_string(printer->writer, is_readable ? "" : "...");
    return is_readable;
}

static bool print_child(void *context, clew_child child)
{
    struct listing *listing = context;
    struct printer *printer = listing->printer;
    const struct punctuation *marks = listing->marks;
    bool is_named = child.name && child.name[0] && marks->after_name;
    if (!start_item(listing, is_named || child.key))
        return false;
    if (child.key) {
        write_string(printer->writer, marks->before_key);
        print_value(printer, child.key);
        write_string(printer->writer, marks->after_key);
    } else if (marks->numbers_elements) {
        write_char(printer->writer, '[');
        write_decimal(printer->writer, listing->count - 1);
        write_string(printer->writer, "] = ");
    } else if (is_named) {
        bool is_base = listing->members && !child.value->name;
        write_string(printer->writer, is_base ? "<" : "");
        write_escaped(printer->writer, child.name);
        write_string(printer->writer, is_base ? ">" : "");
        write_string(printer->writer, marks->after_name);
    }
    print_value(printer, child.value);
    return child.name || goes_on_after(printer, child.value);
}

static void print_folded(struct listing *listing, clew_value *array)
{
    struct printer *printer = listing->printer;
    for (uint64_t i = 0; i < array->type->length && start_item(listing, false); i++) {
        clew_value *element = clew_value_element(array, (int64_t)i);
        print_value(printer, element);
        if (!goes_on_after(printer, element))
            break;
        uint64_t count = count_repeats(printer, array, i);
        if (count > MOST_REPEATS) {
            print_repeats(printer, count);
            listing->count += MOST_REPEATS - 1;
            i += count - 1;
        }
    }
}

static bool uses_view(const struct printer *printer, const clew_value *value)
{
    return value->type->view && !(printer->options.flags & CLEW_PRINT_RAW);
}

static void list_children(struct printer *printer, clew_value *value,
                          const struct punctuation *marks, bool is_as_stored)
{
    struct listing listing = {.printer = printer, .marks = marks};
    struct visit visit = {.keeps_none = true, .visitor = print_child, .context = &listing};
    if (is_as_stored && kind_is_record(value->type->kind))
        listing.members = type_members(value->target, value->type);
    write_string(printer->writer, marks->open);
    if (printer->depth > printer->options.most_depth)
        write_string(printer->writer, "...");
    else if (marks->folds_repeats && value->type->kind == CLEW_KIND_ARRAY)
        print_folded(&listing, value);
    else if (is_as_stored)
        value_each_stored_child(value, &visit);
    else
        value_each_child(value, &visit);
    if (listing.has_lines) {
        printer->indent--;
        start_line(printer);
    }
    write_string(printer->writer, marks->close);
}

void print_children(struct printer *printer, clew_value *value, const struct punctuation *marks)
{
    if (value)
        list_children(printer, value, marks, !uses_view(printer, value));
}

void print_stored_children(struct printer *printer, clew_value *value,
                           const struct punctuation *marks)
{
    list_children(printer, value, marks, true);
}

void print_pointee(struct printer *printer, clew_value *pointee)
{
    struct trail trail = {.outer = printer->trail, .type = pointee ? pointee->type->bare : NULL};
    bool has_address = clew_value_address(pointee, &trail.address);
    for (const struct trail *seen = printer->trail; seen && has_address; seen = seen->outer) {
        if (seen->address == trail.address && seen->type == trail.type) {
            write_string(printer->writer, "<cycle>");
            return;
        }
    }
    printer->trail = &trail;
    print_value(printer, pointee);
    printer->trail = trail.outer;
}

static bool print_by_view(struct printer *printer, clew_value *value)
{
    const struct view *view = value->type->view;
    if (view->print)
        return view->print(printer, value);
    clew_value *characters =
        view->kind == CLEW_KIND_STRING && view->as_array ? view->as_array(value) : NULL;
    if (characters)
        print_string(printer, characters);
    return characters != NULL;
}

static bool is_aggregate(clew_value *value)
{
    clew_value_kind kind = clew_value_kind_of(value_referent(value));
    return kind >= CLEW_KIND_ARRAY && kind != CLEW_KIND_STRING;
}

void print_value(struct printer *printer, clew_value *value)
{
    if (!value) {
        write_string(printer->writer, "<unavailable>");
        return;
    }
    clew_value_kind kind = clew_value_kind_of(value);
    if (printer->depth > printer->options.most_depth + 1 ||
        ((printer->options.flags & CLEW_PRINT_BRIEF) && is_aggregate(value))) {
        write_string(printer->writer, "...");
        return;
    }
    clew_mark mark = clew_target_mark(value->target);
    const struct language *language = value->type->language;
    clew_value_state state = clew_value_state_of(value);
    printer->depth++;
    if (state && !(state == CLEW_VALUE_SYNTHETIC && kind == CLEW_KIND_REFERENCE))
        print_absence(printer, value, state);
    else if (!(uses_view(printer, value) && print_by_view(printer, value)) &&
             !(language->print && language->print(printer, value)))
        print_as_c(printer, value);
    printer->depth--;
    clew_target_release(value->target, mark);
}

struct gathered {
    struct printer printer;
    struct vector text;
};

static bool gather(void *context, const char *bytes, size_t size)
{
    struct gathered *gathered = context;
    gathered->printer.flushed += size;
    return vector_sink(&gathered->text, bytes, size);
}

static clew_print_options with_defaults(const clew_print_options *given)
{
    clew_print_options options = given ? *given : (clew_print_options){0};
    options.most_elements = options.most_elements ? options.most_elements : 200;
    options.most_depth = options.most_depth ? (uint32_t)min_u64(options.most_depth, DEEPEST) : 20;
    options.most_bytes = options.most_bytes ? options.most_bytes : 8 * KIB;
    return options;
}

const char *clew_value_format(clew_value *value, const clew_print_options *options)
{
    if (!value)
        return NULL;
    /* Printing rewinds the values' arena, so the text grows in another. */
    struct arena scratch = {0};
    struct sink_writer out;
    struct gathered gathered = {{.options = with_defaults(options)}, vector_in(&scratch)};
    struct writer *writer = gathered.printer.writer = sink_writer_open(&out, gather, &gathered);
    print_pointee(&gathered.printer, value);
    struct span text = {(const uint8_t *)writer->buffer, writer->used};
    if (gathered.text.count && writer_flush(writer))
        text = (struct span){gathered.text.items, gathered.text.count};
    const char *kept = writer->failed ? NULL : arena_string(value_arena(value->target), text);
    arena_release(&scratch);
    return kept;
}
