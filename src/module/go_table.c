#include "module/go_table.h"

#include <elf.h>

#include "object/elf.h"
#include "pclntab/discover.h"

struct module_go_table {
    struct go_image image;
    struct go_table table;
};

static const struct object_section *find_table_section(const struct object *program)
{
    static const char *const names[] = {".gopclntab", ".data.rel.ro.gopclntab"};
    const struct object_section *section = NULL;
    for (size_t i = 0; !section && i < COUNT_OF(names); i++)
        section = object_find_section(program, names[i]);
    return section;
}

static bool has_go_note(const struct object *program)
{
    for (size_t i = 0; i < program->section_count; i++) {
        const struct object_section *section = &program->sections[i];
        struct cursor notes = cursor_over(section->bytes, program->big_endian);
        struct elf_note note;
        if (section->type == SHT_NOTE && elf_next_note(&notes, 4, &note) &&
            span_equal(note.owner, span_of_string("Go")))
            return true;
    }
    return false;
}

/*
 * A search reads all of a program's data, so ELF files must show some sign of Go. An external
 * linker may fold the table into another section, and llvm-strip garbles the section names of older
 * Go.
 */
static bool may_hide_table(const struct object *program)
{
    return program->format != &elf_format || program->sections_are_inferred ||
           object_find_section(program, ".noptrdata") || has_go_note(program);
}

static void add_areas(struct vector *areas, const struct object *program)
{
    for (size_t i = 0; !program->sections_are_inferred && i < program->section_count; i++) {
        const struct object_section *section = &program->sections[i];
        struct go_area area = {section->address, section->bytes};
        if (section->is_loaded && !section->is_code && area.bytes.size)
            VECTOR_PUSH(areas, area);
    }
    for (size_t i = 0; program->sections_are_inferred && i < program->segment_count; i++) {
        uint64_t address = program->segments[i].address;
        struct go_area area = {address, object_bytes_at(program, address)};
        if (program->segments[i].type == PT_LOAD)
            VECTOR_PUSH(areas, area);
    }
}

static struct span find_relocations(const struct object *program)
{
    struct span rest = object_bytes_at(program, elf_dynamic_value(program, DT_RELA));
    return span_slice(rest, 0, elf_dynamic_value(program, DT_RELASZ));
}

static struct module_go_table *find_table(struct clew_module *module, struct workspace *work)
{
    const struct object *program = &module->program->object;
    const struct object_section *section = find_table_section(program);
    if (program->is_relocatable || (!section && !may_hide_table(program)))
        return NULL;
    struct module_go_table *found = ARENA_NEW(&work->keep, struct module_go_table);
    struct vector areas = vector_in(&work->keep);
    if (!found)
        return NULL;
    add_areas(&areas, program);
    found->image = (struct go_image){areas.items, areas.count, program->big_endian,
                                     program->address_size, find_relocations(program)};
    if ((section && go_table_at(&found->table, &found->image, section->address, work)) ||
        go_table_search(&found->table, &found->image, work))
        return found;
    if (section)
        problem_note(
            &module->problems,
            (clew_error){.status = CLEW_ERROR_CORRUPT,
                         .what = "Go's pclntab is damaged, or of a release that is too new",
                         .path = module->program->path});
    return NULL;
}

const struct go_table *module_go_table(struct clew_module *module, struct workspace *work)
{
    if (once_begin(&module->go_table_once)) {
        module->go_table = find_table(module, work);
        once_end(&module->go_table_once);
    }
    return module->go_table ? &module->go_table->table : NULL;
}

const struct go_table *module_find_go_table(struct clew_module *module)
{
    if (once_is_done(&module->go_table_once))
        return module_go_table(module, NULL);
    struct workspace *work = module_borrow_workspace(module);
    if (!work)
        return NULL;
    const struct go_table *table = module_go_table(module, work);
    module_return_workspace(module, work);
    return table;
}
