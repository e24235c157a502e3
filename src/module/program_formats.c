#include "module/module.h"

bool module_open_object(struct object *object, struct span bytes, struct arena *arena,
                        clew_error *error)
{
    return object_open(object, bytes, arena, error);
}
