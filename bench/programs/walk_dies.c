/* Reads every attribute of every DIE, with clew or, under -DPEER, with libdw. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

/* What both must agree on. Strings, references and files are looked up; lists are not read. */
static struct {
    uint64_t dies;
    uint64_t attributes;
    uint64_t hash;
} seen;

static void see(uint64_t value)
{
    seen.hash = seen.hash * 31 + value;
}

static void see_die(uint64_t offset, unsigned tag)
{
    seen.dies++;
    see(offset ^ tag);
}

static void see_attribute(unsigned name, uint64_t value)
{
    seen.attributes++;
    see(name ^ value);
}

#ifdef PEER
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

static uint64_t value_of(Dwarf_Attribute *attribute)
{
    Dwarf_Die target;
    Dwarf_Block block;
    Dwarf_Word number = 0;
    bool flag;
    switch (dwarf_whatform(attribute)) {
    case DW_FORM_string:
    case DW_FORM_strp:
    case DW_FORM_line_strp:
        return (uint8_t)dwarf_formstring(attribute)[0];
    case DW_FORM_ref4:
    case DW_FORM_ref_udata:
    case DW_FORM_ref_addr:
        return dwarf_formref_die(attribute, &target) ? dwarf_dieoffset(&target) : 0;
    case DW_FORM_addr:
        dwarf_formaddr(attribute, &number);
        return number;
    case DW_FORM_flag:
    case DW_FORM_flag_present:
        return dwarf_formflag(attribute, &flag) == 0 && flag;
    case DW_FORM_exprloc:
    case DW_FORM_block:
    case DW_FORM_block1:
    case DW_FORM_block2:
    case DW_FORM_block4:
    case DW_FORM_data16:
        return dwarf_formblock(attribute, &block) == 0 ? block.length : 0;
    default:
        dwarf_formudata(attribute, &number);
        return number;
    }
}

static Dwarf_Files *files; /* of the current unit */

static int visit_attribute(Dwarf_Attribute *attribute, void *context)
{
    unsigned name = dwarf_whatattr(attribute);
    uint64_t value = value_of(attribute);
    if ((name == DW_AT_decl_file || name == DW_AT_call_file) && files)
        value += dwarf_filesrc(files, value, NULL, NULL) != NULL;
    see_attribute(name, value);
    return DWARF_CB_OK;
}

static void walk_siblings(Dwarf_Die die)
{
    do {
        Dwarf_Die child;
        see_die(dwarf_dieoffset(&die), dwarf_tag(&die));
        dwarf_getattrs(&die, visit_attribute, NULL, 0);
        if (dwarf_child(&die, &child) == 0)
            walk_siblings(child);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static bool walk(const char *path)
{
    Dwarf *dwarf = dwarf_begin(open(path, O_RDONLY), DWARF_C_READ);
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL;
         dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        if (dwarf_getsrcfiles(&root, &files, NULL) != 0)
            files = NULL;
        walk_siblings(root);
    }
    return dwarf != NULL;
}
#else
#include <clew/clew.h>

static bool visit_attribute(void *context, const clew_attribute *attribute)
{
    (void)context;
    uint64_t value = attribute->stored + (attribute->string != NULL);
    if (attribute->kind == CLEW_ATTRIBUTE_STRING && attribute->string)
        value = (uint8_t)attribute->string[0];
    else if (attribute->kind == CLEW_ATTRIBUTE_DIE)
        value = attribute->die.offset;
    see_attribute(attribute->name, value);
    return true;
}

static bool visit_die(void *context, clew_die die, size_t depth)
{
    (void)context, (void)depth;
    see_die(die.offset, die.tag);
    clew_die_attributes(die, visit_attribute, NULL);
    return true;
}

static bool walk(const char *path)
{
    clew_module *module = clew_module_open(path, NULL, NULL);
    clew_dwarf *dwarf = module ? clew_dwarf_open(module, 0, NULL) : NULL;
    clew_unit unit;
    for (size_t i = 0; dwarf && clew_dwarf_unit(dwarf, i, &unit); i++)
        clew_die_walk(unit.root, visit_die, NULL);
    return dwarf != NULL;
}
#endif

int main(int argc, char **argv)
{
    if (argc != 2 || !walk(argv[1]))
        return 1;
    printf("%" PRIu64 " DIEs, %" PRIu64 " attributes, %" PRIx64 "\n", seen.dies, seen.attributes,
           seen.hash);
    return 0;
}
