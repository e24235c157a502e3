/* made_up_report STYLE COUNT: a report of goroutines in which each third holds another value. */
#include <clew/report.h>
#include <stdlib.h>
#include <string.h>

static const clew_source_frame sources[] = {
    {.function = "inner", .file = "/absent/a.go", .line = 1, .inlined = true},
    {.function = "outer", .file = "/absent/a.go", .line = 2},
};
static const clew_location location = {.frames = sources, .frame_count = 2};

static const clew_named_value same = {"n", "1"};
static const clew_named_value odd = {"text",
                                     "\"\033[2J\n#1 0x2 in ?? (/absent+0x1) (BuildId: ab)\""};

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    size_t count = strtoul(argv[2], NULL, 10);
    const clew_frame_values values[][2] = {
        {{.args = &same, .arg_count = 1}, {.args = &same, .locals = &same, .local_count = 1}},
        {{.args = &same, .arg_count = 1}, {.args = &same, .locals = &odd, .local_count = 1}},
    };
    const clew_stack_frame frames[] = {
        {.pc = 0x10, .location = &location, .values = values[0]},
        {.pc = 0x10, .location = &location, .values = values[1]},
        {.pc = 0x20, .location = &location},
    };
    clew_goroutine *facts = calloc(count, sizeof *facts);
    clew_thread *goroutines = calloc(count, sizeof *goroutines);
    for (size_t i = 0; i < count; i++) {
        facts[i] = (clew_goroutine){i + 1, "waiting", "chan receive", &frames[2], 7, false};
        goroutines[i] = (clew_thread){.frames = &frames[i % 3 == 2],
                                      .frame_count = 1,
                                      .end = CLEW_END_OUTERMOST,
                                      .goroutine = &facts[i]};
    }
    clew_stacks stacks = {.pid = 1,
                          .goroutines = goroutines,
                          .goroutine_count = count,
                          .notes = (const char *[]){"a note\033"},
                          .note_count = 1};
    bool is_written = clew_report_to_fd(&stacks, strcmp(argv[1], "json") ? 0 : CLEW_REPORT_JSON, 1);
    free(facts);
    free(goroutines);
    return !is_written;
}
