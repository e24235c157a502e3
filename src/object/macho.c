/* Universal files, the header and the load commands. */
#include "object/macho.h"

#include <elf.h>

#include "base/cursor.h"
#include "base/error.h"

#define MAGIC_32 0xfeedface
#define MAGIC_64 0xfeedfacf
#define UNIVERSAL_MAGIC_32 0xcafebabe
#define UNIVERSAL_MAGIC_64 0xcafebabf
#define S_ATTR_INSTRUCTIONS 0x80000400 /* only, or some */

enum {
    MH_OBJECT = 1,
    MH_DSYM = 10,

    LC_SEGMENT = 0x1,
    LC_SYMTAB = 0x2,
    LC_DYSYMTAB = 0xb,
    LC_SEGMENT_64 = 0x19,
    LC_UUID = 0x1b,
    LC_FUNCTION_STARTS = 0x26,

    VM_PROT_EXECUTE = 4,
    S_ZEROFILL = 0x1,
    S_SYMBOL_STUBS = 0x8,
    S_GB_ZEROFILL = 0xc,
    S_THREAD_LOCAL_ZEROFILL = 0x12,

    NAME_SIZE = 16,
    UUID_SIZE = 16,
    ANY_SUBTYPE = -1,
    /* A Java class has the same magic number, and in place of the count a version, 45 or more. */
    MOST_SLICES = 44,
};

static const struct cpu {
    const char *name;
    uint32_t type;
    int32_t subtype;
    uint16_t machine;
} cpus[] = {
    {"x86_64h", 0x1000007, 8, EM_X86_64},
    {"x86_64", 0x1000007, ANY_SUBTYPE, EM_X86_64},
    {"i386", 7, ANY_SUBTYPE, EM_386},
    {"arm64e", 0x100000c, 2, EM_AARCH64},
    {"arm64", 0x100000c, ANY_SUBTYPE, EM_AARCH64},
    {"arm64_32", 0x200000c, ANY_SUBTYPE, EM_AARCH64},
    {"armv6", 12, 6, EM_ARM},
    {"armv7", 12, 9, EM_ARM},
    {"armv7s", 12, 11, EM_ARM},
    {"armv7k", 12, 12, EM_ARM},
    {"arm", 12, ANY_SUBTYPE, EM_ARM},
    {"ppc", 18, ANY_SUBTYPE, EM_PPC},
    {"ppc64", 0x1000012, ANY_SUBTYPE, EM_PPC64},
};

#ifdef __aarch64__
#define HOST_ARCH "arm64"
#else
#define HOST_ARCH "x86_64"
#endif

static struct cpu read_cpu(struct cursor *cursor)
{
    uint32_t type = cursor_u32(cursor);
    int32_t subtype = (int32_t)(cursor_u32(cursor) & 0xffffff); /* the rest are capabilities */
    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        if (cpus[i].type == type && (cpus[i].subtype == ANY_SUBTYPE || cpus[i].subtype == subtype))
            return cpus[i];
    }
    return (struct cpu){.name = ""};
}

bool macho_select_slice(struct span *bytes, const char *arch, clew_error *error)
{
    struct cursor header = cursor_over(*bytes, true);
    uint32_t magic = cursor_u32(&header);
    uint32_t count = cursor_u32(&header);
    if ((magic != UNIVERSAL_MAGIC_32 && magic != UNIVERSAL_MAGIC_64) || count > MOST_SLICES)
        return true;
    size_t word = magic == UNIVERSAL_MAGIC_64 ? 8 : 4;
    struct span whole = *bytes;
    bool is_found = false;
    for (uint32_t i = 0; i < count; i++) {
        bool is_wanted = strcmp(read_cpu(&header).name, arch ? arch : HOST_ARCH) == 0;
        uint64_t offset = cursor_uint(&header, word);
        uint64_t size = cursor_uint(&header, word);
        cursor_skip(&header, word); /* alignment */
        if (is_wanted || (!arch && i == 0)) {
            *bytes = span_slice(whole, offset, size);
            is_found = true;
        }
    }
    if (header.failed || (is_found && !bytes->size))
        return fail(error, CLEW_ERROR_CORRUPT, "the universal file is cut short");
    return is_found ||
           fail(error, CLEW_ERROR_ARGUMENT, "the universal file has no slice for that CPU");
}

