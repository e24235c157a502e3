/* The list of container formats. Code that needs only ELF calls it directly, and links less. */
#include "base/error.h"
#include "object/elf.h"

static const struct object_format *const formats[] = {&elf_format};

bool object_open(struct object *object, struct span bytes, struct arena *arena, clew_error *error)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i]->recognizes(bytes))
            return formats[i]->open(object, bytes, arena, error);
    }
    return fail(error, CLEW_ERROR_FORMAT, bytes.size ? "not an ELF file" : "the file is empty");
}
