/* `clew dwarf`: its command line, and the files that it runs over. */
#include "cli/dwarf/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/file_options.h"

static const struct action {
    const char *name;
    const char *option_codes; /* those that it takes, besides --json and the file options */
    bool takes_name;
    bool (*run)(struct dwarf_job *job);
    const char *absence; /* what to say if it finds nothing; NULL if that is success */
} actions[] = {
    {"find", "txpcfnl", true, dwarf_find, "no DIE matches"},
    {"type", "", true, dwarf_type, "no type has that name"},
    {"dump", "uoapfn", false, dwarf_dump, "no such DIEs"},
    {"lines", "uas", false, dwarf_lines, "no such line rows"},
    {"cfi", "oa", false, dwarf_cfi, "no such unwind rules"},
    {"verify", "", false, dwarf_verify, NULL},
};

static const struct option options[] = {
    {"tag", required_argument, NULL, 't'},
    {"regex", no_argument, NULL, 'x'},
    {"limit", required_argument, NULL, 'l'},
    {"parents", no_argument, NULL, 'p'},
    {"children", no_argument, NULL, 'c'},
    {"forms", no_argument, NULL, 'f'},
    {"no-offsets", no_argument, NULL, 'n'},
    {"unit", required_argument, NULL, 'u'},
    {"offset", required_argument, NULL, 'o'},
    {"address", required_argument, NULL, 'a'},
    {"source", required_argument, NULL, 's'},
    {"json", no_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    FILE_OPTIONS,
    {0},
};

static bool read_number(const char *text, int base, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, base);
    if (end != text && !*end && !errno && text[0] != '-')
        return true;
    complain("'%s' is not a %s number", text, base == 16 ? "hexadecimal" : "decimal");
    return false;
}

static bool read_selector(const char *text, int base, struct selector *selector)
{
    selector->is_given = true;
    return read_number(text, base, &selector->value);
}

static bool add_tag(struct dwarf_request *request, const char *name)
{
    if (request->search.tag_count == MOST_TAGS) {
        complain("--tag can be given %d times at most", MOST_TAGS);
        return false;
    }
    for (unsigned tag = 1; tag <= UINT16_MAX; tag++) {
        const char *known = clew_dwarf_tag_name(tag);
        if (known && (!strcasecmp(name, known) || !strcasecmp(name, known + strlen("DW_TAG_")))) {
            request->tags[request->search.tag_count++] = tag;
            return true;
        }
    }
    complain("'%s' is not a tag, such as subprogram or DW_TAG_member", name);
    return false;
}

static bool read_source(struct dwarf_request *request, char *place)
{
    char *colon = strrchr(place, ':');
    uint64_t line;
    if (!colon || !read_number(colon + 1, 10, &line) || line > UINT32_MAX) {
        complain("--source takes FILE:LINE");
        return false;
    }
    *colon = '\0';
    request->source_file = place;
    request->source_line = (uint32_t)line;
    return true;
}

static bool take_option(struct dwarf_request *request, int code, char *value)
{
    uint64_t limit;
    switch (code) {
    case 't':
        return add_tag(request, value);
    case 'x':
        request->search.match = CLEW_MATCH_REGEX;
        return true;
    case 'l':
        if (!read_number(value, 10, &limit))
            return false;
        request->search.limit = limit;
        return true;
    case 'u':
        return read_selector(value, 10, &request->unit);
    case 'o':
        return read_selector(value, 16, &request->offset);
    case 'a':
        return read_selector(value, 16, &request->address);
    case 's':
        return read_source(request, value);
    default:
        request->dump_flags |= code == 'p'   ? CLEW_DUMP_PARENTS
                               : code == 'c' ? CLEW_DUMP_CHILDREN
                               : code == 'f' ? CLEW_DUMP_FORMS
                                             : CLEW_DUMP_NO_OFFSETS;
        return true;
    }
}

struct outcome {
    bool has_found;
    bool has_failed;
    bool has_read;
};

static void run_on_module(struct dwarf_job *job, bool (*run)(struct dwarf_job *),
                          struct outcome *outcome)
{
    clew_error error = {0};
    bool is_member = strcmp(clew_module_path(job->module), job->request->path) != 0;
    job->is_titled = !is_member;
    job->has_failed = false;
    job->dwarf = run == dwarf_cfi ? NULL : clew_dwarf_open(job->module, CLEW_USE_THREADS, &error);
    if (!job->dwarf && run != dwarf_cfi) {
        /* An archive often has a few members without debug info. */
        if (!is_member || error.status != CLEW_ERROR_FORMAT) {
            complain_of(&error);
            outcome->has_failed = true;
        }
        return;
    }
    outcome->has_read = true;
    outcome->has_found |= run(job);
    outcome->has_failed |= job->has_failed;
    output_flush(job->output);
    const clew_error *problem = clew_module_problem(job->module);
    if (problem && run != dwarf_verify && run != dwarf_suggest_types)
        complain_of(problem);
    clew_dwarf_close(job->dwarf);
}

