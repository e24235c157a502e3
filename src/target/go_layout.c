#include "target/go_layout.h"

#include <clew/dwarf_code.h>
#include <clew/dwarf_types.h>

#include "dwarf/constants.h"
#include "module/go_table.h"

static clew_die bare_type_of(clew_die die)
{
    return clew_type_strip(clew_die_type(die));
}

/* The type of the member at a path such as `sched.sp`, whose offset is added to `*offset`. */
static clew_die find_member(clew_die record, const char *path, uint64_t *offset)
{
    size_t length = strcspn(path, ".");
    for (clew_die child = clew_die_child(record); child.tag; child = clew_die_sibling(child)) {
        const char *name = clew_die_name(child);
        clew_member member;
        if (!name || strncmp(name, path, length) != 0 || name[length] ||
            !clew_die_member(child, &member))
            continue;
        *offset += member.bit_offset / 8;
        clew_die type = clew_type_strip(member.type);
        return path[length] ? find_member(type, path + length + 1, offset) : type;
    }
    return (clew_die){0};
}

struct record_reader {
    struct module_go *layout;
    clew_die type;
    uint32_t *size;
    uint8_t word;
};

/* An atomic number is a struct of that number's size. A string is taken as its first word. */
static struct go_field optional(struct record_reader *reader, const char *path)
{
    uint64_t offset = 0;
    uint64_t size = reader->word;
    clew_die type = find_member(reader->type, path, &offset);
    if (!type.tag || (type.tag != DW_TAG_pointer_type && !clew_type_size(type, &size)) ||
        size > 2 * sizeof size || offset > LARGEST_GO_RECORD - size)
        return (struct go_field){0};
    *reader->size = (uint32_t)max_u64(*reader->size, offset + size);
    return (struct go_field){(uint32_t)offset, (uint32_t)min_u64(size, sizeof size)};
}

/* `name` is the field's path after the name of its struct, as in `g.sched.sp`. */
static struct go_field required(struct record_reader *reader, const char *name)
{
    struct go_field field = optional(reader, name + sizeof "g");
    if (!field.size && !reader->layout->unknown)
        reader->layout->unknown = name;
    return field;
}

static void read_g(struct record_reader *reader, struct go_g_layout *g)
{
    reader->size = &g->size;
    g->id = required(reader, "g.goid");
    g->status = required(reader, "g.atomicstatus");
    g->stack_low = required(reader, "g.stack.lo");
    g->stack_high = required(reader, "g.stack.hi");
    g->m = required(reader, "g.m");
    g->sp = required(reader, "g.sched.sp");
    g->pc = required(reader, "g.sched.pc");
    g->link = optional(reader, "sched.lr");
    g->frame_pointer = optional(reader, "sched.bp");
    g->syscall_sp = optional(reader, "syscallsp");
    g->syscall_pc = optional(reader, "syscallpc");
    g->parent_id = optional(reader, "parentGoid");
    g->wait_reason = optional(reader, "waitreason");
    g->creator_pc = optional(reader, "gopc");
    g->start_pc = optional(reader, "startpc");
}

static void read_m(struct record_reader *reader, struct go_m_layout *m)
{
    reader->size = &m->size;
    m->next = required(reader, "m.alllink");
    m->system_g = required(reader, "m.g0");
    m->user_g = required(reader, "m.curg");
    m->thread_id = optional(reader, "procid");
    m->signal_g = optional(reader, "gsignal");
    m->locked_g = optional(reader, "lockedg");
}

clew_die go_find_global(clew_dwarf *dwarf, const char *name)
{
    static const unsigned tags[] = {DW_TAG_variable, DW_TAG_constant};
    clew_search search = {
        .name = name, .tags = tags, .tag_count = COUNT_OF(tags), .outer_only = true};
    return clew_dwarf_find_first(dwarf, &search);
}

/* The type of one of the runtime's variables. */
static clew_die find_variable(clew_dwarf *dwarf, const char *name, uint64_t *address)
{
    clew_die variable = go_find_global(dwarf, name);
    return clew_die_address(variable, address) ? bare_type_of(variable) : (clew_die){0};
}

static void find_wait_reasons(clew_dwarf *dwarf, clew_die g, struct module_go *layout)
{
    uint64_t offset = 0;
    if (find_member(g, "waitreason", &offset).tag != DW_TAG_base_type)
        return;
    clew_dimension dimension;
    clew_die array = find_variable(dwarf, "runtime.waitReasonStrings", &layout->wait_reasons);
    if (clew_die_dimension(clew_die_child(array), &dimension))
        layout->wait_reason_count = dimension.length;
    else
        layout->g.wait_reason.size = 0;
}

static void read_layout(clew_dwarf *dwarf, uint8_t word, struct module_go *layout)
{
    uint64_t offset = 0;
    clew_die all_gs = find_variable(dwarf, "runtime.allgs", &layout->all_gs);
    clew_die g = bare_type_of(bare_type_of(find_member(all_gs, "array", &offset)));
    if (!g.tag) {
        layout->unknown = "allgs";
        return;
    }
    struct record_reader reader = {.layout = layout, .type = g, .word = word};
    read_g(&reader, &layout->g);
    find_wait_reasons(dwarf, g, layout);
    reader.type = bare_type_of(find_variable(dwarf, "runtime.allm", &layout->all_ms));
    read_m(&reader, &layout->m);
}

struct module_go *go_layout_of(struct clew_target *target, clew_module *module)
{
    struct module_knowledge *known =
        module && module_find_go_table(module) ? target_knowledge_of(target, module) : NULL;
    if (!known || !known->dwarf)
        return NULL;
    if (!known->go && (known->go = ARENA_NEW(known->arena, struct module_go)))
        read_layout(known->dwarf, target->space->unwinding.arch->address_size, known->go);
    return known->go;
}

bool go_record_read(struct clew_target *target, uint64_t address, uint32_t size,
                    struct go_record *record)
{
    record->bytes = (struct span){record->buffer, size};
    record->big_endian = target->space->unwinding.big_endian;
    return address && target_read(target, address, record->buffer, size);
}
