/* The rows of line programs, and the addresses of a line. */
#include "query/line_rows.h"

#include "base/path.h"
#include "dwarf/line_program.h"

static bool visit_rows(struct query *query, struct unit *unit, clew_line_visitor *visit,
                       void *context)
{
    const struct line_header *header = unit_line_header(unit, query->work);
    if (!header || header->unit->dwarf->is_overdrawn)
        return true;
    struct dwarf *file = header->unit->dwarf;
    dwarf_charge_once(file, DEBUG_LINE, header->unit->lines_offset, cursor_left(&header->program),
                      0);
    struct line_advances advances;
    line_advances_init(&advances, header);
    struct cursor program = header->program;
    struct line_row row = {0};
    struct line_marks marks = {0};
    clew_line_row last = {.ends_sequence = true};
    for (;;) {
        if (last.ends_sequence) {
            row = FIRST_LINE_ROW;
            marks = (struct line_marks){.is_statement = header->default_is_statement};
        }
        enum line_event event = line_run_marked(header, &advances, &program, &row, &marks);
        if (event == LINE_PROGRAM_END)
            break;
        last = (clew_line_row){
            .address = row.address,
            .file = unit_file_path(unit, row.file, query->work),
            .line = row.line,
            .column = row.column,
            .discriminator = row.discriminator,
            .is_statement = marks.is_statement,
            .starts_block = marks.starts_block,
            .ends_prologue = marks.ends_prologue,
            .starts_epilogue = marks.starts_epilogue,
            .ends_sequence = event == LINE_SEQUENCE_END,
            .is_dropped =
                last.ends_sequence ? !dwarf_is_live_code(file, row.address) : last.is_dropped,
        };
        if (!visit(context, &last))
            return false;
    }
    if (program.failed || !last.ends_sequence)
        dwarf_forgive(file, DEBUG_LINE, header->unit->lines_offset,
                      "the line program ends inside a sequence");
    return true;
}

void clew_unit_lines(clew_die die, clew_line_visitor *visit, void *context)
{
    struct query query;
    if (!query_begin(&query, die.dwarf))
        return;
    visit_rows(&query, die.unit, visit, context);
    query_end(&query);
}

bool has_unseen_lines(struct unit *unit, struct table *seen, struct arena *arena)
{
    if (!unit || unit_is_of_a_type(unit) || unit->type == DW_UT_partial)
        return false;
    const struct unit *home = unit_home(unit);
    uint64_t key = hash_word(0, (uintptr_t)home->dwarf) ^ home->lines_offset;
    return !table_get(seen, key) && table_put(seen, key, unit, arena);
}

static bool path_ends_with(const char *path, const char *tail)
{
    if (!path || strlen(path) < strlen(tail))
        return false;
    const char *start = path + strlen(path) - strlen(tail);
    return strcmp(start, tail) == 0 && (start == path || start[-1] == '/' || start[-1] == '\\');
}

static bool has_file(struct query *query, struct unit *unit, const char *tail)
{
    const struct line_header *header = unit_line_header(unit, query->work);
    const char *base_name = path_base_name(tail);
    for (size_t i = 0; header && i < header->file_count; i++) {
        /* The name alone rules out nearly all, and saves joining their paths. */
        if (path_ends_with(value_string(header->unit, header->files[i].name, query->work),
                           base_name) &&
            path_ends_with(unit_file_path(unit, i, query->work), tail))
            return true;
    }
    return false;
}

/* Each table once; unless `file` is empty, only those that name it. */
static void visit_tables(clew_dwarf *dwarf, const char *file, clew_line_visitor *visit,
                         void *context)
{
    struct query query;
    if (!query_begin(&query, dwarf))
        return;
    struct table seen = {0};
    struct unit *unit;
    for (size_t i = 0; query_unit(&query, i, &unit); i++) {
        if (has_unseen_lines(unit, &seen, &query.work->scratch) &&
            (!*file || has_file(&query, unit, file)) && !visit_rows(&query, unit, visit, context))
            break;
    }
    query_end(&query);
}

void clew_dwarf_lines(clew_dwarf *dwarf, clew_line_visitor *visit, void *context)
{
    visit_tables(dwarf, "", visit, context);
}

struct line_search {
    const char *file;
    uint32_t line;
    clew_line_visitor *visit;
    void *context;
    clew_line_row last; /* statement */
};

static bool take_if_first_of_run(void *context, const clew_line_row *row)
{
    struct line_search *search = context;
    if (!row->is_statement && !row->ends_sequence)
        return true;
    clew_line_row last = search->last;
    search->last = *row;
    bool is_wanted = (row->line != last.line || row->file != last.file || last.ends_sequence) &&
                     (!search->line || row->line == search->line) && !row->ends_sequence &&
                     !row->is_dropped && path_ends_with(row->file, search->file);
    return !is_wanted || search->visit(search->context, row);
}

void clew_dwarf_line_addresses(clew_dwarf *dwarf, const char *file, uint32_t line,
                               clew_line_visitor *visit, void *context)
{
    struct line_search search = {file, line, visit, context, {0}};
    visit_tables(dwarf, file, take_if_first_of_run, &search);
}
