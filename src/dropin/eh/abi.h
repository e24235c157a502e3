/* The Itanium ABI's unwinding interface, with GNU's additions. Compilers' headers differ in types.
 */
#pragma once

#include <clew/error.h>

enum unwind_reason {
    _URC_NO_REASON,
    _URC_FOREIGN_EXCEPTION_CAUGHT,
    _URC_FATAL_PHASE2_ERROR,
    _URC_FATAL_PHASE1_ERROR,
    _URC_NORMAL_STOP,
    _URC_END_OF_STACK,
    _URC_HANDLER_FOUND,
    _URC_INSTALL_CONTEXT,
    _URC_CONTINUE_UNWIND,
};

enum unwind_action {
    _UA_SEARCH_PHASE = 1 << 0,
    _UA_CLEANUP_PHASE = 1 << 1,
    _UA_HANDLER_FRAME = 1 << 2,
    _UA_FORCE_UNWIND = 1 << 3,
    _UA_END_OF_STACK = 1 << 4,
};

#define UNWIND_ABI_VERSION 1

struct unwind_context;
struct unwind_exception;

typedef enum unwind_reason personality_routine(int version, int actions, uint64_t exception_class,
                                               struct unwind_exception *exception,
                                               struct unwind_context *context);
typedef enum unwind_reason stop_routine(int version, int actions, uint64_t exception_class,
                                        struct unwind_exception *exception,
                                        struct unwind_context *context, void *argument);
typedef enum unwind_reason trace_routine(struct unwind_context *context, void *argument);

struct unwind_exception {
    uint64_t exception_class;
    void (*cleanup)(enum unwind_reason reason, struct unwind_exception *exception);
    /* The ABI leaves these two to the unwinder. We use them as libgcc does, so that either of us
     * can resume what the other began. */
    stop_routine *stop; /* NULL unless the unwinding is forced */
    uint64_t target;    /* the handler's frame, or the stop routine's argument */
};

struct unwind_bases {
    uint64_t text;
    uint64_t data;
    uint64_t function;
};

CLEW_API enum unwind_reason _Unwind_RaiseException(struct unwind_exception *exception);
CLEW_API enum unwind_reason _Unwind_ForcedUnwind(struct unwind_exception *exception,
                                                 stop_routine *stop, void *argument);
CLEW_API void _Unwind_Resume(struct unwind_exception *exception);
CLEW_API enum unwind_reason _Unwind_Resume_or_Rethrow(struct unwind_exception *exception);
CLEW_API void _Unwind_DeleteException(struct unwind_exception *exception);
CLEW_API enum unwind_reason _Unwind_Backtrace(trace_routine *trace, void *argument);

CLEW_API uint64_t _Unwind_GetGR(struct unwind_context *context, int number);
CLEW_API void _Unwind_SetGR(struct unwind_context *context, int number, uint64_t value);
CLEW_API uint64_t _Unwind_GetIP(struct unwind_context *context);
CLEW_API uint64_t _Unwind_GetIPInfo(struct unwind_context *context, int *is_exact);
CLEW_API void _Unwind_SetIP(struct unwind_context *context, uint64_t pc);
CLEW_API uint64_t _Unwind_GetCFA(struct unwind_context *context);
CLEW_API uint64_t _Unwind_GetLanguageSpecificData(struct unwind_context *context);
CLEW_API uint64_t _Unwind_GetRegionStart(struct unwind_context *context);
CLEW_API uint64_t _Unwind_GetTextRelBase(struct unwind_context *context);
CLEW_API uint64_t _Unwind_GetDataRelBase(struct unwind_context *context);

CLEW_API const void *_Unwind_Find_FDE(uint64_t address, struct unwind_bases *bases);
CLEW_API uint64_t _Unwind_FindEnclosingFunction(uint64_t return_address);

/* `object` is storage that libgcc would use; it is only handed back. */
CLEW_API void __register_frame(const void *first);
CLEW_API void __register_frame_info(const void *first, void *object);
CLEW_API void __register_frame_info_bases(const void *first, void *object, void *text, void *data);
CLEW_API void __register_frame_table(const void *const *sections);
CLEW_API void __register_frame_info_table(const void *const *sections, void *object);
CLEW_API void __register_frame_info_table_bases(const void *const *sections, void *object,
                                                void *text, void *data);
CLEW_API void __deregister_frame(const void *key);
CLEW_API void *__deregister_frame_info(const void *key);
CLEW_API void *__deregister_frame_info_bases(const void *key);
