/*
 * libunwind's interface for the calling process, served by libclew-compat. Sizes, numbers and link
 * names are those of libunwind with UNW_LOCAL_ONLY. Every call is thread-safe and signal-safe.
 * Failures are negated unw_error_t values.
 */
#ifndef CLEW_COMPAT_LIBUNWIND_H
#define CLEW_COMPAT_LIBUNWIND_H

#include <inttypes.h>
#include <stddef.h>
#include <sys/types.h>
#include <ucontext.h>

#ifdef __cplusplus
extern "C" {
#endif

#define UNW_VERSION_MAJOR 1
#define UNW_VERSION_MINOR 8
#define UNW_VERSION_CODE(major, minor) (((major) << 16) | (minor))
#define UNW_VERSION UNW_VERSION_CODE(UNW_VERSION_MAJOR, UNW_VERSION_MINOR)

/* Registers have their DWARF numbers. */
/* clang-format off */
#if defined(__x86_64__)
#define UNW_TARGET_X86_64 1
#define CLEW_UNW_CPU "x86_64"
#define UNW_TDEP_CURSOR_LEN 127
#define UNW_NUM_EH_REGS 2
typedef enum {
    UNW_X86_64_RAX, UNW_X86_64_RDX, UNW_X86_64_RCX, UNW_X86_64_RBX,
    UNW_X86_64_RSI, UNW_X86_64_RDI, UNW_X86_64_RBP, UNW_X86_64_RSP,
    UNW_X86_64_R8,  UNW_X86_64_R9,  UNW_X86_64_R10, UNW_X86_64_R11,
    UNW_X86_64_R12, UNW_X86_64_R13, UNW_X86_64_R14, UNW_X86_64_R15,
    UNW_X86_64_RIP, UNW_X86_64_CFA,
    UNW_TDEP_IP = UNW_X86_64_RIP,
    UNW_TDEP_SP = UNW_X86_64_RSP,
    UNW_TDEP_BP = UNW_X86_64_RBP,
    UNW_TDEP_EH = UNW_X86_64_RAX,
    UNW_TDEP_LAST_REG = UNW_X86_64_RIP
} x86_64_regnum_t;
#elif defined(__aarch64__)
#define UNW_TARGET_AARCH64 1
#define CLEW_UNW_CPU "aarch64"
#define UNW_TDEP_CURSOR_LEN 250
#define UNW_NUM_EH_REGS 4
typedef enum {
    UNW_AARCH64_X0,  UNW_AARCH64_X1,  UNW_AARCH64_X2,  UNW_AARCH64_X3,  UNW_AARCH64_X4,
    UNW_AARCH64_X5,  UNW_AARCH64_X6,  UNW_AARCH64_X7,  UNW_AARCH64_X8,  UNW_AARCH64_X9,
    UNW_AARCH64_X10, UNW_AARCH64_X11, UNW_AARCH64_X12, UNW_AARCH64_X13, UNW_AARCH64_X14,
    UNW_AARCH64_X15, UNW_AARCH64_X16, UNW_AARCH64_X17, UNW_AARCH64_X18, UNW_AARCH64_X19,
    UNW_AARCH64_X20, UNW_AARCH64_X21, UNW_AARCH64_X22, UNW_AARCH64_X23, UNW_AARCH64_X24,
    UNW_AARCH64_X25, UNW_AARCH64_X26, UNW_AARCH64_X27, UNW_AARCH64_X28, UNW_AARCH64_X29,
    UNW_AARCH64_X30, UNW_AARCH64_SP,  UNW_AARCH64_PC,
    UNW_TDEP_IP = UNW_AARCH64_X30,
    UNW_TDEP_SP = UNW_AARCH64_SP,
    UNW_TDEP_EH = UNW_AARCH64_X0,
    UNW_TDEP_LAST_REG = UNW_AARCH64_PC
} aarch64_regnum_t;
#else
#error "clew runs on x86-64 and AArch64"
#endif
/* clang-format on */

/* unw_step, for one, links as _ULx86_64_step. */
#define CLEW_UNW_NAMED(text) __asm__(text) __attribute__((visibility("default")))
#define CLEW_UNW_LOCAL(name) CLEW_UNW_NAMED("_UL" CLEW_UNW_CPU "_" #name)
#define CLEW_UNW_COMMON(name) CLEW_UNW_NAMED("_U" CLEW_UNW_CPU "_" #name)

typedef uint64_t unw_word_t;
typedef int64_t unw_sword_t;
typedef int unw_regnum_t;
typedef long double unw_fpreg_t;
typedef ucontext_t unw_context_t;
typedef struct unw_addr_space *unw_addr_space_t;

/* A plain value, which may be copied. */
typedef struct unw_cursor {
    unw_word_t opaque[UNW_TDEP_CURSOR_LEN];
} unw_cursor_t;

typedef enum {
    UNW_REG_IP = UNW_TDEP_IP,
    UNW_REG_SP = UNW_TDEP_SP,
    UNW_REG_EH = UNW_TDEP_EH,
    UNW_REG_LAST = UNW_TDEP_LAST_REG
} unw_frame_regnum_t;

typedef enum {
    UNW_ESUCCESS,
    UNW_EUNSPEC,
    UNW_ENOMEM,
    UNW_EBADREG,
    UNW_EREADONLYREG,
    UNW_ESTOPUNWIND,
    UNW_EINVALIDIP,
    UNW_EBADFRAME,
    UNW_EINVAL,
    UNW_EBADVERSION,
    UNW_ENOINFO
} unw_error_t;

typedef enum {
    UNW_CACHE_NONE,
    UNW_CACHE_GLOBAL,
    UNW_CACHE_PER_THREAD
} unw_caching_policy_t;

typedef enum {
    UNW_INIT_SIGNAL_FRAME = 1
} unw_init_local2_flags_t;

/* Only the first four members are ever set to other than 0. */
typedef struct unw_proc_info {
    unw_word_t start_ip;
    unw_word_t end_ip;
    unw_word_t lsda;
    unw_word_t handler;
    unw_word_t gp;
    unw_word_t flags;
    int format;
    int unwind_info_size;
    void *unwind_info;
    char extra;
} unw_proc_info_t;

typedef enum unw_save_loc_type {
    UNW_SLT_NONE,
    UNW_SLT_MEMORY,
    UNW_SLT_REG
} unw_save_loc_type_t;

typedef struct unw_save_loc {
    unw_save_loc_type_t type;
    union {
        unw_word_t addr;
        unw_regnum_t regnum;
    } u;
    char extra;
} unw_save_loc_t;

extern unw_addr_space_t unw_local_addr_space CLEW_UNW_LOCAL(local_addr_space);

/* Return addresses, the caller's first or the context's. */
int unw_backtrace(void **pcs, int capacity);
int unw_backtrace2(void **pcs, int capacity, unw_context_t *context, int flags)
    CLEW_UNW_NAMED("unw_backtrace2");

/* Saves the pc, the stack pointer and the registers that calls preserve. */
int unw_getcontext(unw_context_t *context) CLEW_UNW_COMMON(getcontext);

/* Give UNW_INIT_SIGNAL_FRAME with a signal handler's context, whose pc is no return address. */
int unw_init_local(unw_cursor_t *cursor, unw_context_t *context) CLEW_UNW_LOCAL(init_local);
int unw_init_local2(unw_cursor_t *cursor, unw_context_t *context, int flags)
    CLEW_UNW_LOCAL(init_local2);

/* Positive if it moved to the caller, and 0 at the outermost frame. */
int unw_step(unw_cursor_t *cursor) CLEW_UNW_LOCAL(step);

/* Goes on in the cursor's frame, and returns only on failure. */
int unw_resume(unw_cursor_t *cursor) CLEW_UNW_LOCAL(resume);

/* Positive for a frame that a signal interrupted. */
int unw_is_signal_frame(unw_cursor_t *cursor) CLEW_UNW_LOCAL(is_signal_frame);

/* A value that is set takes effect with unw_resume. */
int unw_get_reg(unw_cursor_t *cursor, int number, unw_word_t *value) CLEW_UNW_LOCAL(get_reg);
int unw_set_reg(unw_cursor_t *cursor, int number, unw_word_t value) CLEW_UNW_LOCAL(set_reg);
int unw_get_save_loc(unw_cursor_t *cursor, int number, unw_save_loc_t *place)
    CLEW_UNW_LOCAL(get_save_loc);

int unw_get_proc_info(unw_cursor_t *cursor, unw_proc_info_t *info) CLEW_UNW_LOCAL(get_proc_info);
int unw_get_proc_info_by_ip(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info,
                            void *unused) CLEW_UNW_LOCAL(get_proc_info_by_ip);

/* A name that does not fit is cut, with -UNW_ENOMEM. `offset` may be NULL. */
int unw_get_proc_name(unw_cursor_t *cursor, char *name, size_t size, unw_word_t *offset)
    CLEW_UNW_LOCAL(get_proc_name);
int unw_get_proc_name_by_ip(unw_addr_space_t space, unw_word_t pc, char *name, size_t size,
                            unw_word_t *offset, void *unused) CLEW_UNW_LOCAL(get_proc_name_by_ip);
int unw_get_elf_filename(unw_cursor_t *cursor, char *path, size_t size, unw_word_t *offset)
    CLEW_UNW_LOCAL(get_elf_filename);
int unw_get_elf_filename_by_ip(unw_addr_space_t space, unw_word_t pc, char *path, size_t size,
                               unw_word_t *offset, void *unused)
    CLEW_UNW_LOCAL(get_elf_filename_by_ip);

struct dl_phdr_info;
typedef int (*unw_iterate_phdr_callback_t)(struct dl_phdr_info *info, size_t size, void *data);
typedef int (*unw_iterate_phdr_func_t)(unw_iterate_phdr_callback_t callback, void *data);

/* These have nothing to do: a walk takes no lock, and its cache is fixed and notices dlclose. */
int unw_set_caching_policy(unw_addr_space_t space, unw_caching_policy_t policy)
    CLEW_UNW_LOCAL(set_caching_policy);
int unw_set_cache_size(unw_addr_space_t space, size_t size, int flags)
    CLEW_UNW_LOCAL(set_cache_size);
void unw_set_iterate_phdr_function(unw_addr_space_t space, unw_iterate_phdr_func_t function)
    CLEW_UNW_LOCAL(set_iterate_phdr_function);
void unw_flush_cache(unw_addr_space_t space, unw_word_t start, unw_word_t end)
    CLEW_UNW_COMMON(flush_cache);

const char *unw_regname(unw_regnum_t number) CLEW_UNW_COMMON(regname);
const char *unw_strerror(int error) CLEW_UNW_COMMON(strerror);
int unw_is_fpreg(int number) CLEW_UNW_COMMON(is_fpreg);

/* These always fail. They are here so that a preloaded program never hands libunwind our cursor. */
typedef int (*unw_reg_states_callback)(void *token, void *state, size_t size, unw_word_t start,
                                       unw_word_t end);
int unw_get_fpreg(unw_cursor_t *cursor, int number, unw_fpreg_t *value) CLEW_UNW_LOCAL(get_fpreg);
int unw_set_fpreg(unw_cursor_t *cursor, int number, unw_fpreg_t value) CLEW_UNW_LOCAL(set_fpreg);
int unw_reg_states_iterate(unw_cursor_t *cursor, unw_reg_states_callback callback, void *token)
    CLEW_UNW_LOCAL(reg_states_iterate);
int unw_apply_reg_state(unw_cursor_t *cursor, void *state) CLEW_UNW_LOCAL(apply_reg_state);

#ifdef __cplusplus
}
#endif

#endif
