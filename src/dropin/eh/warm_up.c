/* Most of a first throw is page faults. Those on our own code and caches are taken at load. */
#include "dropin/eh/abi.h"

static enum unwind_reason stop_at_once(struct unwind_context *context, void *argument)
{
    (void)context;
    (void)argument;
    return _URC_NORMAL_STOP;
}

__attribute__((constructor)) static void warm_up(void)
{
    _Unwind_Backtrace(stop_at_once, NULL);
}