static struct outcome run_on_file(const struct dwarf_request *request,
                                  const clew_options *file_options, bool (*run)(struct dwarf_job *))
{
    static struct output output;
    struct dwarf_job job = {.request = request, .output = &output, .json = {.output = &output}};
    struct outcome outcome = {0};
    for (uint64_t position = 0;;) {
        clew_error error;
        job.module = clew_module_open_next(request->path, &position, file_options, &error);
        if (job.module) {
            run_on_module(&job, run, &outcome);
            clew_module_close(job.module);
        } else if (error.status == CLEW_OK) {
            return outcome;
        } else {
            complain_of(&error);
            outcome.has_failed = true;
        }
    }
}

static int perform(const struct action *action, const struct dwarf_request *request,
                   const clew_options *file_options)
{
    struct outcome outcome = run_on_file(request, file_options, action->run);
    if (outcome.has_failed)
        return EXIT_FAILURE;
    if (outcome.has_read && (outcome.has_found || !action->absence))
        return EXIT_SUCCESS;
    complain_of(&(clew_error){.path = request->path,
                              .what = outcome.has_read ? action->absence : "no member has DWARF"});
    if (action->run == dwarf_type)
        run_on_file(request, file_options, dwarf_suggest_types);
    return EXIT_FAILURE;
}

static const struct action *find_action(const char *name)
{
    for (size_t i = 0; name && i < sizeof actions / sizeof *actions; i++) {
        if (strcmp(name, actions[i].name) == 0)
            return &actions[i];
    }
    return NULL;
}

static bool takes_options(const struct action *action, const bool *is_given)
{
    for (const struct option *option = options; option->val != 'j'; option++) {
        if (is_given[option->val] && !strchr(action->option_codes, option->val)) {
            complain("%s does not take --%s", action->name, option->name);
            return false;
        }
    }
    return true;
}

static int run_with(clew_options *file_options, int argc, char **argv)
{
    struct dwarf_request request = {.search = {.tags = request.tags}};
    bool is_given['z' + 1] = {0};
    for (int code; (code = getopt_long(argc, argv, "a:cfhl:no:ps:t:u:x", options, NULL)) != -1;) {
        if (code == 'h')
            return show_help(&dwarf_command);
        bool is_ours = code >= 'a' && code <= 'z';
        if (is_ours)
            is_given[code] = true;
        if (code != 'j' && !(is_ours ? take_option(&request, code, optarg)
                                     : take_file_option(file_options, code, optarg)))
            return usage_error(&dwarf_command, NULL);
    }
    const struct action *action = find_action(argv[optind]);
    if (!action)
        return usage_error(&dwarf_command, "say find, type, dump, lines, cfi or verify");
    if (!takes_options(action, is_given))
        return usage_error(&dwarf_command, NULL);
    if (is_given['u'] + is_given['o'] + is_given['a'] + is_given['s'] > 1)
        return usage_error(&dwarf_command, "give one of --unit, --offset, --address and --source");
    if (file_options->source_map_count)
        return usage_error(&dwarf_command, "paths are shown as the file has them: no --source-map");
    if (argc - optind != 2 + action->takes_name)
        return usage_error(&dwarf_command,
                           action->takes_name ? "give a file and a name" : "give one file");
    request.as_json = is_given['j'];
    request.path = argv[optind + 1];
    request.search.name = argv[optind + 2];
    return perform(action, &request, file_options);
}

static int run(int argc, char **argv)
{
    clew_options file_options = {0};
    int status = run_with(&file_options, argc, argv);
    free_file_options(&file_options);
    return status;
}

const struct command dwarf_command = {
    .name = "dwarf",
    .summary = "find DIEs, lay out types, and dump or check a file's debug info",
    .help =
        "usage: clew dwarf find FILE NAME     the DIEs with that name, linkage or qualified name\n"
        "       clew dwarf type FILE NAME     a type's members, offsets, sizes and holes\n"
        "       clew dwarf dump FILE          the DIEs\n"
        "       clew dwarf lines FILE         the rows of the line tables\n"
        "       clew dwarf cfi FILE           the rows of the unwind tables\n"
        "       clew dwarf verify FILE        all that is wrong; exits 1 if anything is\n\n"
        "FILE is a program, library, object, archive, debug file, .dwo or .dwp.\n\n"
        "  -t, --tag TAG                    find: only this tag, such as member; may be repeated\n"
        "  -x, --regex                      find: NAME is an extended regular expression\n"
        "  -l, --limit N                    find: stop after N\n"
        "  -c, --children                   find: with all that is below each DIE\n"
        "  -p, --parents                    find, dump: with the DIEs above\n"
        "  -f, --forms                      find, dump: with forms and stored numbers\n"
        "  -n, --no-offsets                 find, dump: without offsets and addresses, for diff\n"
        "  -u, --unit N                     dump, lines: only unit N, from 0\n"
        "  -o, --offset HEX                 dump, cfi: only the DIE or FDE at that offset\n"
        "  -a, --address HEX                dump, lines, cfi: only the scope or row there\n"
        "  -s, --source FILE:LINE           lines: where each copy of that line starts\n"
        "      --json                       one JSON object a line\n"
        "      --debug-file-directory DIR   also look for debug files in DIR\n"
        "      --debuginfod                 download missing debug files from $DEBUGINFOD_URLS\n"
        "      --no-debuginfod              undo an earlier --debuginfod\n"
        "      --default-arch ARCH          read this slice of a universal Mach-O file\n"
        "\nexample: clew dwarf type vmlinux 'struct page'\n",
    .run = run,
};
