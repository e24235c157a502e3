/* The list of container formats. Code that needs only ELF calls it directly, and links less. */
#include "base/error.h"
#include "object/archive.h"
#include "object/coff.h"
#include "object/elf.h"
#include "object/macho.h"
#include "object/unlinked.h"

static const struct object_format *const formats[] = {&elf_format, &macho_format, &coff_format};

bool object_open(struct object *object, struct span bytes, struct arena *arena, clew_error *error)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!formats[i]->recognizes(bytes))
            continue;
        if (!formats[i]->open(object, bytes, arena, error))
            return false;
        return !object->is_relocatable || place_sections(object, arena) || fail_no_memory(error);
    }
    if (is_archive(bytes))
        return fail_with(error, (clew_error){.status = CLEW_ERROR_FORMAT,
                                             .what = "an archive has no addresses of its own",
                                             .remedy = "take the object out with ar x"});
    return fail(error, CLEW_ERROR_FORMAT,
                bytes.size ? "not an ELF, Mach-O or PE file" : "the file is empty");
}
