/* Answers requests in batches: all are parsed, each module is asked once, then all are printed. */
#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/file_options.h"
#include "cli/grow_array.h"
#include "cli/requests.h"
#include "cli/symbolizer/markup.h"
#include "cli/symbolizer/module_cache.h"
#include "cli/symbolizer/readable_name.h"
#include "cli/symbolizer/style.h"

struct symbolizer {
    struct symbolizer_settings settings;
    const struct style *style;
    struct module_cache cache;
    struct shown_frame *frames; /* of the answer in hand */
    size_t frame_count;
    size_t frame_capacity;
    struct printer printer;
};

/* A request, and its locations among those of its module. A symbol may have none, or several. */
struct question {
    struct request request;
    struct cached_module *cached; /* NULL for an invalid request */
    size_t first;
    size_t count;
};

static void ask_for_symbol(struct question *question)
{
    const struct request *request = &question->request;
    /* perf ends each request with a comma, which is not worth a pass over the symbols. */
    if (request->kind != REQUEST_CODE || strcmp(request->symbol, ",") == 0)
        return;
    clew_module *module = question->cached->module;
    clew_symbol *symbols = NULL;
    size_t capacity = 0;
    do {
        capacity = question->count + 1;
        symbols = resize_array(symbols, capacity, sizeof *symbols);
        question->count = clew_find_symbols(module, request->symbol, 0, symbols, capacity);
    } while (question->count > capacity);
    for (size_t i = 0; i < question->count; i++) {
        uint64_t offset = request->address < symbols[i].size ? request->address : 0;
        cache_ask(question->cached, symbols[i].address + offset);
    }
    free(symbols);
}

static struct question ask(struct symbolizer *tool, char *line)
{
    const struct symbolizer_settings *settings = &tool->settings;
    struct question question = {.request = parse_request(settings, line)};
    const struct request *request = &question.request;
    if (request->kind == REQUEST_INVALID)
        return question;
    question.cached = cache_find(&tool->cache, request->module_name, request->module_is_build_id);
    question.first = question.cached->address_count;
    clew_module *module = question.cached->module;
    if (module && request->symbol) {
        ask_for_symbol(&question);
    } else if (module) {
        uint64_t base = settings->addresses_are_relative ? clew_module_image_base(module) : 0;
        cache_ask(question.cached, base + request->address - settings->adjustment);
        question.count = 1;
    }
    return question;
}

static const char *shown_path(enum path_style style, const char *path, const char *compiled_in)
{
    if (path && style == PATHS_BASE_NAMES)
        return basename(path);
    size_t size = path && compiled_in && style == PATHS_RELATIVE ? strlen(compiled_in) : 0;
    bool is_inside = size && strncmp(path, compiled_in, size) == 0 && path[size] == '/';
    return is_inside ? path + size + 1 : path;
}

static struct shown_frame show_frame(const struct symbolizer_settings *settings,
                                     const clew_source_frame *source, const clew_function *function)
{
    struct shown_frame frame = {.source = *source};
    if (function)
        frame.function = *function;
    clew_declaration *declaration = &frame.function.declaration;
    if (settings->names == NAMES_NONE)
        frame.source.function = NULL;
    else if (settings->names == NAMES_SHORT && declaration->name)
        frame.source.function = declaration->name;
    /* Only linkage names bring in the symbol table. */
    if (settings->names != NAMES_LINKAGE && source->line == 0 && !frame.function.compiled_in)
        frame.source = (clew_source_frame){0};
    frame.source.file = shown_path(settings->paths, frame.source.file, frame.function.compiled_in);
    declaration->file = shown_path(settings->paths, declaration->file, frame.function.compiled_in);
    return frame;
}

static bool needs_functions(const struct symbolizer_settings *settings,
                            const clew_location *location)
{
    return settings->is_verbose || settings->style == STYLE_JSON ||
           settings->names == NAMES_SHORT || settings->paths == PATHS_RELATIVE ||
           (settings->names == NAMES_NONE && location->frames[location->frame_count - 1].line == 0);
}

