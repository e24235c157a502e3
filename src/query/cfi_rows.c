/*
 * The unwinder's dwarf/cfi_row.h finds one row, for the registers that it tracks on a CPU that it
 * knows, in no memory. This yields all rows and all columns, for any CPU.
 */
#include "query/cfi_rows.h"

#include "dwarf/cfi_instruction.h"
#include "module/cfi_lookup.h"
#include "module/debug_info.h"

/* Far more than any CPU has; bounds the copying of remembered states. */
#define MOST_COLUMNS 512
#define MOST_REMEMBERED 256

struct state {
    clew_cfi_rule cfa;
    struct vector rules; /* of clew_cfi_rule, by column */
};

struct interpreter {
    const struct fde *fde;
    struct arena *scratch;
    struct state state;
    struct state initial;
    struct vector remembered; /* of struct state; those from `depth` on are kept for their room */
    size_t depth;
    clew_cfi_row row;
    clew_cfi_visitor *visit;
    void *context;
    bool is_stopped;
};

static bool copy_state(struct state *to, const struct state *from)
{
    to->cfa = from->cfa;
    to->rules.count = 0;
    return vector_append(&to->rules, from->rules.items, from->rules.count, sizeof(clew_cfi_rule));
}

/* The column's rule, or NULL. `*index` is where it is, or would go. */
static clew_cfi_rule *find_rule(const struct vector *rules, uint64_t column, size_t *index)
{
    clew_cfi_rule *items = rules->items;
    *index = 0;
    for (size_t end = rules->count; *index < end;) {
        size_t middle = (*index + end) / 2;
        if (items[middle].column < column)
            *index = middle + 1;
        else
            end = middle;
    }
    return *index < rules->count && items[*index].column == column ? &items[*index] : NULL;
}

static bool set_rule(struct vector *rules, const clew_cfi_rule *rule)
{
    size_t index;
    clew_cfi_rule *old = find_rule(rules, rule->column, &index);
    if (old)
        *old = *rule;
    return old || (rules->count < MOST_COLUMNS && VECTOR_INSERT(rules, index, *rule));
}

static clew_cfi_rule rule_of(const struct fde *fde, enum register_rule kind,
                             const struct cfa_instruction *instruction)
{
    static const clew_cfi_rule_kind kinds[] = {
        [RULE_UNDEFINED] = CLEW_CFI_UNDEFINED,
        [RULE_SAME_VALUE] = CLEW_CFI_SAME_VALUE,
        [RULE_AT_OFFSET] = CLEW_CFI_AT_OFFSET,
        [RULE_IS_OFFSET] = CLEW_CFI_IS_OFFSET,
        [RULE_IN_REGISTER] = CLEW_CFI_IS_REGISTER,
        [RULE_AT_EXPRESSION] = CLEW_CFI_AT_EXPRESSION,
        [RULE_IS_EXPRESSION] = CLEW_CFI_IS_EXPRESSION,
    };
    clew_cfi_rule rule = {.kind = kinds[kind], .column = instruction->column};
    if (kind == RULE_AT_EXPRESSION || kind == RULE_IS_EXPRESSION) {
        struct span expression = cfa_expression(&fde->section, instruction->operand);
        rule.expression = expression.data;
        rule.expression_size = expression.size;
    } else if (kind == RULE_IN_REGISTER) {
        rule.source = instruction->operand;
    } else {
        rule.offset = (int64_t)instruction->operand;
    }
    return rule;
}

static void end_row(struct interpreter *run, uint64_t end)
{
    clew_cfi_row *row = &run->row;
    row->end = end;
    row->cfa = run->state.cfa;
    row->rules = run->state.rules.items;
    row->rule_count = run->state.rules.count;
    if (row->start != end) {
        run->is_stopped = !run->visit(run->context, row);
        row->is_first = false;
    }
    row->start = end;
}

static bool restore_rule(struct interpreter *run, uint64_t column)
{
    size_t index;
    const clew_cfi_rule *initial = find_rule(&run->initial.rules, column, &index);
    if (initial)
        return set_rule(&run->state.rules, initial);
    if (find_rule(&run->state.rules, column, &index))
        vector_remove(&run->state.rules, index, 1, sizeof *initial);
    return true;
}

static bool remember(struct interpreter *run)
{
    struct state empty = {.rules = vector_in(run->scratch)};
    if (run->depth == run->remembered.count &&
        (run->depth == MOST_REMEMBERED || !VECTOR_PUSH(&run->remembered, empty)))
        return false;
    return copy_state((struct state *)run->remembered.items + run->depth++, &run->state);
}

static bool execute(struct interpreter *run, const struct cfa_instruction *next)
{
    clew_cfi_rule *cfa = &run->state.cfa;
    clew_cfi_rule rule;
    switch (next->action) {
    case CFA_ADVANCE:
    case CFA_SET_LOCATION:
        end_row(run, next->operand + (next->action == CFA_ADVANCE ? run->row.start : 0));
        return true;
    case CFA_SET_RULE:
        rule = rule_of(run->fde, next->rule, next);
        return set_rule(&run->state.rules, &rule);
    case CFA_RESTORE_RULE:
        return restore_rule(run, next->column);
    case CFA_REMEMBER:
        return remember(run);
    case CFA_RESTORE_REMEMBERED:
        return run->depth > 0 &&
               copy_state(&run->state, (struct state *)run->remembered.items + --run->depth);
    case CFA_DEFINE:
    case CFA_DEFINE_REGISTER:
        *cfa = (clew_cfi_rule){.kind = CLEW_CFI_IS_REGISTER,
                               .source = next->column,
                               .offset = next->action == CFA_DEFINE ? (int64_t)next->operand
                                                                    : cfa->offset};
        return true;
    case CFA_DEFINE_OFFSET:
        cfa->offset = (int64_t)next->operand;
        return true;
    case CFA_DEFINE_EXPRESSION:
        /* Hand-written code goes back to a register, and expects the old offset. */
        rule = rule_of(run->fde, RULE_IS_EXPRESSION, next);
        rule.offset = cfa->offset;
        *cfa = rule;
        return true;
    default:
        return true;
    }
}

