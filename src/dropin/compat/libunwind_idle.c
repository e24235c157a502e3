/* The parts of libunwind's interface that have no work to do here, or that we do not offer. */
#include <clew-compat/libunwind.h>
#include <dlfcn.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

struct unw_addr_space {
    char unused;
};

static struct unw_addr_space own_space;
unw_addr_space_t unw_local_addr_space = &own_space;

int unw_set_caching_policy(unw_addr_space_t space, unw_caching_policy_t policy)
{
    return 0;
}

int unw_set_cache_size(unw_addr_space_t space, size_t size, int flags)
{
    return 0;
}

void unw_set_iterate_phdr_function(unw_addr_space_t space, unw_iterate_phdr_func_t function)
{
}

/* libunwind has the one name for this, so a preloaded program may mean another process's space. */
void unw_flush_cache(unw_addr_space_t space, unw_word_t start, unw_word_t end)
{
    typedef void flush_function(unw_addr_space_t, unw_word_t, unw_word_t);
    flush_function *flush =
        space == &own_space ? NULL
                            : (flush_function *)dlsym(RTLD_NEXT, "_U" CLEW_UNW_CPU "_flush_cache");
    if (flush)
        flush(space, start, end);
}

int unw_is_fpreg(int number)
{
#if defined(__aarch64__)
    const int first_vector = 64;
    return number >= first_vector && number < first_vector + 32;
#else
    return 0;
#endif
}

int unw_get_fpreg(unw_cursor_t *cursor, int number, unw_fpreg_t *value)
{
    return -UNW_EBADREG;
}

int unw_set_fpreg(unw_cursor_t *cursor, int number, unw_fpreg_t value)
{
    return -UNW_EBADREG;
}

int unw_reg_states_iterate(unw_cursor_t *cursor, unw_reg_states_callback callback, void *token)
{
    return -UNW_EINVAL;
}

int unw_apply_reg_state(unw_cursor_t *cursor, void *state)
{
    return -UNW_EINVAL;
}

/* NOLINTEND(misc-unused-parameters) */
