#include "dwarf/lines.h"

#include "base/sort.h"

#define ROWS_PER_CHECKPOINT 8

void line_advances_init(struct line_advances *advances, const struct line_header *header)
{
    unsigned address = 0;
    int line = 0;
    for (unsigned opcode = header->opcode_base; opcode <= UINT8_MAX; opcode++) {
        advances->address[opcode] = (uint16_t)address;
        advances->line[opcode] = (uint32_t)(header->line_base + line);
        if (++line == header->line_range) {
            line = 0;
            address += header->instruction_size;
        }
    }
}

struct builder {
    struct line_index *index;
    struct vector ranges;
    struct vector sequences;
    struct vector checkpoints;
};

/* Returns false at the end of the program. */
static bool index_sequence(struct builder *builder, struct cursor *shared_program)
{
    const struct line_index *index = builder->index;
    const struct line_header header = *index->header;
    struct cursor program = *shared_program;
    struct line_sequence sequence = {.first_checkpoint = builder->checkpoints.count};
    struct line_row row = FIRST_LINE_ROW;
    struct range range = {0};
    enum line_event event;
    bool ascends = true;
    for (size_t rows = 0; (event = line_run(&header, &index->advances, &program, &row)) == LINE_ROW;
         rows++) {
        ascends &= row.address >= range.end;
        range.end = row.address;
        if (UNLIKELY(rows % ROWS_PER_CHECKPOINT == 0)) {
            struct line_checkpoint checkpoint = {row, cursor_left(&program)};
            VECTOR_PUSH(&builder->checkpoints, checkpoint);
            range.start = rows ? range.start : row.address;
        }
    }
    *shared_program = program;
    range.end = row.address;
    sequence.checkpoint_count = builder->checkpoints.count - sequence.first_checkpoint;

    if (event == LINE_SEQUENCE_END && ascends && sequence.checkpoint_count &&
        dwarf_is_live_code(header.unit->dwarf, range.start) &&
        VECTOR_PUSH(&builder->sequences, sequence))
        range_map_add(&builder->ranges, range, builder->sequences.count - 1);
    else
        builder->checkpoints.count = sequence.first_checkpoint;
    return event == LINE_SEQUENCE_END;
}

static const struct line_index *build_index(const struct line_header *header,
                                            struct workspace *work)
{
    struct line_index *index = ARENA_NEW(&work->keep, struct line_index);
    if (!index)
        return NULL;
    index->header = header;
    line_advances_init(&index->advances, header);

    struct arena_mark mark = arena_mark(&work->scratch);
    struct builder builder = {index, vector_in(&work->scratch), vector_in(&work->scratch),
                              vector_in(&work->scratch)};
    struct cursor program = header->program;
    while (index_sequence(&builder, &program))
        continue;
    dwarf_charge(header->unit->dwarf, DEBUG_LINE, header->unit->lines_offset,
                 cursor_left(&header->program));
    if (program.failed)
        dwarf_complain(header->unit->dwarf, DEBUG_LINE, header->unit->lines_offset,
                       "the line program is cut short");
    index->sequences = VECTOR_FREEZE(&builder.sequences, struct line_sequence, &work->keep);
    index->checkpoints = VECTOR_FREEZE(&builder.checkpoints, struct line_checkpoint, &work->keep);
    index->ranges = range_map_build(&builder.ranges, FIRST_ADDED_WINS, work);
    arena_rewind(&work->scratch, mark);
    /* A sequence that has lost its first checkpoint cannot be searched. */
    return index->sequences && index->checkpoints && !work->scratch.exhausted ? index : NULL;
}

const struct line_index *unit_lines(struct unit *unit, struct workspace *work)
{
    unit = unit_home(unit);
    if (once_begin(&unit->lines_once)) {
        struct line_header *header = unit_line_header(unit, work);
        if (header && once_begin(&header->index_once)) {
            header->index = unit->dwarf->is_overdrawn ? NULL : build_index(header, work);
            once_end(&header->index_once);
        }
        unit->lines = header ? header->index : NULL;
        once_end(&unit->lines_once);
    }
    return unit->lines;
}

struct line_row line_at(const struct line_index *index, const struct range_entry *range,
                        uint64_t address)
{
    const struct line_sequence *sequence = &index->sequences[range->value];
    const struct line_checkpoint *checkpoint = &index->checkpoints[sequence->first_checkpoint];
    checkpoint +=
        count_at_most(checkpoint, sequence->checkpoint_count, sizeof *checkpoint, address) - 1;

    struct cursor program = index->header->program;
    program.at = program.end - checkpoint->program_left;
    struct line_row found = checkpoint->row;
    struct line_row next = found;
    while (line_run(index->header, &index->advances, &program, &next) == LINE_ROW &&
           next.address <= address)
        found = next;
    return found;
}
