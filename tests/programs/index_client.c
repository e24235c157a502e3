/* Indexes a program without threads, then asks both about addresses in an order that jumps about.
 */
#include <clew/index.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_frames(const clew_location *a, const clew_location *b)
{
    bool is_same = a->frame_count == b->frame_count && a->function_address == b->function_address;
    for (uint32_t i = 0; is_same && i < a->frame_count; i++) {
        const clew_source_frame *x = &a->frames[i];
        const clew_source_frame *y = &b->frames[i];
        is_same = same_text(x->function, y->function) && same_text(x->file, y->file) &&
                  x->line == y->line && x->inlined == y->inlined && y->column == 0;
    }
    return is_same;
}

int main(int argc, char **argv)
{
    clew_module *program = clew_module_open(argv[1], NULL, NULL);
    clew_index_summary summary;
    if (!program || !clew_write_index(program, argv[2], 0, &summary, NULL))
        return 1;
    clew_module *index = clew_module_open(argv[2], NULL, NULL);
    if (!index || !same_text(clew_module_build_id(program), clew_module_build_id(index)))
        return 2;
    for (int i = 3; i < argc; i++) {
        uint64_t address = strtoull(argv[i], NULL, 0);
        clew_locations *wanted = clew_symbolize(program, &address, 1, 0, NULL);
        clew_locations *got = clew_symbolize(index, &address, 1, 0, NULL);
        if (!same_frames(wanted->items, got->items))
            printf("%s differs\n", argv[i]);
        clew_locations_free(wanted);
        clew_locations_free(got);
    }
    printf("%" PRIu64 " %" PRIu64 "\n", summary.size, summary.function_count);
    clew_module_close(program);
    clew_module_close(index);
    return 0;
}
