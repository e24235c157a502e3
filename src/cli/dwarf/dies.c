/* `clew dwarf find`, `dump` and `verify`. */
#include "cli/dwarf/command.h"

static void print_die(struct dwarf_job *job, clew_die die, unsigned flags)
{
    begin_result(job);
    if (job->request->as_json) {
        clew_unit unit = clew_die_unit(die);
        json_quoted(&job->json, "path", unit.path);
        json_quoted(&job->json, "section", unit.section);
        json_die(&job->json, die, flags);
        json_close(&job->json, '}');
        return;
    }
    /* Offsets start again in each file and section. */
    clew_unit unit = clew_die_unit(die);
    clew_unit first;
    if (clew_dwarf_unit(job->dwarf, 0, &first) && first.root.tag &&
        (unit.path != first.path || unit.section != first.section || unit.skeleton.tag)) {
        output_string(job->output, "in ");
        output_string(job->output, unit.section);
        output_string(job->output, " of ");
        output_text(job->output, unit.path, CLEW_QUOTE_TERMINAL);
        output_string(job->output, "\n");
    }
    job->has_failed |= !clew_die_dump(die, flags, to_output, job->output);
    output_string(job->output, "\n");
}

bool dwarf_find(struct dwarf_job *job)
{
    clew_error error;
    clew_dies *dies = clew_dwarf_find(job->dwarf, &job->request->search, &error);
    if (!dies) {
        complain_of(&error);
        job->has_failed = true;
        return false;
    }
    for (size_t i = 0; i < dies->count; i++)
        print_die(job, dies->items[i], job->request->dump_flags);
    bool has_found = dies->count > 0;
    clew_dies_free(dies);
    return has_found;
}

static void print_unit_header(struct output *output, size_t index, const clew_unit *unit,
                              bool shows_offsets)
{
    const char *type = clew_dwarf_unit_type_name(unit->type);
    output_string(output, "unit ");
    output_decimal(output, index);
    output_string(output, ": ");
    output_string(output, type ? type : "unknown type");
    output_string(output, ", version ");
    output_decimal(output, unit->version);
    output_string(output, unit->offset_size == 8 ? ", 64-bit, address size " : ", address size ");
    output_decimal(output, unit->address_size);
    if (shows_offsets && unit->signature) {
        output_string(output, ", signature ");
        output_hex(output, unit->signature, 16);
    }
    if (shows_offsets) {
        output_string(output, ", at ");
        output_hex(output, unit->offset, 1);
        output_string(output, " in ");
        output_string(output, unit->section);
        output_string(output, " of ");
        output_text(output, unit->path, CLEW_QUOTE_TERMINAL);
    }
    output_string(output, "\n");
}

static void json_unit(struct json *json, size_t index, const clew_unit *unit, unsigned flags)
{
    json_number(json, "unit", (int64_t)index);
    json_quoted(json, "type", clew_dwarf_unit_type_name(unit->type));
    json_number(json, "version", unit->version);
    json_number(json, "address_size", unit->address_size);
    json_number(json, "offset_size", unit->offset_size);
    if (!(flags & CLEW_DUMP_NO_OFFSETS)) {
        json_quoted(json, "path", unit->path);
        json_quoted(json, "section", unit->section);
        json_hex(json, "unit_offset", unit->offset, true);
        if (unit->signature)
            json_hex(json, "signature", unit->signature, true);
    }
    if (unit->skeleton.tag) {
        json_open(json, "skeleton", '{');
        json_die(json, unit->skeleton, flags);
        json_close(json, '}');
    }
    json_die(json, unit->root, flags);
    json_close(json, '}');
}

static void print_unit(struct dwarf_job *job, size_t index, const clew_unit *unit)
{
    unsigned flags = job->request->dump_flags | CLEW_DUMP_CHILDREN;
    begin_result(job);
    if (job->request->as_json) {
        json_unit(&job->json, index, unit, flags);
        return;
    }
    print_unit_header(job->output, index, unit, !(flags & CLEW_DUMP_NO_OFFSETS));
    job->has_failed |= !clew_die_dump(unit->skeleton, flags, to_output, job->output) ||
                       !clew_die_dump(unit->root, flags, to_output, job->output);
    output_string(job->output, "\n");
}

static clew_die selected_die(const struct dwarf_job *job)
{
    const struct dwarf_request *request = job->request;
    if (request->offset.is_given)
        return clew_dwarf_die_at(job->dwarf, request->offset.value);
    return clew_dwarf_scope_at(job->dwarf, request->address.value);
}

bool dwarf_dump(struct dwarf_job *job)
{
    const struct dwarf_request *request = job->request;
    if (request->offset.is_given || request->address.is_given) {
        clew_die die = selected_die(job);
        unsigned around = request->address.is_given ? CLEW_DUMP_PARENTS : 0;
        if (die.tag)
            print_die(job, die, request->dump_flags | CLEW_DUMP_CHILDREN | around);
        return die.tag != 0;
    }
    bool has_found = false;
    clew_unit unit;
    size_t last = request->unit.is_given ? request->unit.value : SIZE_MAX;
    for (size_t i = request->unit.value; i <= last && clew_dwarf_unit(job->dwarf, i, &unit); i++) {
        if (unit.root.tag)
            print_unit(job, i, &unit);
        has_found |= unit.root.tag != 0;
    }
    return has_found;
}

static void print_flaw(void *context, const clew_error *flaw)
{
    struct dwarf_job *job = context;
    if (!job->request->as_json) {
        char line[8192];
        output_string(job->output, clew_error_format(flaw, line, sizeof line));
        output_string(job->output, "\n");
        return;
    }
    begin_result(job);
    if (flaw->path)
        json_quoted(&job->json, "path", flaw->path);
    if (flaw->section) {
        json_quoted(&job->json, "section", flaw->section);
        json_hex(&job->json, "offset", flaw->offset, true);
    }
    json_quoted(&job->json, "kind", flaw->what);
    json_close(&job->json, '}');
}

bool dwarf_verify(struct dwarf_job *job)
{
    job->has_failed = clew_dwarf_verify(job->dwarf, print_flaw, job) > 0;
    return job->has_failed;
}
