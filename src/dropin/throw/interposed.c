/* For a shared C++ runtime: the loader finds our __cxa_throw before the runtime's. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "dropin/throw/throw_sites.h"

CLEW_API throw_routine __cxa_throw;

/* A C program may have opened a C++ library, whose runtime is then in no global scope. */
static throw_routine *runtime_of(const void *caller)
{
    Dl_info info;
    void *library = dladdr(caller, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return NULL;
    throw_routine *routine = (throw_routine *)dlsym(library, "__cxa_throw");
    dlclose(library);
    return routine;
}

void __cxa_throw(void *object, void *type, destructor *destroy)
{
    static _Atomic(throw_routine *) next;
    if (!next)
        next = (throw_routine *)dlsym(RTLD_NEXT, "__cxa_throw");
    const void *caller = __builtin_return_address(0);
    throw_routine *routine = next ? next : runtime_of(caller);
    if (!routine || routine == __cxa_throw)
        abort(); /* there is no runtime to throw with, and this call cannot return */
    routine(object, type, throw_site_record(object, destroy, caller));
}
