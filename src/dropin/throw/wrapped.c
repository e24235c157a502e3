/* For a static C++ runtime: the linker's --wrap sends calls of __cxa_throw here. */
#include "dropin/throw/throw_sites.h"

CLEW_API throw_routine __wrap___cxa_throw, __real___cxa_throw;

void __wrap___cxa_throw(void *object, void *type, destructor *destroy)
{
    __real___cxa_throw(object, type,
                       throw_site_record(object, destroy, __builtin_return_address(0)));
}