struct loader {
    struct object *object;
    struct macho_tables *tables;
    struct vector segments;
    struct vector sections;
};

static struct span read_name(struct cursor *cursor)
{
    struct span name = cursor_bytes(cursor, NAME_SIZE);
    name.size = name.size ? strnlen((const char *)name.data, name.size) : 0;
    return name;
}

/* `__text` becomes `.text`, and a DWARF name that did not fit gets its end back. */
static const char *elf_spelling(struct span name, struct arena *arena)
{
    static const char *const long_names[] = {
        ".debug_str_offsets", ".zdebug_str_offsets", ".zdebug_line_str",
        ".zdebug_rnglists",   ".zdebug_loclists",
    };
    if (!span_starts_with(name, "__"))
        return arena_string(arena, name);
    char *spelled = arena_string(arena, span_from(name, 1));
    if (!spelled)
        return NULL;
    spelled[0] = '.';
    for (size_t i = 0; name.size == NAME_SIZE && i < COUNT_OF(long_names); i++) {
        if (string_starts_with(long_names[i], spelled))
            return long_names[i];
    }
    return spelled;
}

static void read_section(struct loader *loader, struct cursor *command)
{
    struct object *object = loader->object;
    const char *name = elf_spelling(read_name(command), loader->sections.arena);
    struct object_section section = {
        .name = name ? name : "",
        .is_loaded = !span_equal(read_name(command), span_of_string("__DWARF")),
    };
    section.address = cursor_uint(command, object->address_size);
    section.size = cursor_uint(command, object->address_size);
    uint32_t offset = cursor_u32(command);
    cursor_skip(command, 3 * 4); /* alignment, and where the relocations are */
    uint32_t flags = cursor_u32(command);
    section.link = cursor_u32(command);
    section.info = cursor_u32(command);
    cursor_skip(command, object->address_size - 4); /* reserved */
    if (command->failed)
        return;

    uint8_t type = (uint8_t)flags;
    section.is_code = flags & S_ATTR_INSTRUCTIONS;
    section.holds_stubs = type == S_SYMBOL_STUBS;
    /* In a dSYM, the program's sections have no offset. */
    if (offset && type != S_ZEROFILL && type != S_GB_ZEROFILL && type != S_THREAD_LOCAL_ZEROFILL)
        object_store_section(object, &section, offset, section.size);
    VECTOR_PUSH(&loader->sections, section);
}

static void read_segment(struct loader *loader, struct cursor *command)
{
    size_t word = loader->object->address_size;
    struct object_segment segment = {.type = PT_LOAD};
    cursor_skip(command, NAME_SIZE);
    segment.address = cursor_uint(command, word);
    segment.memory_size = cursor_uint(command, word);
    segment.file_offset = cursor_uint(command, word);
    segment.file_size = cursor_uint(command, word);
    cursor_skip(command, 4); /* greatest protection */
    segment.is_executable = cursor_u32(command) & VM_PROT_EXECUTE;
    uint32_t section_count = cursor_u32(command);
    cursor_skip(command, 4); /* flags */
    VECTOR_PUSH(&loader->segments, segment);
    for (uint32_t i = 0; i < section_count && !command->failed; i++)
        read_section(loader, command);
}

/* A table that a command gives by its offset and its count. */
static struct span read_table(struct object *object, const char *name, struct cursor *command,
                              size_t entry_size)
{
    uint32_t offset = cursor_u32(command);
    uint64_t size = (uint64_t)cursor_u32(command) * entry_size;
    if (size && !span_holds(object->bytes, offset, size))
        object_note_damage(object, name, span_from(object->bytes, offset).size, PAST_THE_END);
    return span_slice(object->bytes, offset, size);
}

