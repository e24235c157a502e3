/*
 * A flame graph in one SVG file. It holds every call as data, from which its script draws what is
 * wide enough to see at each zoom. The first view is drawn here too, for viewers that run no
 * script.
 */
#include "base/path.h"
#include "profile/formats.h"
#include "profile/numbers.h"

#define ROW_HEIGHT 18
#define HEADING_HEIGHT 64

/* As shares of the whole width. */
#define NARROWEST_BOX 2000
#define NARROWEST_LABEL 50

/* The text is printable UTF-8 already, but XML bars two more characters. */
static void write_xml(struct writer *writer, const char *text)
{
    for (;; text++) {
        size_t plain = strcspn(text, "<>&\xef");
        write_bytes(writer, text, plain);
        text += plain;
        if (!*text)
            return;
        if (*text != '\xef') {
            write_string(writer, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
        } else if (text[1] == '\xbf' && (text[2] == '\xbe' || text[2] == '\xbf')) {
            write_string(writer, "&#xfffd;");
            text += 2;
        } else {
            write_char(writer, *text);
        }
    }
}

/* A class of the style sheet. A name keeps its shade from graph to graph. */
static void write_colour(struct writer *writer, const struct name *name)
{
    static const char families[] = {
        [ORIGIN_PROGRAM] = 'p', [ORIGIN_KERNEL] = 'k', [ORIGIN_JIT] = 'j',
        [ORIGIN_NOWHERE] = 'l', [ORIGIN_LABEL] = 'l',  [ORIGIN_CUT] = 'c',
    };
    write_char(writer, families[name->origin]);
    write_char(writer, ' ');
    write_char(writer, 's');
    write_decimal(writer, (hash_bytes(0, span_of_string(name->text)) >> 32) % 6);
}

static const char *unit_of(const struct clew_profile *profile)
{
    return profile->request.by_period ? "events" : "samples";
}

/* An inner <svg> clips its label, whatever the width of the window. */
static void write_box(struct writer *writer, const struct call *call, uint64_t start,
                      uint64_t whole, const char *unit)
{
    write_string(writer, "<svg x=\"");
    write_percent(writer, start, whole, 0);
    write_string(writer, "\" y=\"");
    write_decimal(writer, (uint64_t)call->depth * ROW_HEIGHT);
    write_string(writer, "\" width=\"");
    write_percent(writer, call->total, whole, 0);
    write_string(writer, "\" height=\"18\" class=\"");
    write_colour(writer, call->name);
    write_string(writer, "\"><title>");
    write_xml(writer, call->name->text);
    write_string(writer, " (");
    write_decimal(writer, call->total);
    write_char(writer, ' ');
    write_string(writer, unit);
    write_string(writer, ", ");
    write_percent(writer, call->total, whole, 0);
    write_string(writer, ")</title><rect width=\"100%\" height=\"18\"/>");
    if (call->total >= whole / NARROWEST_LABEL) {
        write_string(writer, "<text x=\"4\" y=\"13\">");
        write_xml(writer, call->name->text);
        write_string(writer, "</text>");
    }
    write_string(writer, "</svg>\n");
}

static bool is_drawn(const struct calls *calls, const struct call *call)
{
    return call->total && call->total >= calls->total / NARROWEST_BOX;
}

static bool write_boxes(struct writer *writer, const struct calls *calls, const char *unit,
                        struct arena *scratch)
{
    uint64_t *starts = ARENA_ARRAY(scratch, uint64_t, calls->deepest + 2); /* the next, by depth */
    write_string(writer, "<svg id=\"boxes\" x=\"0.5%\" y=\"64\" width=\"99%\">\n");
    for (size_t i = 0; starts && i < calls->count; i++) {
        const struct call *call = &calls->items[i];
        if (is_drawn(calls, call))
            write_box(writer, call, starts[call->depth], calls->total, unit);
        starts[call->depth + 1] = starts[call->depth];
        starts[call->depth] += call->total;
    }
    write_string(writer, "</svg>\n");
    return starts != NULL;
}

/* As text and not as code, so that no name can ever be run. Neither holds a tab or a newline. */
static void write_data(struct writer *writer, const struct calls *calls, const struct vector *list)
{
    const struct name *const *names = list->items;
    write_string(writer, "<metadata id=\"names\">");
    for (size_t i = 0; i < list->count; i++) {
        write_xml(writer, names[i]->text);
        write_char(writer, '\t');
        write_colour(writer, names[i]);
        write_char(writer, '\t');
        write_xml(writer, names[i]->file ? path_base_name(names[i]->file->shown) : "");
        write_char(writer, '\n');
    }
    write_string(writer, "</metadata>\n<metadata id=\"calls\">");
    for (size_t i = 0; i < calls->count; i++) {
        const struct call *call = &calls->items[i];
        write_decimal(writer, call->name->id);
        write_char(writer, ' ');
        write_decimal(writer, call->depth);
        write_char(writer, ' ');
        write_decimal(writer, call->total);
        write_char(writer, '\n');
    }
    write_string(writer, "</metadata>\n");
}

static void write_heading(struct writer *writer, const struct calls *calls, const char *title,
                          const char *unit)
{
    uint64_t rows = 0;
    for (size_t i = 0; i < calls->count; i++)
        rows = is_drawn(calls, &calls->items[i]) ? max_u64(rows, calls->items[i].depth + 1) : rows;
    write_string(writer, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                         "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%\" height=\"");
    write_decimal(writer, HEADING_HEIGHT + (rows + 1) * ROW_HEIGHT);
    write_string(writer, "\" data-unit=\"");
    write_string(writer, unit);
    write_string(writer, "\">\n<style>");
    write_string(writer, flame_graph_style);
    write_string(writer, "</style>\n<rect id=\"paper\" width=\"100%\" height=\"100%\"/>\n"
                         "<text id=\"heading\" x=\"0.5%\" y=\"26\">");
    write_xml(writer, title);
    write_string(writer, ": ");
    write_decimal(writer, calls->total);
    write_char(writer, ' ');
    write_string(writer, unit);
    write_string(writer, "</text>\n<text id=\"details\" x=\"0.5%\" y=\"52\"/>\n");
}

bool write_flame_graph(struct writer *writer, const struct calls *calls,
                       const struct clew_profile *profile, struct arena *scratch)
{
    const char *title = printable_copy(path_base_name(profile->recording.name), scratch);
    if (!title)
        return false;
    write_heading(writer, calls, title, unit_of(profile));
    if (!write_boxes(writer, calls, unit_of(profile), scratch))
        return false;
    write_data(writer, calls, &profile->sites.names);
    write_string(writer, "<script><![CDATA[\n");
    write_string(writer, flame_graph_script);
    write_string(writer, "]]></script>\n</svg>\n");
    return true;
}