static bool execute_all(struct interpreter *run, struct span instructions)
{
    struct cursor cursor = cursor_over(instructions, run->fde->section.big_endian);
    while (!cursor_at_end(&cursor) && !run->is_stopped) {
        struct cfa_instruction next = cfa_decode(run->fde, &cursor);
        if (cursor.failed || !execute(run, &next))
            return false;
    }
    return true;
}

static const char *section_name(const struct cfi_section *section)
{
    return section->is_debug_frame ? ".debug_frame" : ".eh_frame";
}

/* `run` has its visitor and arena. False if the instructions are damaged. */
static bool visit_fde(struct interpreter *run, const struct fde *fde)
{
    struct arena_mark mark = arena_mark(run->scratch);
    run->fde = fde;
    run->state = run->initial = (struct state){.rules = vector_in(run->scratch)};
    run->remembered = vector_in(run->scratch);
    run->depth = 0;
    run->row = (clew_cfi_row){
        .section = section_name(&fde->section),
        .entry_offset = (uint64_t)(fde->entry.data - fde->section.bytes.data),
        .entry_start = fde->start,
        .entry_end = fde->end,
        .return_column = fde->cie.return_column,
        .is_signal_frame = fde->cie.is_signal_frame,
        .is_first = true,
        .start = fde->start,
    };
    bool is_whole = execute_all(run, fde->cie.instructions) &&
                    copy_state(&run->initial, &run->state) && execute_all(run, fde->instructions);
    if (is_whole && !run->is_stopped && run->row.start < fde->end)
        end_row(run, fde->end);
    arena_rewind(run->scratch, mark);
    run->fde = NULL;
    return is_whole;
}

static void visit_section(struct interpreter *run, clew_module *module, const char *path,
                          const struct cfi_section *section, clew_flaw_visitor *on_flaw)
{
    enum cfi_entry entry = CFI_OTHER;
    for (uint64_t next = 0; entry != CFI_END && next < section->bytes.size && !run->is_stopped;) {
        clew_error flaw = {.status = CLEW_ERROR_CORRUPT,
                           .path = path,
                           .section = section_name(section),
                           .offset = next};
        struct fde fde;
        entry = cfi_read_entry(section, &next, &fde);
        struct cursor rest = cursor_at(section->bytes, next, section->big_endian);
        if (entry == CFI_FDE && !visit_fde(run, &fde))
            flaw.what = "the FDE's instructions are damaged";
        else if (entry == CFI_DAMAGED)
            flaw.what = "the FDE or its CIE is damaged";
        else if (entry == CFI_END && cursor_u32(&rest) != 0)
            flaw.what = "the entry runs past the end of its section";
        if (run->scratch->exhausted) {
            fail_no_memory(&flaw);
            run->is_stopped = true;
        }
        if (flaw.what)
            problem_note(&module->problems, flaw);
        if (flaw.what && on_flaw)
            on_flaw(run->context, &flaw);
    }
}

void visit_all_cfi(clew_module *module, clew_cfi_visitor *visit, clew_flaw_visitor *on_flaw,
                   void *context)
{
    struct workspace *work = module_borrow_workspace(module);
    if (!work)
        return;
    struct workspace brief = {0};
    struct interpreter run = {.scratch = &brief.scratch, .visit = visit, .context = context};
    const struct module_file *file = module->program;
    struct cfi_table table;
    module_read_eh_frame(module, &table, &brief);
    visit_section(&run, module, file->path, &table.frames, on_flaw);

    if (!object_find_section(&file->object, ".debug_frame")) {
        module_find_debug_info(module, work);
        file = module->debug_file ? module->debug_file : file;
    }
    struct cfi_section frames = module_read_debug_frame(module, file, &brief.keep);
    visit_section(&run, module, file->path, &frames, on_flaw);
    work->scratch.exhausted |= brief.keep.exhausted;
    arena_release(&brief.keep);
    arena_release(&brief.scratch);
    module_return_workspace(module, work);
}

void clew_module_cfi(clew_module *module, clew_cfi_visitor *visit, void *context)
{
    visit_all_cfi(module, visit, NULL, context);
}

struct row_search {
    uint64_t address;
    clew_cfi_visitor *visit;
    void *context;
};

static bool visit_if_held(void *context, const clew_cfi_row *row)
{
    const struct row_search *search = context;
    if (!range_holds((struct range){row->start, row->end}, search->address))
        return true;
    search->visit(search->context, row);
    return false;
}

bool clew_module_cfi_at(clew_module *module, uint64_t address, clew_cfi_visitor *visit,
                        void *context)
{
    struct fde fde;
    if (!module_find_fde(module, address, &fde))
        return false;
    struct arena scratch = {0};
    struct row_search search = {address, visit, context};
    struct interpreter run = {.scratch = &scratch, .visit = visit_if_held, .context = &search};
    visit_fde(&run, &fde);
    arena_release(&scratch);
    return run.is_stopped;
}
