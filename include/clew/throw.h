/*
 * Where a C++ exception was thrown. Link with -lclew-throw, which records the stack at each throw
 * and keeps it for as long as the exception lives. It works over any unwinder.
 */
#ifndef CLEW_THROW_H
#define CLEW_THROW_H

#include <clew/error.h>

/* The innermost so many frames are kept. */
#define CLEW_THROW_FRAMES 128

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Stores up to `capacity` return addresses, from the function that threw outwards, and returns how
 * many; 0 if none were recorded. `object` is the whole object that was thrown, which must be alive.
 * Thread-safe; not signal-safe.
 */
CLEW_API int clew_throw_stack(const void *object, void **pcs, int capacity);

#ifdef __cplusplus
}

#include <cstring>
#include <exception>
#include <vector>

namespace clew
{

/* In a catch block or a terminate handler, the stack of the first throw; rethrows do not count. */
inline std::vector<void *>
throw_stack(const std::exception_ptr &exception = std::current_exception())
{
    /* In libstdc++ and in libc++ it is the address of the thrown object, and nothing else. */
    static_assert(sizeof exception == sizeof(void *), "exception_ptr is not one pointer");
    const void *object;
    std::memcpy(&object, static_cast<const void *>(&exception), sizeof object);
    void *pcs[CLEW_THROW_FRAMES];
    return std::vector<void *>(pcs, pcs + clew_throw_stack(object, pcs, CLEW_THROW_FRAMES));
}

} // namespace clew
#endif

#endif
