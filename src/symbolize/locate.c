#include "symbolize/locate.h"

#include "module/debug_info.h"
#include "module/gsym_index.h"
#include "module/symbols.h"
#include "symbolize/demangle.h"

static clew_source_frame *outermost_frame(const struct locator *locator)
{
    clew_source_frame *frames = locator->frames->items;
    return locator->frames->count ? &frames[locator->frames->count - 1] : NULL;
}

/* False if the outermost frame is better named as it is. */
static bool find_symbol(struct locator *locator, struct finding finding, struct symbol *symbol)
{
    const clew_source_frame *outermost = outermost_frame(locator);
    bool is_nameless = !outermost || !outermost->function;
    if (finding.is_folded && !is_nameless)
        return false;
    if ((locator->flags & CLEW_PREFER_SYMBOLS) &&
        module_own_symbol_at(locator->module, locator->address, locator->work, symbol))
        return true;
    return (is_nameless || finding.name_lacks_scope) &&
           module_symbol_at(locator->module, locator->address, locator->work, symbol) &&
           (is_nameless || name_is_mangled(symbol->name));
}

static void add_symbol(struct locator *locator, struct finding finding, clew_location *location)
{
    struct symbol symbol;
    if (!find_symbol(locator, finding, &symbol))
        return;
    clew_source_frame bare = {0};
    if (!outermost_frame(locator) && !VECTOR_PUSH(locator->frames, bare))
        return;
    clew_source_frame *frame = outermost_frame(locator);
    frame->function = symbol.name;
    frame->file = frame->file ? frame->file : symbol.file;
    location->function_address = symbol.address;
}

static bool frames_are_whole(const struct locator *locator, bool needs_files)
{
    const clew_source_frame *frames = locator->frames->items;
    for (size_t i = 0; i < locator->frames->count; i++) {
        if (!frames[i].function || (needs_files && !frames[i].file))
            return false;
    }
    return locator->frames->count > 0;
}

static clew_missing explain(const struct locator *locator, struct finding finding, bool has_lines,
                            uint64_t address)
{
    const struct clew_module *module = locator->module;
    if (finding.lacks_split_file)
        return CLEW_MISSING_SPLIT_FILE;
    bool names_only = locator->flags & CLEW_NAMES_ONLY;
    if ((has_lines || (names_only && finding.has_function)) &&
        frames_are_whole(locator, !names_only))
        return CLEW_MISSING_NOTHING;
    if (!range_map_find(&module->code, address))
        return CLEW_MISSING_CODE;
    if (finding.has_function && module->lacks_shared_file)
        return CLEW_MISSING_SPLIT_FILE;
    const clew_error *problem = problem_first(&module->problems);
    if (problem && problem->status == CLEW_ERROR_CORRUPT)
        return CLEW_MISSING_DAMAGED;
    if (problem && problem->status == CLEW_ERROR_NO_MEMORY) /* to decompress a section */
        return CLEW_MISSING_SKIPPED;
    if (module->dwarf || locator->gsym.gsym || locator->go.table)
        return CLEW_MISSING_COVERAGE;
    if (module->lacks_file)
        return CLEW_MISSING_FILE;
    return module->found_other_build ? CLEW_MISSING_MATCH : CLEW_MISSING_DEBUG_INFO;
}

/* An index stands in for DWARF that is absent: all of it, or the part that was split off. */
static bool needs_index(struct locator *locator, struct finding in_dwarf)
{
    bool is_absent = locator->frames->count == 0 && !locator->module->dwarf;
    return (is_absent || in_dwarf.lacks_split_file) && !locator->ignores_indexes &&
           module_gsym(locator->module, locator->work);
}

/* All the frames for an address come from one source. */
static struct finding ask_sources(struct locator *locator)
{
    if (module_is_index(locator->module))
        return locate_in_gsym(locator);
    struct finding finding = locate_in_dwarf(locator);
    if (needs_index(locator, finding)) {
        locator->frames->count = 0;
        finding = locate_in_gsym(locator);
    }
    if (locator->frames->count == 0) {
        struct finding in_go = locate_in_go_table(locator);
        finding = in_go.has_function ? in_go : finding;
    }
    return finding;
}

void locate(struct locator *locator, clew_location *location)
{
    struct clew_module *module = locator->module;
    module_find_debug_info(module, locator->work);
    locator->address = location->address;
    locator->frames->count = 0;
    locator->go_answer_end = UINT64_MAX;
    struct finding finding = ask_sources(locator);
    const clew_source_frame *innermost = locator->frames->items;
    bool has_lines = locator->frames->count && innermost->file;
    location->function_address = finding.function_address;
    /* The symbols of an index are its functions, which have been asked. */
    if (!module_is_index(module))
        add_symbol(locator, finding, location);
    location->missing = explain(locator, finding, has_lines, location->address);
}

const char *clew_missing_describe(clew_missing missing)
{
    switch (missing) {
    case CLEW_MISSING_NOTHING:
        return "nothing is missing";
    case CLEW_MISSING_MODULE:
        return "no file is mapped at the address";
    case CLEW_MISSING_FILE:
        return "the mapped file cannot be read";
    case CLEW_MISSING_CODE:
        return "the address is not in the file's code";
    case CLEW_MISSING_DEBUG_INFO:
        return "no debug info; build with -g, or install the package's -dbgsym or -debuginfo";
    case CLEW_MISSING_MATCH:
        return "the debug file is for another build; install the one that matches";
    case CLEW_MISSING_SPLIT_FILE:
        return "a .dwo, .dwp or dwz file was not found; put it beside the program";
    case CLEW_MISSING_COVERAGE:
        return "the debug info leaves this code out; build all of it with -g";
    case CLEW_MISSING_DAMAGED:
        return "the debug info is damaged";
    case CLEW_MISSING_SKIPPED:
        return "symbolizing was cut short; clew resolve fills in the rest";
    }
    return "unknown";
}
