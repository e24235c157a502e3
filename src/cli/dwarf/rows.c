/* `clew dwarf lines` and `cfi`. */
#include "cli/dwarf/command.h"

struct row_printer {
    struct dwarf_job *job;
    bool has_found;
    clew_line_row previous;
};

static void json_line_row(struct json *json, const clew_line_row *row)
{
    json_hex(json, "address", row->address, true);
    if (row->file)
        json_quoted(json, "file", row->file);
    json_number(json, "line", row->line);
    json_number(json, "column", row->column);
    if (row->discriminator)
        json_number(json, "discriminator", row->discriminator);
}

static void text_line_row(struct output *output, const clew_line_row *row)
{
    output_hex(output, row->address, 16);
    output_string(output, " ");
    output_text(output, row->file ? row->file : "??", CLEW_QUOTE_TERMINAL);
    output_string(output, ":");
    output_decimal(output, row->line);
    output_string(output, ":");
    output_decimal(output, row->column);
    if (row->discriminator) {
        output_string(output, " discriminator ");
        output_decimal(output, row->discriminator);
    }
}

static void print_mark(struct dwarf_job *job, bool is_set, const char *name)
{
    if (is_set && job->request->as_json) {
        json_flag(&job->json, name);
    } else if (is_set) {
        output_string(job->output, " ");
        output_string(job->output, name);
    }
}

static void end_result(struct dwarf_job *job)
{
    if (job->request->as_json)
        json_close(&job->json, '}');
    else
        output_string(job->output, "\n");
}

static bool print_line_row(void *context, const clew_line_row *row)
{
    struct row_printer *printer = context;
    struct dwarf_job *job = printer->job;
    printer->has_found = true;
    begin_result(job);
    if (job->request->as_json)
        json_line_row(&job->json, row);
    else
        text_line_row(job->output, row);
    print_mark(job, row->is_statement, "is_stmt");
    print_mark(job, row->starts_block, "basic_block");
    print_mark(job, row->ends_prologue, "prologue_end");
    print_mark(job, row->starts_epilogue, "epilogue_begin");
    print_mark(job, row->ends_sequence, "end_sequence");
    print_mark(job, row->is_dropped, "dropped");
    end_result(job);
    return true;
}

/* A row holds from its address up to the next row's. Those at the address itself are all shown. */
static bool print_if_at_address(void *context, const clew_line_row *row)
{
    struct row_printer *printer = context;
    uint64_t address = printer->job->request->address.value;
    const clew_line_row *previous = &printer->previous;
    if (!previous->ends_sequence && !previous->is_dropped &&
        (previous->address == address || (previous->address < address && address < row->address)))
        print_line_row(printer, previous);
    printer->previous = *row;
    return true;
}

bool dwarf_lines(struct dwarf_job *job)
{
    const struct dwarf_request *request = job->request;
    struct row_printer printer = {.job = job, .previous = {.ends_sequence = true}};
    clew_unit unit;
    if (request->source_file) {
        clew_dwarf_line_addresses(job->dwarf, request->source_file, request->source_line,
                                  print_line_row, &printer);
    } else if (request->address.is_given) {
        clew_unit_lines(clew_dwarf_unit_at(job->dwarf, request->address.value), print_if_at_address,
                        &printer);
    } else if (!request->unit.is_given) {
        clew_dwarf_lines(job->dwarf, print_line_row, &printer);
    } else if (clew_dwarf_unit(job->dwarf, request->unit.value, &unit) &&
               unit.root.tag != DW_TAG_type_unit && unit.root.tag != DW_TAG_partial_unit) {
        /* Those two borrow a table, for its files. */
        clew_unit_lines(unit.root, print_line_row, &printer);
    }
    return printer.has_found;
}

static void text_cfi_row(struct dwarf_job *job, const clew_cfi_row *row, bool is_first)
{
    struct output *output = job->output;
    if (is_first) {
        output_string(output, "FDE at ");
        output_hex(output, row->entry_offset, 1);
        output_string(output, " in ");
        output_string(output, row->section);
        output_string(output, ": [");
        output_hex(output, row->entry_start, 1);
        output_string(output, ", ");
        output_hex(output, row->entry_end, 1);
        output_string(output, "), returns to ");
        clew_write_register(job->module, row->return_column, to_output, output);
        output_string(output, row->is_signal_frame ? ", signal frame\n" : "\n");
    }
    output_string(output, "  ");
    output_hex(output, row->start, 1);
    output_string(output, " cfa=");
    clew_cfi_write_rule(job->module, &row->cfa, to_output, output);
    for (size_t i = 0; i < row->rule_count; i++) {
        output_string(output, " ");
        clew_write_register(job->module, row->rules[i].column, to_output, output);
        output_string(output, "=");
        clew_cfi_write_rule(job->module, &row->rules[i], to_output, output);
    }
}

static void json_cfi_row(struct dwarf_job *job, const clew_cfi_row *row)
{
    struct json *json = &job->json;
    struct text text = {0};
    json_quoted(json, "section", row->section);
    json_hex(json, "fde", row->entry_offset, true);
    json_hex(json, "start", row->start, true);
    json_hex(json, "end", row->end, true);
    json_wide_number(json, "return_column", row->return_column, false);
    print_mark(job, row->is_signal_frame, "signal_frame");
    clew_cfi_write_rule(job->module, &row->cfa, to_text, &text);
    json_text(json, "cfa", &text);
    json_open(json, "rules", '[');
    for (size_t i = 0; i < row->rule_count; i++) {
        json_open(json, NULL, '{');
        json_wide_number(json, "column", row->rules[i].column, false);
        clew_write_register(job->module, row->rules[i].column, to_text, &text);
        json_text(json, "register", &text);
        clew_cfi_write_rule(job->module, &row->rules[i], to_text, &text);
        json_text(json, "rule", &text);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static bool print_cfi_row(void *context, const clew_cfi_row *row)
{
    struct row_printer *printer = context;
    struct dwarf_job *job = printer->job;
    if (job->request->offset.is_given && job->request->offset.value != row->entry_offset)
        return true;
    begin_result(job);
    if (job->request->as_json)
        json_cfi_row(job, row);
    else
        text_cfi_row(job, row, row->is_first || !printer->has_found);
    end_result(job);
    printer->has_found = true;
    return true;
}

bool dwarf_cfi(struct dwarf_job *job)
{
    struct row_printer printer = {.job = job};
    if (job->request->address.is_given)
        clew_module_cfi_at(job->module, job->request->address.value, print_cfi_row, &printer);
    else
        clew_module_cfi(job->module, print_cfi_row, &printer);
    return printer.has_found;
}
