/* Profiles: unwinding recorded samples, and reading what `perf record` writes. Not signal-safe. */
#ifndef CLEW_PROFILE_H
#define CLEW_PROFILE_H

#include <clew/stacks.h>
#include <clew/text.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where the files of sampled programs are. Zeros, or a NULL pointer, mean at their own paths. */
typedef struct clew_sample_files {
    const char *sysroot;        /* tried first, as the root of the machine that was sampled */
    const char *build_id_cache; /* a folder laid out as perf's ~/.debug */
    uint64_t reserved[4];
} clew_sample_files;

/*
 * Unwinds samples of any number of processes. It opens each file once, and keeps what it learns
 * from call to call. Thread-safe: calls take turns.
 */
typedef struct clew_sampler clew_sampler;

/* `machine` is ELF's, such as EM_X86_64 or EM_AARCH64, on any host. It must be little-endian. NULL
 * on failure. */
CLEW_API clew_sampler *clew_sampler_new(uint16_t machine, const clew_sample_files *files,
                                        const clew_options *options, clew_error *error);

/* Results outlive their sampler. Accepts NULL. */
CLEW_API void clew_sampler_free(clew_sampler *sampler);

/*
 * A file is used only if it has the build id, or where none is given the inode. "[vdso]" is taken
 * from the build-id cache, or is our own if that has the build id or the flags say so.
 */
typedef struct clew_sample_mapping {
    clew_mapping mapping;
    const char *build_id; /* in lower-case hex, or NULL */
} clew_sample_mapping;

typedef struct clew_sample {
    clew_registers registers;
    uint64_t stack_address; /* of the first byte that was copied: the stack pointer, or less */
    const void *stack;
    size_t stack_size;
} clew_sample;

/* Samples of one process, during which its mappings held. A later mapping covers an earlier. */
typedef struct clew_sample_batch {
    const clew_sample_mapping *mappings;
    size_t mapping_count;
    const clew_sample *samples;
    size_t sample_count;
} clew_sample_batch;

enum {
    /* For clew_sampler_stacks. The samples were taken on the kernel that is running. */
    CLEW_SAMPLED_HERE = 1 << 28,
    /* Name nothing. Each location has its module and address, for one clew_symbolize at the end. */
    CLEW_UNWIND_ONLY = 1 << 29,
};

/*
 * One thread for each sample, in order. A stack that goes on past its copy ends with
 * CLEW_END_STACK_COPY, or after a switch of stacks CLEW_END_OTHER_STACK. Takes the flags of
 * clew_symbolize too, and keeps nothing of `batch`. NULL on failure.
 */
CLEW_API clew_stacks *clew_sampler_stacks(clew_sampler *sampler, const clew_sample_batch *batch,
                                          unsigned flags, clew_error *error);

/* A recording of perf's. It is read once, from start to end, and by one thread at a time. */
typedef struct clew_profile clew_profile;

/* Opens a perf.data file, or the folder that --threads makes, and reads its header. */
CLEW_API clew_profile *clew_profile_open(const char *path, const clew_sample_files *files,
                                         const clew_options *options, clew_error *error);

/* The same for a file or a pipe that is open, and stays the caller's. `name` is for errors. */
CLEW_API clew_profile *clew_profile_open_fd(int fd, const char *name,
                                            const clew_sample_files *files,
                                            const clew_options *options, clew_error *error);

/* Accepts NULL. */
CLEW_API void clew_profile_close(clew_profile *profile);

typedef enum clew_profile_format {
    CLEW_PROFILE_SCRIPT, /* every sample, as `perf script` prints it */
    CLEW_PROFILE_FOLDED, /* a line for each distinct stack */
    CLEW_PROFILE_PPROF,  /* profile.proto, gzipped */
    CLEW_PROFILE_SVG,    /* a flame graph */
    CLEW_PROFILE_TABLE,  /* the hottest functions */
} clew_profile_format;

typedef struct clew_profile_progress {
    uint64_t bytes_read;
    uint64_t size; /* 0 for a pipe */
    uint64_t samples;
    uint64_t places_to_name; /* not 0 just before debug info is read, which may take long */
    bool is_over;            /* this is the last call, and only output remains */
} clew_profile_progress;

typedef struct clew_profile_request {
    clew_profile_format format;
    bool no_inline;    /* name frames by their symbols alone, and read no lines */
    bool by_period;    /* weigh a sample by the count of events that it stands for, and not as 1 */
    bool use_threads;  /* start threads for the length of the call */
    const char *event; /* the only one wanted, such as "cycles"; or NULL */

    /* If not NULL, called every few hundred records, on the caller's thread. */
    void (*on_progress)(void *context, const clew_profile_progress *progress);
    void *progress_context;
    uint64_t reserved[4];
} clew_profile_request;

/*
 * Reads the recording and writes it out. Memory follows the number of files and distinct stacks in
 * it. One that is cut off or damaged gives what it holds: see the summary. False on failure.
 */
CLEW_API bool clew_profile_write(clew_profile *profile, const clew_profile_request *request,
                                 clew_write_function *sink, void *context, clew_error *error);

/* The same, to a file that is renamed to `path` when it is whole. */
CLEW_API bool clew_profile_save(clew_profile *profile, const clew_profile_request *request,
                                const char *path, clew_error *error);

/* How the stack of a sample ended. */
typedef enum clew_sample_end {
    CLEW_SAMPLE_WHOLE,
    CLEW_SAMPLE_AS_RECORDED,   /* the kernel followed frame pointers, or was asked for no stack */
    CLEW_SAMPLE_COPY_IS_FULL,  /* the stack is larger than the copy that was asked for */
    CLEW_SAMPLE_COPY_FAILED,   /* the kernel met a page of it that was not in memory */
    CLEW_SAMPLE_CHAIN_IS_FULL, /* it has more frames than the kernel may record */
    CLEW_SAMPLE_OTHER_STACK,   /* it goes on where Go or a signal handler switched from */
    CLEW_SAMPLE_FILE_MISSING,  /* it leads into a file that is gone or was rebuilt */
    CLEW_SAMPLE_UNWIND_FAILED, /* it leads into code that no table or guess could explain */
    CLEW_SAMPLE_END_COUNT,
} clew_sample_end;

typedef struct clew_profile_summary {
    uint64_t samples;
    uint64_t lost_samples; /* that perf was too slow to take from the kernel */
    uint64_t ends[16];     /* how many samples have each clew_sample_end */
    uint32_t copy_size;    /* the bytes of stack that were asked for, or 0 */

    /* Damage to the recording, and what kept code in it from being named. */
    const clew_error *problems;
    size_t problem_count;
} clew_profile_summary;

/* Of what has been read. It belongs to the profile. */
CLEW_API const clew_profile_summary *clew_profile_summary_of(const clew_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
