#include "go/goroutines.h"

void snapshot_add_goroutines(struct snapshot *snapshot, struct clew_target *target)
{
    (void)snapshot;
    target_note(target, "goroutines are not read yet");
}
