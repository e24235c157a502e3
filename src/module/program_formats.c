#include "module/gsym_index.h"

bool module_open_object(struct object *object, struct span bytes, struct arena *arena,
                        clew_error *error)
{
    if (gsym_format.recognizes(bytes))
        return gsym_format.open(object, bytes, arena, error);
    return object_open(object, bytes, arena, error);
}