static struct shown_frame *add_frame(struct symbolizer *tool, struct shown_frame frame)
{
    if (tool->frame_count == tool->frame_capacity)
        tool->frames = grow_array(tool->frames, tool->frame_capacity++, sizeof frame);
    tool->frames[tool->frame_count] = frame;
    return &tool->frames[tool->frame_count++];
}

/* Adds one frame at least. False if memory ran out. */
static bool add_frames(struct symbolizer *tool, const struct question *question, size_t index)
{
    const struct symbolizer_settings *settings = &tool->settings;
    const clew_location *location = &question->cached->locations->items[index];
    if (location->frame_count == 0)
        return add_frame(tool, (struct shown_frame){0});
    const clew_function *functions = NULL;
    if (needs_functions(settings, location) &&
        !(functions = clew_location_functions(question->cached->locations, index)))
        return false;

    bool is_symbol = question->request.symbol != NULL;
    size_t count = settings->shows_inlines && !is_symbol ? location->frame_count : 1;
    struct shown_frame *last = NULL;
    for (size_t i = 0; i < count; i++) {
        last = add_frame(
            tool, show_frame(settings, &location->frames[i], functions ? &functions[i] : NULL));
        last->module = location->module;
    }
    /* The last frame shown takes the symbol's name, except an inlined one in GNU's style. */
    const char *symbol = location->frames[location->frame_count - 1].function;
    bool keeps_name = last->source.inlined && settings->style == STYLE_GNU && !is_symbol;
    if (settings->names == NAMES_LINKAGE && symbol && !keeps_name) {
        last->source.function = symbol;
        last->function.address = location->function_address;
        last->function.has_address = true;
    }
    return true;
}

static bool answer_code(struct symbolizer *tool, const struct question *question)
{
    tool->frame_count = 0;
    if (question->request.kind == REQUEST_INVALID)
        add_frame(tool, (struct shown_frame){0});
    for (size_t i = 0; i < question->count; i++) {
        if (!add_frames(tool, question, question->first + i))
            return false;
        if (question->request.symbol && !tool->frames[tool->frame_count - 1].source.file)
            tool->frame_count--;
    }
    tool->style->frames(&tool->printer, &question->request, tool->frames, tool->frame_count);
    return true;
}

static bool answer_data(struct symbolizer *tool, const struct question *question)
{
    const clew_global *found =
        question->count ? clew_location_global(question->cached->locations, question->first)
                        : &(clew_global){0};
    if (!found)
        return false;
    clew_global global = *found;
    char *name = tool->settings.demangles ? readable_name(global.symbol.name) : NULL;
    global.symbol.name = name ? name : global.symbol.name;
    tool->style->global(&tool->printer, &question->request, &global);
    free(name);
    return true;
}

static bool answer_frame(struct symbolizer *tool, const struct question *question)
{
    size_t count = 0;
    const clew_variable *variables = NULL;
    if (question->count && !(variables = clew_location_variables(question->cached->locations,
                                                                 question->first, &count)))
        return false;
    tool->style->variables(&tool->printer, &question->request, variables, count);
    return true;
}

static bool answer(struct symbolizer *tool, const struct question *question)
{
    struct cached_module *cached = question->cached;
    if (!cached)
        return answer_code(tool, question);
    if (!cached->module && !cached->was_reported) {
        cached->was_reported = true;
        if (tool->style->failure(&tool->printer, &question->request, &cached->error))
            return true;
    }
    enum request_kind kind = question->request.kind;
    bool is_answered = kind == REQUEST_DATA    ? answer_data(tool, question)
                       : kind == REQUEST_FRAME ? answer_frame(tool, question)
                                               : answer_code(tool, question);
    if (!is_answered)
        complain("out of memory");
    return is_answered;
}

