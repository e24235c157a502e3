/* What libunwind's interface tells in words. */
#include <clew-compat/libunwind.h>
#include <stdlib.h>

#include "base/writer.h"
#include "dropin/compat/own_names.h"
#include "target/self/jit.h"
#include "unwind/frame.h"

#define LONGEST_JIT_NAME 256

static int copy_out(const char *text, char *copy, size_t size)
{
    if (size == 0)
        return -UNW_ENOMEM;
    struct writer writer = writer_to_string(copy, size);
    write_string(&writer, text);
    writer_string(&writer);
    return writer.failed ? -UNW_ENOMEM : 0;
}

static int name_function(uint64_t pc, bool is_exact, char *name, size_t size, unw_word_t *offset)
{
    uint64_t address = lookup_address(pc, is_exact);
    char jit_name[LONGEST_JIT_NAME];
    struct range code;
    struct symbol symbol;
    if (jit_find_name(address, jit_name, sizeof jit_name, &code)) {
        symbol = (struct symbol){.name = jit_name, .address = code.start};
    } else if (!own_symbol_at(address, &symbol)) {
        copy_out("", name, size);
        return -UNW_ENOINFO;
    }
    if (offset)
        *offset = pc - symbol.address;
    return copy_out(symbol.name, name, size);
}

int unw_get_proc_name(unw_cursor_t *cursor, char *name, size_t size, unw_word_t *offset)
{
    const clew_cursor *own = (const clew_cursor *)cursor;
    return name_function(clew_cursor_pc(own), clew_cursor_pc_is_exact(own), name, size, offset);
}

int unw_get_proc_name_by_ip(unw_addr_space_t space, unw_word_t pc, char *name, size_t size,
                            unw_word_t *offset, void *unused)
{
    (void)space;
    (void)unused;
    return name_function(pc, true, name, size, offset);
}

int unw_get_elf_filename_by_ip(unw_addr_space_t space, unw_word_t pc, char *path, size_t size,
                               unw_word_t *offset, void *unused)
{
    (void)space;
    (void)unused;
    clew_recorded_pc recorded = own_image_at(pc);
    if (!recorded.image)
        return -UNW_ENOINFO;
    if (offset)
        *offset = recorded.address;
    return copy_out(recorded.image->path, path, size);
}

int unw_get_elf_filename(unw_cursor_t *cursor, char *path, size_t size, unw_word_t *offset)
{
    uintptr_t pc = clew_cursor_pc((const clew_cursor *)cursor);
    return unw_get_elf_filename_by_ip(unw_local_addr_space, pc, path, size, offset, NULL);
}

const char *unw_regname(unw_regnum_t number)
{
#if defined(__x86_64__)
    static const char names[][4] = {"RAX", "RDX", "RCX", "RBX", "RSI", "RDI", "RBP", "RSP", "R8",
                                    "R9",  "R10", "R11", "R12", "R13", "R14", "R15", "RIP"};
#else
    static const char names[][4] = {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",
                                    "x9",  "x10", "x11", "x12", "x13", "x14", "x15", "ip0", "ip1",
                                    "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26",
                                    "x27", "x28", "fp",  "lr",  "sp",  "pc"};
#endif
    return (size_t)number < COUNT_OF(names) ? names[number] : "???";
}

const char *unw_strerror(int error)
{
    static const char *const meanings[] = {
        [UNW_ESUCCESS] = "no error",
        [UNW_EUNSPEC] = "something failed",
        [UNW_ENOMEM] = "out of memory, or of room in the buffer",
        [UNW_EBADREG] = "the register's value is not known",
        [UNW_EREADONLYREG] = "the register cannot be set",
        [UNW_ESTOPUNWIND] = "the walk was told to stop",
        [UNW_EINVALIDIP] = "the pc is not valid",
        [UNW_EBADFRAME] = "the frame is corrupt",
        [UNW_EINVAL] = "the call or its argument is not supported",
        [UNW_EBADVERSION] = "the unwind info is of an unknown version",
        [UNW_ENOINFO] = "nothing is known of the code",
    };
    size_t index = (size_t)labs(error);
    return index < COUNT_OF(meanings) ? meanings[index] : "unknown error";
}
