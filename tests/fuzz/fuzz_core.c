/* Cores, plain and compressed, with the files that they name. */
#include <sys/mman.h>
#include <unistd.h>

#include "harness/harness.h"

static void read_memory(clew_target *target)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(target, &count);
    for (size_t i = 0; i < count && i < MOST_PROBES; i++) {
        uint8_t bytes[64];
        touch_string(clew_module_path(modules[i].module));
        clew_target_read(target, modules[i].start, bytes, sizeof bytes);
        clew_target_read(target, modules[i].end - sizeof bytes / 2, bytes, sizeof bytes);
    }
}

void fuzz(struct span input)
{
    struct cursor files = cursor_over(input, false);
    struct span core = take_until(&files, FILE_MARK);
    clew_core_request request = {.fd = memfd_create("core", 0),
                                 .exe = input.size % 2 ? "/a" : NULL,
                                 .sysroot = input.size % 3 ? "/" : NULL};
    require(pwrite(request.fd, core.data, core.size, 0) == (ssize_t)core.size,
            "cannot make the core");
    clew_error error;
    clew_target *target = clew_core_open(&request, NULL, &error);
    close(request.fd);
    clew_stacks *stacks = target ? clew_target_stacks(target, 0, &error) : NULL;
    if (target)
        read_memory(target);
    clew_target_close(target);
    if (stacks)
        clew_report(stacks, CLEW_REPORT_JSON, discard_text, NULL);
    else
        touch_error(&error);
    clew_stacks_free(stacks);
}