static unsigned flags_for(const struct symbolizer_settings *settings)
{
    bool names_linkage = settings->names == NAMES_LINKAGE;
    return CLEW_USE_THREADS | (names_linkage ? CLEW_PREFER_SYMBOLS : 0) |
           (names_linkage && settings->demangles ? CLEW_DEMANGLE : 0) |
           (settings->skips_line_zero ? CLEW_SKIP_LINE_ZERO : 0);
}

static bool answer_batch(void *context, char **lines, size_t count)
{
    struct symbolizer *tool = context;
    struct question *questions = resize_array(NULL, count, sizeof *questions);
    for (size_t i = 0; i < count; i++)
        questions[i] = ask(tool, lines[i]);
    bool is_answered = cache_symbolize(&tool->cache, flags_for(&tool->settings));
    for (size_t i = 0; is_answered && i < count; i++)
        is_answered = answer(tool, &questions[i]);
    free(questions);
    output_flush(&tool->printer.output);
    cache_end_batch(&tool->cache);
    return is_answered;
}

/* A file that is named for all requests must be there before any is read. */
static bool check_module(struct symbolizer *tool)
{
    const struct symbolizer_settings *settings = &tool->settings;
    if (!settings->module_name || settings->module_is_build_id)
        return true;
    struct cached_module *cached = cache_find(&tool->cache, settings->module_name, false);
    if (!cached->module)
        tool->style->failure(&tool->printer, &(struct request){.module_name = cached->name},
                             &cached->error);
    return cached->module != NULL;
}

static bool serve(struct symbolizer *tool, char **arguments, size_t argument_count)
{
    const struct symbolizer_settings *settings = &tool->settings;
    struct printer *printer = &tool->printer;
    tool->style = settings->style == STYLE_JSON ? &json_style : &text_style;
    if (!cache_open(&tool->cache, settings->cache_size, &settings->options))
        return false;
    printer->settings = settings;
    printer->json = (struct json){.output = &printer->output, .is_pretty = settings->is_pretty};
    if (settings->filters_markup)
        return filter_markup(&tool->cache, flags_for(settings), settings, &printer->output);
    if (!check_module(tool))
        return false;
    bool is_one_list = settings->style == STYLE_JSON && argument_count > 0;
    if (is_one_list)
        json_open(&printer->json, NULL, '[');
    bool is_served = serve_requests(arguments, argument_count, answer_batch, tool);
    if (is_one_list)
        json_close(&printer->json, ']');
    return is_served;
}

static int run_as(bool is_addr2line, int argc, char **argv)
{
    static struct symbolizer tool; /* static, so that its buffer costs only the pages it uses */
    memset(&tool, 0, offsetof(struct symbolizer, printer));
    tool.settings.is_addr2line = is_addr2line;
    const char *preset = getenv(is_addr2line ? "LLVM_ADDR2LINE_OPTS" : "LLVM_SYMBOLIZER_OPTS");
    struct arguments arguments;
    int status = arguments_expand(&arguments, argc, argv, preset)
                     ? take_symbolizer_options(&tool.settings, arguments.count, arguments.words)
                     : EXIT_USAGE;
    if (status == OPTIONS_TAKEN) {
        bool is_served = serve(&tool, arguments.words + optind, (size_t)(arguments.count - optind));
        status = is_served ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    output_flush(&tool.printer.output);
    cache_close(&tool.cache);
    free(tool.frames);
    free_file_options(&tool.settings.options);
    arguments_free(&arguments);
    return status;
}

int run_llvm_addr2line(int argc, char **argv)
{
    return run_as(true, argc, argv);
}

static int run(int argc, char **argv)
{
    return run_as(false, argc, argv);
}

const struct command symbolizer_command = {
    .name = "symbolizer",
    .tool_name = "llvm-symbolizer",
    .summary = "name code, data and a frame's variables, as llvm-symbolizer does",
    .help = symbolizer_help,
    .run = run,
};
