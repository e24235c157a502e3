/* Recording pcs now, to symbolize them later or on another machine. */
#ifndef CLEW_RECORD_H
#define CLEW_RECORD_H

#include <clew/symbolize.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One build of a program or library. These three values are all that need be saved of it. */
typedef struct clew_image {
    const char *path;     /* where it was */
    const char *build_id; /* in hex, or NULL */
    uint64_t stamp;       /* for want of a build id, a digest of the file's size and time; or 0 */
} clew_image;

typedef struct clew_recorded_pc {
    const clew_image *image; /* NULL if the pc is in none */
    uint64_t address;        /* as the image's file states addresses; with no image, the pc */
} clew_recorded_pc;

/*
 * Tells which image each pc of the calling process is in. Call it while the pcs are on the stack.
 * An image is described once, and the description lasts as long as the process, past dlclose; so
 * its pointer can serve as its key.
 *
 * Thread-safe and signal-safe: no malloc and no lock, and errno is kept. Only the first sight of an
 * image makes system calls, where the C library has _dl_find_object.
 */
CLEW_API void clew_record(void *const *pcs, size_t count, clew_recorded_pc *recorded);

/*
 * Opens the image's own file, or else a debug file or an index of it: from the debug folders, or
 * from debuginfod if the options allow. A file of another build is never opened, so an image with
 * neither build id nor stamp is never found. Otherwise as clew_module_open.
 */
CLEW_API clew_module *clew_image_open(const clew_image *image, const clew_options *options,
                                      clew_error *error);

/*
 * As clew_symbolize, in the modules that clew_image_open finds; each call opens them anew. `flags`
 * may hold CLEW_RETURN_ADDRESSES.
 */
CLEW_API clew_locations *clew_symbolize_recorded(const clew_recorded_pc *recorded, size_t count,
                                                 unsigned flags, const clew_options *options,
                                                 clew_error *error);

#ifdef __cplusplus
}
#endif

#endif