static void read_command(struct loader *loader, uint32_t type, struct cursor *command)
{
    struct object *object = loader->object;
    switch (type) {
    case LC_SEGMENT:
    case LC_SEGMENT_64:
        read_segment(loader, command);
        break;
    case LC_SYMTAB:
        loader->tables->symbols =
            read_table(object, "symbol table", command, 8U + object->address_size);
        loader->tables->names = read_table(object, "string table", command, 1);
        break;
    case LC_DYSYMTAB:
        cursor_skip(command, 4); /* first local symbol */
        /* Apple's strip leaves one local symbol behind. */
        object->has_all_symbols |= cursor_u32(command) > 1;
        cursor_skip(command, 10 * 4);
        loader->tables->indirect_symbols = read_table(object, "indirect symbols", command, 4);
        break;
    case LC_FUNCTION_STARTS:
        loader->tables->function_starts = read_table(object, "function starts", command, 1);
        break;
    case LC_UUID:
        object->build_id = cursor_bytes(command, UUID_SIZE);
        break;
    default:
        break;
    }
}

static bool has_magic(struct span bytes, bool big_endian)
{
    struct cursor header = cursor_over(bytes, big_endian);
    uint32_t magic = cursor_u32(&header);
    return magic == MAGIC_32 || magic == MAGIC_64;
}

static bool is_macho(struct span bytes)
{
    return has_magic(bytes, false) || has_magic(bytes, true);
}

/*
 * An object does not count as relocatable: its sections have addresses of their own, and its DWARF
 * already states them.
 */
static bool open_macho(struct object *object, struct span bytes, struct arena *arena,
                       clew_error *error)
{
    struct loader loader = {object, ARENA_NEW(arena, struct macho_tables), vector_in(arena),
                            vector_in(arena)};
    if (!loader.tables)
        return fail_no_memory(error);
    *object = (struct object){.format = &macho_format, .bytes = bytes, .tables = loader.tables};
    object->big_endian = has_magic(bytes, true);
    struct cursor header = cursor_over(bytes, object->big_endian);
    object->address_size = cursor_u32(&header) == MAGIC_64 ? 8 : 4;
    struct cpu cpu = read_cpu(&header);
    object->machine = cpu.machine;
    loader.tables->arch = cpu.name;
    uint32_t file_type = cursor_u32(&header);
    object->has_all_symbols = file_type == MH_OBJECT || file_type == MH_DSYM;
    uint32_t command_count = cursor_u32(&header);
    cursor_skip(&header, 4 + object->address_size); /* the commands' size, flags, reserved */
    if (header.failed)
        return fail(error, CLEW_ERROR_CORRUPT, "the Mach-O header is cut short");

    const uint8_t *commands = header.at;
    for (uint32_t i = 0; i < command_count && !header.failed; i++) {
        uint64_t offset = (uint64_t)(header.at - commands);
        uint32_t type = cursor_u32(&header);
        struct cursor command = cursor_take(&header, (uint64_t)cursor_u32(&header) - 8);
        read_command(&loader, type, &command);
        if (command.failed)
            object_note_damage(object, "load commands", offset, "the command is damaged");
    }
    object->segments = loader.segments.items;
    object->segment_count = loader.segments.count;
    object->sections = loader.sections.items;
    object->section_count = loader.sections.count;
    return !arena->exhausted || fail_no_memory(error);
}

const struct object_format macho_format = {
    .recognizes = is_macho,
    .open = open_macho,
    .each_symbol = macho_each_symbol,
    .list_stubs = macho_list_stubs,
    .list_function_starts = macho_list_function_starts,
};

const char *macho_arch(const struct object *object)
{
    const struct macho_tables *tables = object->tables;
    return tables->arch;
}
