#include "inspect/values.h"

void snapshot_add_values(struct snapshot *snapshot, struct clew_target *target, unsigned flags)
{
    (void)snapshot;
    (void)flags;
    target_note(target, "values are not read yet");
}
